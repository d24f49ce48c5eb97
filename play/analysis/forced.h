#pragma once

// Positions that the rules or the mate solver decide, with no need of a network.

#include "play/analysis/analysis.h"
#include "search/mate/solver.h"

namespace yagura::play {

// Fills in what is proved of the game's last position, within `limits` for each mate. True if that leaves nothing to
// search.
bool settle(shogi::Game game, search::MateSolver& solver, const search::MateLimits& limits, Finding& finding);

}  // namespace yagura::play
