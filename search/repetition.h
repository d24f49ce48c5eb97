#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "search/node.h"
#include "shogi/position.h"

namespace yagura::search {

// As much of a position as repetition needs.
struct Imprint {
  Imprint() = default;
  explicit Imprint(const shogi::Position& position)
      : board_key(position.board_key()), hand(position.hand(position.side_to_move())), in_check(position.in_check()) {}

  std::uint64_t board_key = 0;
  shogi::Hand hand;  // The mover's.
  bool in_check = false;
};

// The verdict on the move that led to the last position of `line`, which starts at the root of the search. `past` is
// the game before the root.
//
// A second occurrence already counts as a draw, or against a side that has checked ever since the first; only the
// fourth is a proof. The same board with a better or worse hand counts only if the earlier one is inside the search,
// since nobody can go back to before the root.
Verdict judge_repetition(std::span<const Imprint> past, std::span<const Imprint> line);

}  // namespace yagura::search
