#include "apps/gui/widgets/thought_panel.h"

#include <QGridLayout>
#include <QLabel>
#include <QLocale>
#include <QProgressBar>
#include <algorithm>

#include "apps/gui/widgets/theme.h"
#include "apps/gui/widgets/words.h"
#include "shogi/japanese.h"

namespace yagura::apps {

using namespace shogi;

namespace {

play::Evaluation evaluation_of(const search::Line& line, const Session& session) {
  const Color mover = session.tree().game().positions()[session.thought()->ply].side_to_move();
  return play::Evaluation::of(mover, line.win_rate, line.mate);
}

}  // namespace

ThoughtPanel::ThoughtPanel(const Session& session)
    : session_(session),
      balance_(new QProgressBar),
      activity_(plain_label("activity")),
      announcement_(plain_label("announcement")) {
  setObjectName("thoughts");
  setAttribute(Qt::WA_StyledBackground);
  setStyleSheet(
      QString("#thoughts { background: %1; border-radius: 6px } #rate { font-size: 14pt; font-weight: bold }"
              "#activity { color: %2; font-size: 9pt } #announcement, #score { color: %3; font-weight: bold }"
              "QProgressBar { background: white; border: 1px solid %4 } QProgressBar::chunk { background: %4 }")
          .arg(kPaperColour, kFaintInkColour, kRedInkColour, kPanelColour));
  auto* grid = new QGridLayout(this);
  grid->setContentsMargins(12, 8, 12, 8);
  grid->setVerticalSpacing(4);
  grid->setColumnMinimumWidth(0, 44);
  grid->setColumnStretch(1, 1);
  auto* rates = new QHBoxLayout;
  for (QLabel*& rate : rates_) {
    rates->addWidget(rate = plain_label("rate"));
    rate->setWordWrap(false);
  }
  rates_[kWhite]->setAlignment(Qt::AlignRight | Qt::AlignVCenter);
  balance_->setTextVisible(false);
  balance_->setFixedHeight(10);
  grid->addLayout(rates, 0, 0, 1, 2);
  grid->addWidget(balance_, 1, 0, 1, 2);
  grid->addWidget(activity_, 2, 0, 1, 2);
  grid->addWidget(announcement_, 3, 0, 1, 2);
  for (int rank = 0; rank < std::ssize(lines_); ++rank) {
    grid->addWidget(scores_[rank] = plain_label("score"), 4 + rank, 0, Qt::AlignTop);
    grid->addWidget(lines_[rank] = plain_label("line"), 4 + rank, 1);
    scores_[rank]->setWordWrap(false);
    lines_[rank]->setWordWrap(rank == 0);
    lines_[rank]->setAlignment(Qt::AlignTop);
    // A fixed size, or the move list would jump with every report.
    lines_[rank]->setFixedHeight((rank == 0 ? 2 : 1) * fontMetrics().lineSpacing());
  }
}

void ThoughtPanel::refresh() {
  show_win_rate();
  show_lines();
  activity_->setText(activity());
  announcement_->setText(announcement());
  announcement_->setVisible(!announcement_->text().isEmpty());
}

void ThoughtPanel::show_win_rate() {
  const GameTree& tree = session_.tree();
  std::optional<float> rate = tree.node(tree.ply()).win_rate;
  // Until the engine's first word on a new position, the last one's is nearer than nothing.
  if (!rate && tree.ply() > 0 && session_.phase() == Session::Phase::kPlaying)
    rate = tree.node(tree.ply() - 1).win_rate;
  const int black = play::percent(rate.value_or(0.5F));
  const auto share = [&](int number) { return rate ? QString::number(number) + '%' : QString("–"); };
  rates_[kBlack]->setText(side_name(kBlack, tree.game().start()) + "  " + share(black));
  rates_[kWhite]->setText(share(100 - black) + "  " + side_name(kWhite, tree.game().start()));
  balance_->setValue(black);
}

void ThoughtPanel::show_lines() {
  const std::optional<Session::Thought>& thought = session_.thought();
  for (std::size_t rank = 0; rank < lines_.size(); ++rank) {
    QString score;
    QString moves;
    if (thought && rank < thought->report.lines.size()) {
      const search::Line& line = thought->report.lines[rank];
      const GameTree& tree = session_.tree();
      const std::span<const Move> shown(line.moves.data(), std::min<std::size_t>(line.moves.size(), 12));
      score = line.mate > 0   ? say("Mate", "詰み")
              : line.mate < 0 ? say("Lost", "負け")
                              : QString("%1%").arg(play::percent(line.win_rate));
      moves = spaced_moves(to_japanese(tree.game().positions()[thought->ply], shown, tree.move_before(thought->ply)));
      const QLabel& label = *lines_[rank];
      if (rank > 0) moves = label.fontMetrics().elidedText(moves, Qt::ElideRight, label.width());
    }
    scores_[rank]->setText(score);
    lines_[rank]->setText(moves);
  }
}

QString ThoughtPanel::activity() const {
  if (session_.is_loading()) return say("Loading the network…", "ネットワークを読み込み中…");
  if (session_.study() == Session::Study::kMate) return say("Looking for a mate…", "詰みを探しています…");
  if (session_.study() == Session::Study::kGame) {
    return say("Analysing the game: %1 of %2 positions", "棋譜を解析中：%1 / %2 局面")
        .arg(session_.positions_analysed())
        .arg(session_.tree().game().positions().size());
  }
  const bool playing = session_.phase() == Session::Phase::kPlaying;
  if (!playing && session_.study() == Session::Study::kNone)
    return say("The engine is resting", "エンジンは待機中です");
  QString doing = !playing                     ? say("Analysing", "検討中")
                  : session_.is_players_turn() ? say("Your move", "あなたの手番")
                                               : say("Thinking", "思考中");
  if (!session_.thought()) return doing;
  const search::Report& report = session_.thought()->report;
  const auto speed = 1000 * report.playouts / static_cast<std::uint64_t>(report.elapsed.count() + 1);
  return say("%1 · eval %2 · %3 nodes · %4 nodes/s", "%1 · 評価値 %2 · %3 ノード · 毎秒 %4 ノード")
      .arg(doing, QString::asprintf("%+d", evaluation_of(report.lines.front(), session_).centipawns()),
           QLocale().toString(qulonglong{report.root_visits}), QLocale().toString(qulonglong{speed}));
}

QString ThoughtPanel::announcement() const {
  const int mate = session_.thought() ? evaluation_of(session_.thought()->report.lines.front(), session_).mate : 0;
  if (mate == 0) return session_.engine_has_mate() ? say("Mate is proved", "詰みを読み切りました") : QString();
  return say("Mate is proved: %1 wins within %2", "詰みを読み切りました（%1勝ち・%2手以内）")
      .arg(side_name(mate > 0 ? kBlack : kWhite, session_.tree().game().start()))
      .arg(std::abs(mate));
}

}  // namespace yagura::apps
