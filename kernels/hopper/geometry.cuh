#pragma once

// How the Hopper tower lays out its boards and its shared memory.
//
// Output channels go down the side of the matrix product and squares across the top, as in kernels/layout.h. Both
// factors are read from shared memory. A warpgroup computes one slice of 64 channels, for every square of the cluster's
// boards. Each block of the cluster holds all the slices.

#include "kernels/hopper/threads.cuh"
#include "kernels/inference.h"

namespace yagura::kernels::hopper {

constexpr int kMostSlices = kMostChannels / kSliceChannels;
constexpr int kMostWarpgroups = 4;
constexpr int kMostStages = 16;

constexpr int kFp16SliceStrips = 2 * kSliceChannels / kUnitBytes;
constexpr int kStepProducts = 2 * kTaps;
constexpr int kProductWeightBytes = kSliceChannels * kProductBytes;

// Registers hold the sums of four warpgroups for two boards, and of three for three.
constexpr int kMostBoards = 3;
constexpr int most_warpgroups(int boards) { return boards < kMostBoards ? kMostWarpgroups : kMostWarpgroups - 1; }

// The columns of the product: file by file, each board's nine squares and one of padding. A tap is then the same
// columns at an offset. Here a strip has every column, with more padding around them.
struct Columns {
  int boards = 0;

  constexpr int file() const { return 10 * boards; }
  constexpr int used() const { return 9 * file(); }
  constexpr int count() const { return round_up(used(), 16); }
  constexpr int of(int board, int square) const { return square / 9 * file() + 10 * board + square % 9; }

  // The taps that reach into the next file are dead on the last. Leaving them out changes the product's shape, which
  // the tensor cores must drain for, and a lone board gains less than that costs. The first file's dead taps stay:
  // ptxas runs products one at a time if they start at different registers of the same sums.
  constexpr bool skips() const { return boards > 1; }
  constexpr int end(int tap_file) const { return skips() && tap_file == 2 ? 8 * file() : count(); }

  constexpr int margin() const { return file() + 1; }
  // Odd, so that neighbouring strips start in different banks.
  constexpr int strip_units() const { return (margin() + used() + (skips() ? 0 : file())) | 1; }
  constexpr int strip_bytes() const { return strip_units() * kUnitBytes; }
};

struct Barriers {
  PhaseBarrier written[kMostSlices];  // A slice of the next layer's input is in this block.
  // For a warpgroup's own slice of the input. First this block has read it and the others have it, so it may be
  // replaced here. Then they have read it too.
  PhaseBarrier free_here[kMostWarpgroups];
  PhaseBarrier free_elsewhere[kMostWarpgroups];
  PhaseBarrier landed[kMostWarpgroups][kMostStages];
};

// A block's shared memory, as offsets after its Barriers.
struct SharedLayout {
  int slice_strips = 0;  // Of the operand.
  int operand = round_up(sizeof(Barriers), kBankBytes);
  int trunk = 0;  // Of the block's own slices. In fp16 the operand is the trunk.
  int rings = 0;

  constexpr SharedLayout(const TowerShape& shape, Columns columns, int blocks) {
    slice_strips = shape.int8() ? kFp16SliceStrips / 2 : kFp16SliceStrips;
    trunk = operand + shape.slices() * slice_strips * columns.strip_bytes();
    const int trunk_strips = shape.int8() ? shape.slices() / blocks * kFp16SliceStrips : 0;
    rings = round_up(trunk + trunk_strips * columns.strip_bytes(), kBankBytes);
  }
};

}  // namespace yagura::kernels::hopper
