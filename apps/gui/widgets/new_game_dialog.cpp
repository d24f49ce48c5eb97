#include "apps/gui/widgets/new_game_dialog.h"

#include <QComboBox>
#include <QDateTime>
#include <QDialog>
#include <QFormLayout>
#include <QLineEdit>
#include <QPushButton>
#include <QSettings>
#include <QSpinBox>

#include "apps/gui/widgets/words.h"
#include "shogi/handicap.h"

namespace yagura::apps {
namespace {

using namespace shogi;

QStringList start_names() {
  QStringList names;
  for (const Handicap& handicap : handicaps()) {
    QString english = text(handicap.name) + (handicap.removed.empty() ? " game" : " handicap");
    english[0] = english[0].toUpper();
    names << (in_japanese() ? text(handicap.japanese) : english);
  }
  return names << say("The position on the board", "現在の局面");
}

class NewGameDialog : public QDialog {
 public:
  NewGameDialog(QWidget* window, QSettings& settings, Game shown, StartGame start)
      : QDialog(window), settings_(settings), shown_(std::move(shown)), start_(std::move(start)) {
    setObjectName("new_game_dialog");
    setWindowTitle(say("New game", "新規対局"));
    setAttribute(Qt::WA_DeleteOnClose);
    form_->setContentsMargins(20, 18, 20, 16);
    form_->setSpacing(10);

    name_->setObjectName("name");
    name_->setMaxLength(64);
    name_->setPlaceholderText(say("You", "あなた"));
    name_->setText(settings.value("game/name").toString());
    form_->addRow(say("Your name", "名前"), name_);
    side_ = add_choice("side", say("You play", "手番"),
                       {say("Black (sente; receives a handicap)", "先手・下手"),
                        say("White (gote; gives a handicap)", "後手・上手"), say("Either, by a toss", "振り駒")},
                       0);
    handicap_ = add_choice("handicap", say("Start", "手合割"), start_names(), 0);
    QStringList strengths;
    for (const Level& level : levels()) strengths << say(level.english, level.japanese);
    level_ = add_choice("level", say("Strength", "強さ"), strengths, 2);
    minutes_ = add_number("minutes", say("Main time", "持ち時間"), say(" min", " 分"));
    byoyomi_ = add_number("byoyomi", say("Byoyomi", "秒読み"), say(" s", " 秒"));
    increment_ = add_number("increment", say("Increment", "1手ごとの加算"), say(" s", " 秒"));

    auto* buttons = new QHBoxLayout;
    buttons->addStretch();
    auto* cancel = new QPushButton(say("Cancel", "キャンセル"));
    auto* begin = new QPushButton(say("Play", "対局開始"));
    begin->setObjectName("play");
    buttons->addWidget(cancel);
    buttons->addWidget(begin);
    form_->addRow(buttons);
    begin->setDefault(true);
    connect(cancel, &QPushButton::clicked, this, &QDialog::reject);
    connect(begin, &QPushButton::clicked, this, &QDialog::accept);
    connect(this, &QDialog::accepted, this, [this] { begin_game(); });
  }

 private:
  static QString key_of(const QWidget* field) { return "game/" + field->objectName(); }

  QComboBox* add_choice(const char* name, const QString& label, const QStringList& choices, int usual) {
    auto* box = new QComboBox;
    box->setObjectName(name);
    box->addItems(choices);
    box->setMaxVisibleItems(box->count());
    box->setCurrentIndex(std::clamp(settings_.value(key_of(box), usual).toInt(), 0, box->count() - 1));
    form_->addRow(label, box);
    return box;
  }

  QSpinBox* add_number(const char* name, const QString& label, const QString& unit) {
    auto* box = new QSpinBox;
    box->setObjectName(name);
    box->setRange(0, 600);
    box->setSuffix(unit);
    box->setSpecialValueText(say("None", "なし"));
    box->setValue(settings_.value(key_of(box)).toInt());
    form_->addRow(label, box);
    return box;
  }

  void begin_game() {
    const QString name = name_->text().trimmed();
    const bool from_board = handicap_->currentIndex() == std::ssize(handicaps());
    settings_.setValue(key_of(name_), name);
    for (const QComboBox* box : {side_, handicap_, level_}) settings_.setValue(key_of(box), box->currentIndex());
    for (const QSpinBox* box : {minutes_, byoyomi_, increment_}) settings_.setValue(key_of(box), box->value());
    if (from_board) settings_.remove(key_of(handicap_));

    const int side =
        side_->currentIndex() <= kWhite ? side_->currentIndex() : static_cast<int>(std::random_device()() % 2);
    const Match match{static_cast<Color>(side),
                      static_cast<std::size_t>(level_->currentIndex()),
                      {std::chrono::minutes(minutes_->value()), std::chrono::seconds(increment_->value()),
                       std::chrono::seconds(byoyomi_->value())}};
    Record record(from_board ? shown_ : Game(handicaps()[handicap_->currentIndex()].position()));
    record.names[match.player] = (name.isEmpty() ? name_->placeholderText() : name).toStdString();
    record.names[~match.player] = "Yagura " + level_->currentText().section(' ', 0, 0).toStdString();
    record.headers = {{"START_TIME", QDateTime::currentDateTime().toString("yyyy/MM/dd HH:mm:ss").toStdString()}};
    start_(record, match);
  }

  QSettings& settings_;
  Game shown_;
  StartGame start_;
  QFormLayout* form_ = new QFormLayout(this);
  QLineEdit* name_ = new QLineEdit;
  QComboBox* side_;
  QComboBox* handicap_;
  QComboBox* level_;
  QSpinBox* minutes_;
  QSpinBox* byoyomi_;
  QSpinBox* increment_;
};

}  // namespace

void ask_new_game(QWidget* window, QSettings& settings, const Game& shown, StartGame start) {
  (new NewGameDialog(window, settings, shown, std::move(start)))->open();
}

}  // namespace yagura::apps
