#include "weights/int8.h"

#include <algorithm>
#include <limits>
#include <span>

namespace yagura::weights {

Int8Weights to_int8(const Layer& layer) {
  constexpr float kLargest = 127;
  const std::size_t size = layer.weights.size() / layer.outputs;
  Int8Weights result;
  for (int output = 0; output < layer.outputs; ++output) {
    const auto row = std::span(layer.weights).subspan(output * size, size);
    const auto [low, high] = std::ranges::minmax(row);
    const float step = std::max(std::max(-low, high) / kLargest, std::numeric_limits<float>::min());
    result.steps.push_back(step);
    for (const float weight : row) result.values.push_back(static_cast<std::int8_t>(std::nearbyint(weight / step)));
  }
  return result;
}

}  // namespace yagura::weights
