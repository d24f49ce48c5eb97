#pragma once

// How boards and weights lie in memory. Host code packs by these rules and kernels read by them.
//
// A convolution is a sum of matrix products with output channels down the side and squares across the top. One
// tensor-core instruction covers a group of 16 channels and a tile of 8 squares. A step is two such instructions deep:
// 64 bytes of input channels, at one tap.

#include "kernels/vectors.h"

namespace yagura::kernels {

constexpr int kSquares = 81;
constexpr int kTaps = 9;
constexpr int kCentreTap = 4;
constexpr int kGroupChannels = 16;
constexpr int kStepBytes = 64;
constexpr int kChannelMultiple = 32;  // Narrower layers are padded with zero weights.
constexpr int kMostChannels = 512;
constexpr int kBankBytes = 128;  // One pass over all the banks of shared memory.

// A board is a run of strips, the same in global and in shared memory. A strip has 16 bytes of channels for each
// square. So eight squares that differ mod 8 lie in different banks, and no offset depends on the network's width.
constexpr int kUnitBytes = 16;
constexpr int kStepStrips = kStepBytes / kUnitBytes;
constexpr int board_offset(int square, int byte) {
  return ((byte >> 4) * kSquares + square) * kUnitBytes + (byte & 15);
}

struct BoardShape {
  int steps = 0;

  static constexpr BoardShape halves(int channels) { return {divide_up(2 * channels, kStepBytes)}; }
  static constexpr BoardShape bytes(int channels) { return {divide_up(channels, kStepBytes)}; }

  constexpr int size() const { return round_up(kSquares * steps * kStepBytes, kBankBytes); }
};

// The zeros that stand in for a square off the board, in every bank.
constexpr int kZerosBytes = kBankBytes;

// Weights are [step][tap][group][half of the step][lane], 16 bytes each: what a lane hands to mma(). Row r of a group
// computes this channel, so that a lane's sums are for two neighbouring channels and can be stored as a pair.
constexpr int channel_of_row(int row) { return row % 8 * 2 + row / 8; }
constexpr int row_of_channel(int channel) { return channel % 2 * 8 + channel / 2; }
constexpr int kGroupFragments = 2 * kWarpSize;

// The Hopper tower has slices of channels, and its products are half a step deep. Its weights are [output slice]
// [step][tap / 3][half of the step][tap % 3][8 rows][half of the product][row], 16 bytes each, with rows as above.
constexpr int kSliceChannels = 64;
constexpr int kProductBytes = kStepBytes / 2;

// Tiles 0 to 3 each run along one edge, from a corner. For three taps such a tile is wholly off the board, and skipped.
// Tiles 4 to 9 are interior, and tile 10 holds the one square left over. The squares of a tile differ mod 8.
constexpr int kTiles = 11;
constexpr int kEdgeTiles = 4;
constexpr int kLastTile = kTiles - 1;

constexpr int square_of(int tile, int slot) {
  switch (tile) {
    case 0: return slot;
    case 1: return 8 + 9 * slot;
    case 2: return 80 - slot;
    case 3: return 72 - 9 * slot;
    case kLastTile: return 64;
    default: {
      const int nth = tile - kEdgeTiles + 1;
      const int file = nth + (slot != 0 && nth >= slot ? 1 : 0);
      return 9 * file + ((slot - file) & 7);
    }
  }
}
constexpr bool slot_is_used(int tile, int slot) { return tile != kLastTile || slot == 0; }

constexpr int tap_shift(int tap) { return (tap / 3 - 1) * 9 + tap % 3 - 1; }
constexpr bool tap_leaves_board(int square, int tap) {
  const int file = square / 9 + tap / 3 - 1;
  const int rank = square % 9 + tap % 3 - 1;
  return file < 0 || file > 8 || rank < 0 || rank > 8;
}

// Squares of one class lose the same taps.
constexpr int kEdgeClasses = 9;
constexpr int kInteriorClass = 4;
constexpr int edge_class(int square) { return (square / 9 + 6) / 7 * 3 + (square % 9 + 6) / 7; }

}  // namespace yagura::kernels
