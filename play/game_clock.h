#pragma once

#include <array>
#include <chrono>
#include <cstdint>
#include <string>

#include "shogi/types.h"

namespace yagura::play {

// Either a clock or a number of nodes a move.
struct TimeControl {
  std::chrono::milliseconds time{0};
  std::chrono::milliseconds increment{0};
  std::chrono::milliseconds byoyomi{0};
  std::uint64_t nodes = 0;

  bool has_clock() const { return (time + increment + byoyomi).count() > 0; }
};

// Both sides' time in one game.
class GameClock {
 public:
  GameClock(const TimeControl& black, const TimeControl& white) : sides_{black, white} {}

  // How long the next move of `side` may take.
  std::chrono::milliseconds allowance(shogi::Color side) const;
  void spend(shogi::Color side, std::chrono::milliseconds time);
  // What follows USI's `go` for a move of `side`.
  std::string usi_limits(shogi::Color side) const;

 private:
  std::array<TimeControl, 2> sides_;  // `time` is what is left.
};

}  // namespace yagura::play
