#include "trainer/data/game_order.h"

#include "base/error.h"

namespace yagura::trainer {

bool GameOrder::add(const shogi::Hcpe3Game& game) {
  constexpr int kShortGap = 8;
  shogi::Position position = unpack(game.start);
  const bool may_resume = game.result == last_result_ && game.start != last_start_;
  const bool short_gap = may_resume && position.may_reach(last_end_, kShortGap);
  // This test takes about one new game in 200 for the last one, so it is kept for files that are seen to have gaps.
  const bool long_gap = may_resume && gaps_ * 100 > games_ &&
                        position.squares_unlike(last_end_) < position.squares_unlike(shogi::Position());
  const bool resumes = short_gap || long_gap;
  for (const shogi::Hcpe3Move& move : game.moves) {
    if (move.move) position.play(move.move);
  }
  gaps_ += short_gap ? 1 : 0;
  games_ += resumes ? 0 : 1;
  moves_ += game.moves.size();
  moves_alone_ += game.moves.size() == 1 ? 1 : 0;
  if (!resumes) last_start_ = game.start;
  last_end_ = position;
  last_result_ = game.result;
  return resumes;
}

// Where short gaps are common, so are long ones.
void GameOrder::require(const base::Path& input, std::string_view consequence) const {
  if (moves_alone_ * 2 <= moves_ && gaps_ * 10 <= moves_) return;
  base::fail("{}: its positions are not whole games in their order, so {}", input.string(), consequence);
}

}  // namespace yagura::trainer
