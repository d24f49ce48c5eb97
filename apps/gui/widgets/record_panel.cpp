#include "apps/gui/widgets/record_panel.h"

#include <QBoxLayout>
#include <QComboBox>
#include <QPlainTextEdit>
#include <QToolButton>
#include <QTreeWidget>
#include <utility>

#include "apps/gui/widgets/theme.h"
#include "apps/gui/widgets/words.h"
#include "play/analysis/notes.h"
#include "play/analysis/wording.h"
#include "shogi/japanese.h"
#include "shogi/kif_words.h"

namespace yagura::apps {
namespace {

enum Column : std::uint8_t { kNumber, kMove, kMark, kFork, kTime, kColumns };

QString mark_name(play::Mark mark) { return say(play::names_of(mark).english, play::names_of(mark).japanese); }

// CSA's keys, as KIF has them or as English words.
QString headers_of(const shogi::Record& record) {
  QString lines;
  for (const shogi::Header& header : record.headers) {
    QString key = text(header.key);
    for (const auto& [csa, kif] : shogi::kif::kHeaderKeys) {
      if (header.key == csa) key = in_japanese() ? text(kif) : key[0] + key.mid(1).toLower().replace('_', ' ');
    }
    lines += key + say(": ", "：") + text(header.value) + '\n';
  }
  return lines;
}

// A comment, with our own note put into words.
QString remarks_on(std::string comment) {
  QString heading;
  const std::optional<play::Note> note = play::take_note(comment);
  if (note && note->mark != play::Mark::kNone) {
    heading = say("%1: %2\nBetter: %3\n", "%1　%2\n最善手順：%3\n")
                  .arg(mark_name(note->mark), text(note->change), spaced_moves(note->better));
    heading[0] = heading[0].toUpper();
  }
  if (note && !note->line.empty()) heading += say("From here: ", "読み筋：") + spaced_moves(note->line) + '\n';
  return (heading + text(comment)).trimmed();
}

}  // namespace

RecordPanel::RecordPanel(Session& session, const QList<QAction*>& steps)
    : session_(session), moves_(new QTreeWidget), variations_(new QComboBox), comment_(new QPlainTextEdit) {
  moves_->setObjectName("moves");
  moves_->setColumnCount(kColumns);
  moves_->setHeaderHidden(true);
  moves_->setRootIsDecorated(false);
  moves_->setUniformRowHeights(true);
  moves_->setAlternatingRowColors(true);
  moves_->setFrameShape(QFrame::NoFrame);
  moves_->setFocusPolicy(Qt::NoFocus);  // The arrow keys are the window's.
  moves_->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
  int column = 0;
  for (const int width : {44, 138, 92, 22, 40}) moves_->setColumnWidth(column++, width);
  connect(moves_, &QTreeWidget::itemPressed, this,
          [this](QTreeWidgetItem* item) { session_.go_to(moves_->indexOfTopLevelItem(item)); });

  variations_->setObjectName("variations");
  variations_->setFocusPolicy(Qt::NoFocus);
  connect(variations_, &QComboBox::activated, this, [this](int index) { session_.choose(index); });
  auto* buttons = new QHBoxLayout;
  for (QAction* step : steps) {
    auto* button = new QToolButton;
    button->setDefaultAction(step);
    button->setAutoRepeat(true);
    button->setMinimumWidth(36);
    button->setFocusPolicy(Qt::NoFocus);
    buttons->addWidget(button);
  }
  buttons->addWidget(variations_, 1);

  comment_->setObjectName("comment");
  comment_->setReadOnly(true);
  comment_->setFrameShape(QFrame::NoFrame);
  comment_->setFocusPolicy(Qt::NoFocus);
  comment_->setMinimumHeight(44);
  comment_->setMaximumHeight(140);
  comment_->setSizePolicy(QSizePolicy::Preferred, QSizePolicy::Ignored);

  auto* layout = new QVBoxLayout(this);
  layout->setContentsMargins({});
  layout->addWidget(moves_, 3);
  layout->addLayout(buttons);
  layout->addWidget(comment_, 1);
}

void RecordPanel::refresh() {
  const bool revised = std::exchange(revision_, session_.revision()) != session_.revision();
  if (revised) list_moves();
  if (std::exchange(cursor_, session_.tree().cursor()) != session_.tree().cursor() || revised) show_cursor();
}

QString RecordPanel::name_of(std::size_t step, const GameTree::Node& node) const {
  const GameTree& tree = session_.tree();
  if (step == 0) return say("Start", "開始局面");
  if (!node.entry.move) return text(play::ending_name(node.outcome.ending, in_japanese()));
  return text(shogi::to_japanese(tree.game().positions()[step - 1], node.entry.move, tree.move_before(step - 1)));
}

// Rows are rewritten in place, which keeps the scroll position and spares those that have not changed.
void RecordPanel::list_moves() {
  const GameTree& tree = session_.tree();
  const int rows = static_cast<int>(tree.last_step()) + 1;
  while (moves_->topLevelItemCount() > rows) delete moves_->takeTopLevelItem(moves_->topLevelItemCount() - 1);
  while (moves_->topLevelItemCount() < rows) {
    auto* row = new QTreeWidgetItem(moves_);
    for (const int column : {kNumber, kTime}) {
      row->setForeground(column, QColor(kFaintInkColour));
      row->setData(column, Qt::TextAlignmentRole, (Qt::AlignRight | Qt::AlignVCenter).toInt());
    }
    row->setForeground(kFork, QColor(kRedInkColour));
  }
  for (int step = 0; step < rows; ++step) {
    const GameTree::Node& node = tree.node(step);
    const long long seconds = node.entry.time_ms.value_or(0) / 1000;
    QTreeWidgetItem& row = *moves_->topLevelItem(step);
    row.setText(kNumber, node.entry.move ? QString::number(step) + "  " : QString());
    row.setText(kMove, name_of(step, node));
    row.setText(kMark, mark_name(node.mark));
    if (node.mark != play::Mark::kNone) row.setForeground(kMark, QColor(text(play::names_of(node.mark).colour)));
    row.setText(kFork, tree.alternatives(step).size() > 1 ? "+" : "");
    row.setText(kTime, node.entry.time_ms ? QString::asprintf("%lld:%02lld ", seconds / 60, seconds % 60) : QString());
  }
}

void RecordPanel::resizeEvent(QResizeEvent* /*event*/) { scroll_to_cursor(); }

void RecordPanel::scroll_to_cursor() {
  if (moves_->topLevelItemCount() == 0) return;
  constexpr int kInSight = 2;  // Moves on either side of the cursor.
  for (const int offset : {-kInSight, kInSight, 0}) {
    const int row = std::clamp(static_cast<int>(cursor_) + offset, 0, moves_->topLevelItemCount() - 1);
    moves_->scrollToItem(moves_->topLevelItem(row));
  }
}

void RecordPanel::show_cursor() {
  const GameTree& tree = session_.tree();
  const GameTree::Node& node = tree.node(cursor_);
  moves_->setCurrentItem(moves_->topLevelItem(static_cast<int>(cursor_)));
  scroll_to_cursor();

  const std::vector<const GameTree::Node*> alternatives = tree.alternatives(cursor_);
  variations_->clear();
  variations_->setEnabled(alternatives.size() > 1);
  for (const GameTree::Node* alternative : alternatives) {
    const QString kind = variations_->count() == 0 ? say("Main: ", "本譜：") : say("Variation: ", "変化：");
    variations_->addItem(alternatives.size() > 1 ? kind + name_of(cursor_, *alternative)
                                                 : say("No variations", "変化なし"));
    if (alternative == &node) variations_->setCurrentIndex(variations_->count() - 1);
  }

  comment_->setPlainText((cursor_ == 0 ? headers_of(tree.cover()) : "") + remarks_on(node.entry.comment));
}

}  // namespace yagura::apps
