#pragma once

// The main loop that every convolution shares: a board in shared memory, weights straight from L2 into registers.

#include <type_traits>

#include "kernels/inference.h"
#include "kernels/warp.h"

namespace yagura::kernels {

// A lane's share of one group by one tile: two channels at each of two squares.
struct Quad {
  Float2 at[2];
};

// Starts two channels' sums from a pair that a layer has handed on. INT8 layers hand on nothing.
YAGURA_DEVICE void restart(float& even, float& odd, Half2 pair) {
  const Float2 values = unpack_half2(pair);
  even = values.x;
  odd = values.y;
}
YAGURA_DEVICE void restart(int& even, int& odd, Half2 /*pair*/) { even = odd = 0; }

// A Quad as mma() holds it. pair(i) is both channels at square i.
template <Arithmetic kArithmetic>
struct Fragment {
  std::conditional_t<kArithmetic == Arithmetic::kInt8, int, float> sums[4];

  YAGURA_DEVICE Float2 pair(int i) const { return {static_cast<float>(sums[i]), static_cast<float>(sums[i + 2])}; }
  YAGURA_DEVICE Quad get() const { return {{pair(0), pair(1)}}; }
  YAGURA_DEVICE void restart(Half2 first, Half2 second) {
    kernels::restart(sums[0], sums[2], first);
    kernels::restart(sums[1], sums[3], second);
  }
};

template <>
struct Fragment<Arithmetic::kHalfSums> {
  Half2 sums[2];

  YAGURA_DEVICE Half2 pair(int i) const { return pick_bytes(sums[0], sums[1], i == 0 ? 0x5410 : 0x7632); }
  YAGURA_DEVICE Quad get() const { return {{unpack_half2(pair(0)), unpack_half2(pair(1))}}; }
  YAGURA_DEVICE void restart(Half2 first, Half2 second) {
    const Fragment pairs{{first, second}};
    *this = {{pairs.pair(0), pairs.pair(1)}};
  }
};

// Where a lane's Quad lies within its group and tile.
YAGURA_DEVICE int quad_channel(int lane) { return channel_of_row(lane / 4); }
YAGURA_DEVICE int quad_slot(int lane, int i) { return lane % 4 * 2 + i; }

// A warp's sums: kGroups groups of channels, over the whole board.
template <Arithmetic kArithmetic, int kGroups>
struct Sums {
  Fragment<kArithmetic> of[kGroups][kTiles];
};

struct Range {
  int first;
  int count;
};

// A warp's weights, which come in pieces: one for each step and tap. It fetches kAhead pieces before their use.
template <int kGroups, int kAhead>
class WeightStream {
 public:
  struct Piece {
    Bytes16 halves[kGroups][2];
  };

  // `groups` is the number in the whole layer.
  YAGURA_DEVICE WeightStream(const Bytes16* fragments, int groups, int first_group, Range pieces)
      : at_(fragments + (pieces.first * groups + first_group) * kGroupFragments + lane_index()),
        stride_(groups * kGroupFragments),
        left_(pieces.count) {
    YAGURA_UNROLL
    for (Piece& piece : ahead_) piece = fetch();
  }

  YAGURA_DEVICE const Piece& operator[](int nth) const { return ahead_[nth]; }

  YAGURA_DEVICE Piece next() {
    const Piece piece = ahead_[0];
    YAGURA_UNROLL
    for (int i = 1; i < kAhead; ++i) ahead_[i - 1] = ahead_[i];
    ahead_[kAhead - 1] = fetch();
    return piece;
  }

 private:
  // Past the end it fetches the last piece again, so there is no branch.
  YAGURA_DEVICE Piece fetch() {
    Piece piece;
    YAGURA_UNROLL
    for (int i = 0; i < 2 * kGroups; ++i) piece.halves[i / 2][i % 2] = load_in_order(at_ + i * kWarpSize);
    at_ += --left_ > 0 ? stride_ : 0;
    return piece;
  }

