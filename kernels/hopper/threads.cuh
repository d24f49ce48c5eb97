#pragma once

#include "kernels/ptx_hopper.h"

namespace yagura::kernels {

constexpr int kWarpgroupThreads = 4 * kWarpSize;

YAGURA_DEVICE int warpgroup_count() { return static_cast<int>(blockDim.x / kWarpgroupThreads); }
YAGURA_DEVICE int warpgroup_index() { return same_in_warp(static_cast<int>(threadIdx.x / kWarpgroupThreads)); }
YAGURA_DEVICE int thread_in_warpgroup() { return static_cast<int>(threadIdx.x % kWarpgroupThreads); }

// Takes barrier 1 + index.
YAGURA_DEVICE void sync_warpgroup(int index) { sync_group(1 + index, kWarpgroupThreads); }

// Must stand between a warpgroup's products and any other use of their sums.
template <class Sum, int kTiles>
YAGURA_DEVICE void pin_sums(Sum (&sums)[kTiles][4]) {
  YAGURA_UNROLL
  for (int i = 0; i < 4 * kTiles; ++i) pin(sums[i / 4][i % 4]);
}

}  // namespace yagura::kernels
