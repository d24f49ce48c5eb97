#pragma once

#include <vector>

#include "shogi/board_view.h"
#include "trainer/ops/loss.h"

namespace yagura::trainer {

// Positions with what to learn from them, as a device receives them.
struct Batch {
  std::vector<shogi::BoardView> views;
  std::vector<ops::Target> targets;  // Parallel to views.
  std::vector<ops::Candidate> candidates;
};

}  // namespace yagura::trainer
