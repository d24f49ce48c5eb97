#pragma once

#include <array>
#include <chrono>
#include <optional>
#include <string>
#include <vector>

#include "play/game_clock.h"
#include "shogi/record.h"

namespace yagura::play::csa {

// What a server's Game_Summary says.
struct GameOffer {
  struct Time {
    TimeControl control;
    std::chrono::milliseconds unit{1000};
    std::chrono::milliseconds least{0};  // What a move costs at least.
  };

  std::string id;
  shogi::Color our_side = shogi::kBlack;
  int move_limit = 0;
  std::array<Time, 2> times;
  shogi::Record record;  // The names, the position, and any moves that have been played already.

  // The time in a move's line, such as "+7776FU,T3", for a move of `side`.
  std::chrono::milliseconds time_in(std::string_view line, shogi::Color side) const;
};

// The lines between BEGIN Game_Summary and END Game_Summary. Throws a base::Error if they describe no game.
GameOffer parse_game_offer(const std::vector<std::string>& lines);

}  // namespace yagura::play::csa
