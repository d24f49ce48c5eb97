#include "apps/gui/widgets/documents.h"

#include <QClipboard>
#include <QFileDialog>
#include <QGuiApplication>
#include <QInputDialog>
#include <QMessageBox>

#include "apps/gui/widgets/words.h"
#include "base/error.h"
#include "play/analysis/report.h"
#include "shogi/record_file.h"

namespace yagura::apps {

using namespace shogi;

Documents::Documents(Session& session, const base::Path& folder, QWidget* window, Notify notify)
    : session_(session), vault_(folder), window_(window), notify_(std::move(notify)) {}

bool Documents::attempt(const QString& failure, const std::function<void()>& action) {
  try {
    action();
    return true;
  } catch (const std::exception& error) {
    notify_(failure + '\n' + text(error.what()), true);
    return false;
  }
}

void Documents::recover() {
  attempt(say("The last game could not be restored.", "前回の棋譜を復元できませんでした。"), [this] {
    const std::optional<Snapshot> snapshot = vault_.recover();
    if (!snapshot) return;
    session_.restore(snapshot->record, snapshot->match);
    notify_(session_.phase() == Session::Phase::kPaused
                ? say("Your unfinished game is back. Press Resume to play on.",
                      "指しかけの対局を復元しました。「再開」で続きを指せます。")
                : say("Your unsaved game is back.", "保存していない棋譜を復元しました。"),
            false);
  });
}

bool Documents::keep() {
  const bool wanted = session_.is_unsaved() || session_.phase() != Session::Phase::kReview;
  return attempt(
      say("The game cannot be kept automatically. Please save it.", "自動保存できません。棋譜を保存してください。"),
      [&] {
        vault_.keep(wanted ? std::optional(Snapshot{session_.tree().record(), session_.match()}) : std::nullopt);
      });
}

bool Documents::agrees_to_lose() {
  QMessageBox box(QMessageBox::Warning, "Yagura",
                  say("This game is not saved, and cannot be kept automatically. Discard it?",
                      "この棋譜は保存されておらず、自動保存もできません。破棄しますか？"),
                  QMessageBox::Discard | QMessageBox::Cancel, window_);
  box.setDefaultButton(QMessageBox::Cancel);
  return box.exec() == QMessageBox::Discard;
}

bool Documents::make_room() {
  const auto put_away = [this] {
    const QString path = from_path(vault_.put_away(session_.tree().record()));
    notify_(say("The previous game is kept as %1", "前の棋譜は %1 に保存しました").arg(path), false);
  };
  notify_({}, false);
  return !session_.is_unsaved() ||
         attempt(say("The game could not be put away.", "棋譜を保存できませんでした。"), put_away) || agrees_to_lose();
}

bool Documents::may_close() { return keep() || !session_.is_unsaved() || agrees_to_lose(); }

const Record* Documents::pick(const std::vector<Record>& records) {
  const int count = static_cast<int>(records.size());
  bool chosen = true;
  const QString question = say("There are %1 games. Which one?", "%1局あります。何局目を開きますか？").arg(count);
  const int number = count == 1 ? 1 : QInputDialog::getInt(window_, "Yagura", question, 1, 1, count, 1, &chosen);
  return chosen && make_room() ? &records[number - 1] : nullptr;
}

void Documents::open(const base::Path& path) {
  attempt(say("The file could not be read.", "棋譜を読み込めませんでした。"), [&] {
    constexpr std::size_t kMostGames = 10'000;
    std::vector<Record> records;
    for_each_record(path, [&](Record&& record) {
      if (records.size() == kMostGames) {
        base::fail("{} has more than {} games; take one out with yagura convert --game", path.string(), kMostGames);
      }
      records.push_back(std::move(record));
    });
    if (const Record* record = pick(records)) session_.open(*record);
  });
}

void Documents::paste() {
  attempt(say("The clipboard could not be read as a game.", "クリップボードの内容を棋譜として読めませんでした。"),
          [this] {
            const std::string pasted = QGuiApplication::clipboard()->text().toStdString();
            if (pasted.size() > kMaxGameBytes) base::fail("the text is longer than {} MB", kMaxGameBytes >> 20);
            const std::vector<Record> records = parse_records(pasted, std::nullopt, "clipboard");
            if (const Record* record = pick(records)) session_.restore(*record, std::nullopt);
          });
}

void Documents::save(const base::Path& path) {
  attempt(say("The game could not be saved.", "棋譜を保存できませんでした。"), [&] {
    const Record record = session_.tree().record();
    write_record(path, record);
    const std::optional<RecordFormat> format = record_format_of(path);
    const bool moves_only = format == RecordFormat::kSfen && record != Record(record.game());
    const bool in_part = moves_only || (format == RecordFormat::kCsa && !record.variations.empty());
    if (!in_part) session_.mark_saved();
    notify_((in_part ? say("Saved the main line as %1. KIF would keep everything.",
                           "本譜を %1 に保存しました。すべてを残すには KIF 形式で保存してください。")
                     : say("Saved as %1", "%1 に保存しました"))
                .arg(from_path(path)),
            false);
  });
}

void Documents::export_analysis(const base::Path& path) {
  attempt(say("The analysis could not be saved.", "解析結果を保存できませんでした。"), [&] {
    if (!session_.review()) return;
    play::write_analysis(path, session_.review()->record, session_.review()->analysis, in_japanese());
    notify_(say("Saved as %1", "%1 に保存しました").arg(from_path(path)), false);
  });
}

QString Documents::ask(const QString& title, const QStringList& filters, bool saving) {
  QFileDialog dialog(window_, title, last_folder_);
  dialog.setNameFilters(filters);
  dialog.setFileMode(saving ? QFileDialog::AnyFile : QFileDialog::ExistingFile);
  if (saving) {
    // The dialog adds the extension itself, so that it also asks before replacing that file.
    const auto use_extension = [&](const QString& filter) {
      dialog.setDefaultSuffix(filter.section("*.", -1).chopped(1));
    };
    dialog.setAcceptMode(QFileDialog::AcceptSave);
    use_extension(filters.front());
    QObject::connect(&dialog, &QFileDialog::filterSelected, use_extension);
  }
  if (dialog.exec() != QDialog::Accepted) return {};
  last_folder_ = dialog.directory().path();
  return dialog.selectedFiles().value(0);
}

void Documents::ask_open() {
  const QStringList filters{say("Games", "棋譜") + " (*.kif *.kifu *.ki2 *.ki2u *.csa *.sfen)",
                            say("All files", "すべてのファイル") + " (*)"};
  if (const QString name = ask(say("Open a game", "棋譜を開く"), filters, false); !name.isEmpty()) open(to_path(name));
}

void Documents::ask_open_put_away() {
  last_folder_ = from_path(vault_.games_folder());
  QDir().mkpath(last_folder_);
  ask_open();
}

void Documents::ask_save() {
  const QStringList filters{"KIF (*.kif)",         "KIF, UTF-8 (*.kifu)", "KI2 (*.ki2)",
                            "KI2, UTF-8 (*.ki2u)", "CSA (*.csa)",         "SFEN (*.sfen)"};
  if (const QString name = ask(say("Save the game", "棋譜を保存"), filters, true); !name.isEmpty()) save(to_path(name));
}

void Documents::ask_export_analysis() {
  const QString name = ask(say("Export the analysis", "解析結果を書き出す"), {"HTML (*.html)", "JSON (*.json)"}, true);
  if (!name.isEmpty()) export_analysis(to_path(name));
}

QString Documents::ask_network() {
  return ask(say("Choose a network", "ネットワークを選ぶ"),
             {say("Networks", "ネットワーク") + " (*.safetensors *.onnx)"}, false);
}

}  // namespace yagura::apps
