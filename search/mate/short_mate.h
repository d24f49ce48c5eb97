#pragma once

// Mates of a few plies, cheap enough to try at every leaf. The mover attacks, may be in check, and checks on every
// move. There is no state, so any thread may call these; they know nothing of repetition or the move limit.

#include "shogi/position.h"

namespace yagura::search {

// A move that mates, or kNoMove if there is none.
shogi::Move mate_in_one(const shogi::Position& position);

struct ShortMate {
  shogi::Move move = shogi::kNoMove;
  int plies = 0;  // 1, 3 or 5, and no shorter mate exists.

  explicit operator bool() const { return plies != 0; }
};

// Finds every mate in 1 and 3 and, within a cap on its effort, nearly every mate in 5. A mate that it reports is real.
// `most_plies` below 1 finds nothing, and above 5 is 5.
ShortMate find_short_mate(const shogi::Position& position, int most_plies = 5);

}  // namespace yagura::search
