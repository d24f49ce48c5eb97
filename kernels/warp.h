#pragma once

#include "kernels/ptx.h"

namespace yagura::kernels {

// These assume a block whose x extent is a whole number of warps.
YAGURA_DEVICE int lane_index() { return static_cast<int>(threadIdx.x % kWarpSize); }
YAGURA_DEVICE int warp_index() { return static_cast<int>(threadIdx.x / kWarpSize); }
YAGURA_DEVICE int warp_count() { return static_cast<int>(blockDim.x / kWarpSize); }

// The sum over the lanes that agree in lane % kSpacing and in lane / kSpan, in all of them.
template <int kSpacing = 1, int kSpan = kWarpSize>
YAGURA_DEVICE float warp_sum(float value) {
  YAGURA_UNROLL
  for (int mask = kSpan / 2; mask >= kSpacing; mask /= 2) value += shuffle_xor(value, mask);
  return value;
}

YAGURA_DEVICE float warp_max(float value) {
  YAGURA_UNROLL
  for (int mask = kWarpSize / 2; mask >= 1; mask /= 2) value = max_or_nan(value, shuffle_xor(value, mask));
  return value;
}

YAGURA_DEVICE float sigmoid(float x) { return fast_divide(1, 1 + fast_exp(-x)); }

}  // namespace yagura::kernels
