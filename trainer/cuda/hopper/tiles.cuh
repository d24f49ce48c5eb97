#pragma once

// Tiles on their way in and out of a block.

#include "kernels/hopper/threads.cuh"
#include "kernels/warp.h"

namespace yagura::trainer::cuda::hopper {

using namespace kernels;

constexpr int kSide = 9;
constexpr int kPaddedSide = kSide + 2;
constexpr int kProductDepth = 16;

template <int kRows>
struct alignas(kSwizzleBytes) Tile {
  std::byte rows[kRows][kTileRowBytes];
};

// The launch must ask for kSwizzleBytes more than this takes.
template <class Shared>
YAGURA_DEVICE Shared& aligned_shared() {
  return *reinterpret_cast<Shared*>(dynamic_shared() + (0 - shared_address(dynamic_shared())) % kSwizzleBytes);
}

// Turn t uses stage t % kStages.
template <int kStages>
class Turns {
 public:
  YAGURA_DEVICE void reset(int copies, int warpgroups) {
    for (int i = 0; i < kStages; ++i) {
      filled_[i].reset(copies);
      freed_[i].reset(warpgroups * kWarpgroupThreads / kWarpSize);
    }
  }
  // Waits until the turn's stage is free, and gives the barrier for the copies into it.
  YAGURA_DEVICE PhaseBarrier& claim(unsigned turn) {
    freed_[turn % kStages].wait((turn / kStages + 1) % 2);
    return filled_[turn % kStages];
  }
  YAGURA_DEVICE void wait(unsigned turn) { filled_[turn % kStages].wait(turn / kStages % 2); }
  // By every warp that multiplies, once its products have ended.
  YAGURA_DEVICE void release(unsigned turn) {
    if (lane_index() == 0) freed_[turn % kStages].arrive();
  }

 private:
  PhaseBarrier filled_[kStages];
  PhaseBarrier freed_[kStages];
};

// A warpgroup's 64 rows of a product.
template <int kColumns>
struct Sums {
  float of[kColumns / 8][4] = {};

  // Each column becomes a row of the tile, which the copy engine may then read.
  YAGURA_DEVICE void write_to(Tile<kColumns>& tile) const {
    const int row = lane_index() % 8;
    const int unit = warp_index() % 4 * 2 + lane_index() / 8 % 2;
    const SharedAddress first = shared_address(tile.rows[row]) + (unit ^ row) * sizeof(Bytes16);
    YAGURA_UNROLL
    for (int i = 0; i < kColumns / 8; ++i) {
      store_transposed(first + i * kSwizzleBytes, pack_half2(of[i][0], of[i][1]), pack_half2(of[i][2], of[i][3]));
    }
    publish_to_async_units();
    sync_warpgroup(warpgroup_index());
  }
};

}  // namespace yagura::trainer::cuda::hopper
