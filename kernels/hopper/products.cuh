#pragma once

// One layer of the Hopper tower, as a thread of a consumer warpgroup sees it.

#include "kernels/epilogue.cuh"
#include "kernels/hopper/geometry.cuh"

namespace yagura::kernels::hopper {

// Its warp owns 16 rows of each of the warpgroup's tiles, and gathers their inputs into registers.
template <class G>
class Products {
 public:
  YAGURA_DEVICE Products(typename G::Shared& shared, int live_rows) : shared_(shared) {
    YAGURA_UNROLL
    for (int i = 0; i < G::kTilesEach * kTaps; ++i) {
      const int row = first_row(i / kTaps) + lane_index() % 16;
      taps_on_board_ |= (row < live_rows && !tap_leaves_board(row % kSquares, i % kTaps) ? 1U : 0U) << i;
    }
  }

  YAGURA_DEVICE void accumulate() {
    YAGURA_NO_UNROLL
    for (int tap = 0; tap < kTaps; ++tap) {
      YAGURA_UNROLL
      for (int first = 0; first < G::kProducts; first += G::kDepth) {
        Bytes16 inputs[G::kDepth][G::kTilesEach];
        YAGURA_UNROLL
        for (int i = 0; i < G::kDepth * G::kTilesEach; ++i) {
          inputs[i / G::kTilesEach][i % G::kTilesEach] = gather(i % G::kTilesEach, tap, first + i / G::kTilesEach);
        }
        multiply(inputs);
      }
    }
  }

  // Leaves the sums as the next layer starts.
  template <Activation kActivation>
  YAGURA_DEVICE void finish(Role role) {
    Destination to = in_place(G::shape(), role, shared_.finish.output, shared_.own_trunk(), shared_.own_operand());
    to.halves_stride = G::trunk().stride();
    to.bytes_stride = G::operand().stride();
    const int top_row = opaque(first_row(0) + lane_index() / 4);
    const int first_channel = opaque(lane_index() % 4 * 2);
    YAGURA_UNROLL
    for (int eight = 0; eight < G::kOwnChannels / 8; ++eight) {
      const int channel = first_channel + 8 * eight;
      const Affine<G::kArithmetic> affine({.bias = shared_.finish.bias, .scale = shared_.finish.scale}, channel);
      YAGURA_UNROLL
      for (int i = 0; i < 2 * G::kTilesEach; ++i) {
        Sum* sums = &sums_[i / 2][4 * eight + i % 2 * 2];
        const Half2 next =
            to.write<kActivation>(top_row + i / 2 * kTileRows + i % 2 * 8, channel,
                                  affine(Float2{static_cast<float>(sums[0]), static_cast<float>(sums[1])}));
        restart(sums[0], sums[1], next);
      }
    }
  }

 private:
  using Sum = typename G::Sum;

  YAGURA_DEVICE static int first_row(int tile) {
    return (warp_index() / 4 * G::kTilesEach + tile) * kTileRows + warp_index() % 4 * 16;
  }

  YAGURA_DEVICE Bytes16 gather(int tile, int tap, int product) const {
    const int left = G::operand().offset_of(product * kProductBytes);
    const int right = G::operand().offset_of(product * kProductBytes + 16);
    const int row = first_row(tile) + lane_index() % 16 + tap_shift(tap);
    const int offset = row * G::operand().stride() + lane_index() / 16 * (right - left) + left;
    const bool on_board = (taps_on_board_ >> (tile * kTaps + tap) & 1) != 0;
    // The padding is read from the banks that the row would be in.
    return load_matrices(on_board ? shared_address(shared_.boards) + offset
                                  : shared_address(shared_.padding) + (offset & (kBankBytes - 1)));
  }

  YAGURA_DEVICE void pin_sums() {
    YAGURA_UNROLL
    for (int i = 0; i < G::kTilesEach * G::kTileSums; ++i) pin(sums_[i / G::kTileSums][i % G::kTileSums]);
  }

  // With the ring's next stage. While this warpgroup waits, the other keeps the tensor cores busy.
  YAGURA_DEVICE void multiply(const Bytes16 (&inputs)[G::kDepth][G::kTilesEach]) {
    shared_.full[cursor_.stage].wait(cursor_.parity);
    const std::uint64_t weights = matrix_descriptor(shared_address(shared_.ring[cursor_.stage]));
    pin_sums();
    begin_products();
    YAGURA_UNROLL
    for (int i = 0; i < G::kDepth * G::kTilesEach; ++i) {
      const int depth = i / G::kTilesEach;
      wgmma(sums_[i % G::kTilesEach], inputs[depth][i % G::kTilesEach], weights + depth * G::kWeightBytes / 16);
    }
    end_products();
    pin_sums();
    if (lane_index() == 0) shared_.empty[cursor_.stage].arrive();
    cursor_.advance();
  }

  typename G::Shared& shared_;
  unsigned taps_on_board_ = 0;  // For the row that this lane gathers: a bit for each tile and tap.
  RingCursor<G::kStages> cursor_;
  Sum sums_[G::kTilesEach][G::kTileSums] = {};
};

}  // namespace yagura::kernels::hopper