  const Bytes16* at_;
  int stride_;
  int left_;
  Piece ahead_[kAhead];
};

// A board in shared memory as a convolution reads it. Both pointers are aligned to kBankBytes.
struct Operand {
  const std::byte* board;
  const std::byte* zeros;
};

// Adds at least one step to `sums`: of a 3x3 convolution, or with kTapCount 1 of a 1x1.
template <int kTapCount, Arithmetic kArithmetic, int kGroups, class Weights>
YAGURA_DEVICE void accumulate(Sums<kArithmetic, kGroups>& sums, Weights& weights, const Operand& operand, Range steps) {
  const int slot = lane_index() % 8;
  const int quarter = lane_index() / 8 * kUnitBytes;  // Of a step.
  SharedAddress rows[kTiles];
  YAGURA_UNROLL
  for (int tile = 0; tile < kTiles; ++tile) {
    rows[tile] =
        opaque(shared_address(operand.board) + board_offset(square_of(tile, slot), steps.first * kStepBytes + quarter));
  }

  YAGURA_NO_UNROLL
  do {
    YAGURA_UNROLL
    for (int nth = 0; nth < kTapCount; ++nth) {
      const int tap = kCentreTap - kTapCount / 2 + nth;
      const int offset = tap_shift(tap) * kUnitBytes;

      sync_warp();  // Or ptxas would move fetches toward their use.
      const auto piece = weights.next();
      YAGURA_UNROLL
      for (int tile = 0; tile < kTiles; ++tile) {
        if (tap_leaves_board(square_of(tile, 1), tap)) continue;
        // Of a live tile only the corner can be off the board. Its zeros are in the banks that its row would be in.
        const bool off_board = tap_leaves_board(square_of(tile, 0), tap) && slot == 0;
        const SharedAddress zeros = shared_address(operand.zeros) + ((rows[tile] + offset) & (kBankBytes - 1));
        const Bytes16 inputs = load_matrices(off_board ? zeros : rows[tile] + offset);
        YAGURA_UNROLL
        for (int i = 0; i < 2 * kGroups; ++i) {
          const int half = i / kGroups;
          mma(sums.of[i % kGroups][tile].sums, piece.halves[i % kGroups][half], inputs.word[2 * half],
              inputs.word[2 * half + 1]);
        }
      }
    }
    YAGURA_UNROLL
    for (SharedAddress& row : rows) row = opaque(row + board_offset(0, kStepBytes));
  } while (--steps.count > 0);
}

// The x extent of a block works on one board. These share a job among its threads, and need a barrier after them.

YAGURA_DEVICE void clear_zeros(std::byte* zeros) {
  for (int i = static_cast<int>(threadIdx.x); i < kZerosBytes / 16; i += static_cast<int>(blockDim.x)) {
    reinterpret_cast<Bytes16*>(zeros)[i] = {};
  }
}

// Completed by wait_for_copies().
YAGURA_DEVICE void fetch_board(std::byte* shared, const std::byte* global, BoardShape shape,
                               int threads = static_cast<int>(blockDim.x)) {
  for (int at = static_cast<int>(threadIdx.x) * 16; at < shape.size(); at += threads * 16) {
    copy_async(shared + at, global + at);
  }
}

YAGURA_DEVICE std::byte* board_at(std::byte* boards, int index, BoardShape shape) {
  return boards + static_cast<std::size_t>(index) * shape.size();
}

// Calls `body` with the arithmetic as a compile-time constant.
template <class Body>
void with_arithmetic(Arithmetic arithmetic, Body body) {
  switch (arithmetic) {
    case Arithmetic::kFloatSums: return body(std::integral_constant<Arithmetic, Arithmetic::kFloatSums>());
    case Arithmetic::kHalfSums: return body(std::integral_constant<Arithmetic, Arithmetic::kHalfSums>());
    case Arithmetic::kInt8: return body(std::integral_constant<Arithmetic, Arithmetic::kInt8>());
  }
}

}  // namespace yagura::kernels
