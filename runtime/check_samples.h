#pragma once

#include <vector>

#include "runtime/gate.h"

namespace yagura::runtime {

// 66 positions from all stages of the game, for judging a GPU's outputs when a network loads, and for timing.
std::vector<Sample> check_samples();

}  // namespace yagura::runtime
