#pragma once

// How the Hopper tower divides its work and its shared memory.
//
// Squares go down the side of the matrix product and channels across the top. The boards of a cluster lie end to end,
// and each of a block's two consumer warpgroups takes one or two tiles of 64 of their squares. Every block of the
// cluster holds all the channels, as one slice for each block, and computes the channels of its own slice.

#include <algorithm>

#include "kernels/inference.h"
#include "kernels/ptx_hopper.h"

namespace yagura::kernels::hopper {

constexpr int kWarpgroupThreads = 4 * kWarpSize;
constexpr int kConsumerThreads = 2 * kWarpgroupThreads;
constexpr int kTileRows = 64;
constexpr int kProductBytes = kStepBytes / 2;  // The depth of one wgmma().

// Some of the channels of a cluster's boards.
struct Slice {
  int row_bytes = 0;
  int rows = 0;  // Those past the last board are computed and stored like any other, but no other row reads them.

  constexpr int stride() const { return row_bytes | 16; }  // See BoardShape.
  constexpr int size() const { return rows * stride(); }
  // Where a byte of the first row is, among slices that follow one another.
  constexpr int offset_of(int byte) const { return byte / row_bytes * size() + byte % row_bytes; }
};

// The most products that a stage of the ring can hold. Each takes `product_bytes` of the ring and `input_registers`.
constexpr int deepest_stage(int products, int product_bytes, int ring_bytes, int input_registers, int free_registers) {
  int depth = std::min({12, ring_bytes / (3 * product_bytes), free_registers / input_registers});
  while (products % depth != 0) --depth;
  return depth;
}

template <Arithmetic kArithmeticUsed, int kWidth, int kBoardCount, int kBlockCount>
struct Geometry {
  static constexpr Arithmetic kArithmetic = kArithmeticUsed;
  static constexpr int kChannels = kWidth;
  static constexpr int kBoards = kBoardCount;
  static constexpr int kBlocks = kBlockCount;
  static constexpr bool kInt8 = kArithmetic == Arithmetic::kInt8;
  static constexpr TowerShape shape() { return {.channels = kChannels, .arithmetic = kArithmetic}; }

  static constexpr int kOwnChannels = kChannels / kBlocks;
  static constexpr int kTilesEach = divide_up(kBoards * kSquares, 2 * kTileRows);
  static constexpr Slice trunk() { return {2 * kOwnChannels, 2 * kTilesEach * kTileRows}; }
  static constexpr Slice operand() { return {kInt8 ? kOwnChannels : 2 * kOwnChannels, trunk().rows}; }
  static_assert(kChannels % kBlocks == 0 && operand().row_bytes % 16 == 0);

  using Sum = std::conditional_t<kInt8, int, float>;
  static constexpr int kTileSums = kOwnChannels / 2;

  // What a layer's epilogue reads, fetched while its products run.
  struct Finish {
    float bias[kOwnChannels];
    float scale[kOwnChannels];
    Quantizer output;
  };

  // The operand's slices; in INT8 the block's own slice of the trunk follows them.
  static constexpr int kBoardBytes = kBlocks * operand().size() + (kInt8 ? trunk().size() : 0);
  static constexpr int kMostStages = 8;
  static constexpr int kRingBytes = kMostHopperSharedBytes - kBoardBytes - static_cast<int>(sizeof(Finish)) - 1024;
  static constexpr int kProducts = kBlocks * operand().row_bytes / kProductBytes;  // At each tap.
  static constexpr int kWeightBytes = kOwnChannels * kProductBytes;                // Of each product.
  static constexpr int kRegistersForProducts = 208;
  static constexpr int kDepth = deepest_stage(kProducts, kWeightBytes, kRingBytes, 4 * kTilesEach,
                                              kRegistersForProducts - kTilesEach * kTileSums);
  static constexpr int kStages = std::min(kMostStages, kRingBytes / (kDepth * kWeightBytes));

  struct Shared {
    std::byte ring[kStages][kDepth][kWeightBytes];
    std::byte padding[kZerosBytes];  // What a square off the board holds: zero, or in INT8 the zero point.
    std::byte boards[kBoardBytes];
    Finish finish;
    PhaseBarrier full[kStages];
    PhaseBarrier empty[kStages];
    PhaseBarrier all_have_read;  // Every block of the cluster is done with a layer's input.
    PhaseBarrier slices_landed;  // The other blocks' slices of its output are here.

    YAGURA_DEVICE std::byte* own_operand() { return boards + rank() * operand().size(); }
    YAGURA_DEVICE std::byte* own_trunk() { return kInt8 ? boards + kBlocks * operand().size() : own_operand(); }
  };
  static_assert(sizeof(Shared) <= kMostHopperSharedBytes);

  // Of this block in its cluster.
  YAGURA_DEVICE static int rank() { return static_cast<int>(blockIdx.x % kBlocks); }
  YAGURA_DEVICE static int first_board() { return static_cast<int>(blockIdx.x / kBlocks) * kBoards; }
};

template <int kStages>
struct RingCursor {
  int stage = 0;
  int parity = 0;

  YAGURA_DEVICE void advance() {
    if (++stage < kStages) return;
    stage = 0;
    parity ^= 1;
  }
};

}  // namespace yagura::kernels::hopper
