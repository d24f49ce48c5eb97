#pragma once

#include "kernels/inference.h"

namespace yagura::kernels::hopper {

// Nothing for a tower of over 256 channels.
std::optional<HopperPlan> plan_spread(const TowerShape& shape);
void run_spread_tower(const TowerShape& shape, const Tower& tower, const Boards& boards, Stream& stream);

}  // namespace yagura::kernels::hopper
