#include "play/selfplay/resignation.h"

#include <algorithm>

namespace yagura::play {

void Resignation::observe(const PlayedGame& game) {
  float low = 1;
  shogi::Color mover = game.fixture.opening.position().side_to_move();
  for (const Choice& choice : game.choices) {
    if (game.outcome.result != win_for(~mover)) low = std::min(low, choice.win_rate);
    mover = ~mover;
  }
  lows_.push_back(low);
  if (lows_.size() > kMostGames) lows_.pop_front();
}

float Resignation::threshold(double wrong_share) const {
  if (lows_.size() < kFewestGames) return 0;
  std::vector<float> lows(lows_.begin(), lows_.end());
  const auto at = lows.begin() + static_cast<std::ptrdiff_t>(wrong_share * static_cast<double>(lows.size() - 1));
  std::ranges::nth_element(lows, at);
  return std::min(*at, kHighest);
}

}  // namespace yagura::play
