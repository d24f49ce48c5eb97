#pragma once

// How the tower is rounded to 8 bits.

#include <cmath>
#include <cstdint>
#include <vector>

#include "weights/folded.h"

namespace yagura::weights {

// An activation x is stored as the byte round(x / step) + zero, clamped. Zero itself is exact, for the board's edge.
struct ActivationScale {
  static constexpr int kLevels = 255;

  explicit ActivationScale(FoldedNetwork::Range range)
      : step((range.high - range.low) / kLevels), zero(static_cast<int>(std::lround(-range.low / step))) {}

  float step;
  int zero;
};

struct Int8Weights {
  std::vector<std::int8_t> values;  // As Layer::weights.
  std::vector<float> steps;         // [output]: a weight is its value times this.
};

Int8Weights to_int8(const Layer& layer);

}  // namespace yagura::weights
