#pragma once

#include <vector>

#include "runtime/gate.h"
#include "shogi/position.h"

namespace yagura::runtime {

Sample sample_of(const shogi::Position& position);

// 66 positions from all stages of the game, for judging a GPU's outputs when a network loads.
std::vector<Sample> check_samples();

}  // namespace yagura::runtime
