#pragma once

#include <span>
#include <string_view>

#include "shogi/position.h"

namespace yagura::shogi {

struct Handicap {
  std::string_view name;      // "two-piece"
  std::string_view japanese;  // "二枚落ち", as KIF has it.
  std::string_view removed;   // The squares that White leaves empty: "8b2b".

  // White moves first, except in the even game.
  Position position() const;
};

// The even game, then the handicaps from light to heavy.
std::span<const Handicap> handicaps();
// By either name, or by the start position. Null if there is none.
const Handicap* find_handicap(std::string_view name);
const Handicap* find_handicap(const Position& position);

}  // namespace yagura::shogi
