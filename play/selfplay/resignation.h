#pragma once

#include <deque>

#include "play/selfplay/board.h"

namespace yagura::play {

// Sets the win rate at which to resign from games that were played out: the highest at which no more than a given
// share of them would have been thrown away by a side that did not lose.
class Resignation {
 public:
  static constexpr float kHighest = 0.1F;
  static constexpr std::size_t kFewestGames = 40;
  static constexpr std::size_t kMostGames = 1000;  // The latest count.

  // The game must have been played with no resigning.
  void observe(const PlayedGame& game);
  // 0 until there are games enough.
  float threshold(double wrong_share) const;

 private:
  std::deque<float> lows_;  // Each game's lowest win rate of a side that did not lose.
};

}  // namespace yagura::play
