#pragma once

// A thread's share of a slice's sums, from the tensor cores to the next layer's input.

#include "kernels/epilogue.cuh"
#include "kernels/hopper/geometry.cuh"

namespace yagura::kernels::hopper {

template <Arithmetic kArithmetic, int kBoards>
class Products {
 public:
  static constexpr Columns columns() { return {kBoards}; }

  // Starts a stage: the three taps that reach into one file, for the channels from `strip` on.
  template <int kTapFile>
  YAGURA_DEVICE void start(SharedAddress weights, SharedAddress strip) {
    constexpr int kCount = columns().end(kTapFile);
    constexpr int kFirst = columns().count() > kMostProductColumns ? round_up(columns().count() / 2, 16) : kCount;
    const MatrixDescriptor a = describe_matrix(weights, kBankBytes, 2 * kBankBytes);
    const MatrixDescriptor b = describe_matrix(strip, columns().strip_bytes(), kBankBytes);
    begin_products();
    YAGURA_UNROLL
    for (int i = 0; i < 3 * columns().stage_depth(); ++i) {
      const int shift = columns().margin() + (kTapFile - 1) * columns().file() + i % 3 - 1;
      const MatrixDescriptor left = a + i * kProductWeightBytes / kUnitBytes;
      const MatrixDescriptor right = b + (i / 3 * 2 * columns().strip_units() + shift);
      wgmma(sums_, ProductColumns<kFirst>(), left, right);
      if constexpr (kCount > kFirst) wgmma(sums_ + kFirst / 8, ProductColumns<kCount - kFirst>(), left, right + kFirst);
    }
    commit_products();
  }

  // Must stand between the products and any other use of the sums.
  YAGURA_DEVICE void pin_sums() {
    YAGURA_UNROLL
    for (int i = 0; i < columns().count() / 2; ++i) pin(sums_[i / 4][i % 4]);
  }

  // The scale and bias of this thread's two channels. Skipped taps never meet the zero point that the padding holds, so
  // where there is one, the last file has a bias of its own.
  struct Affines {
    Affine<kArithmetic> rest;
    Affine<kArithmetic> last_file;
  };
  template <Activation kActivation>
  YAGURA_DEVICE static Affines affines(const ConvolutionWeights& weights, int channels, int channel) {
    constexpr bool kZeroPoint = kArithmetic == Arithmetic::kInt8 && kActivation == Activation::kSwish;
    const auto like = [&](int square) {
      return Affine<kArithmetic>(
          {.bias = weights.bias + (kZeroPoint ? edge_class(square) * channels : 0), .scale = weights.scale}, channel);
    };
    return {like(4 * 9 + 4), like(8 * 9 + 4)};
  }

  // Leaves the sums as the next layer starts. `to` points at this thread's channels in its first column.
  template <Activation kActivation>
  YAGURA_DEVICE void finish(const Affines& affines, const Destination& to) {
    const int first_slot = quad_slot(opaque(lane_index()), 0);
    YAGURA_UNROLL
    for (int eight = 0; eight < columns().count(); eight += 8) {
      const auto& affine = eight < columns().end(2) ? affines.rest : affines.last_file;
      YAGURA_UNROLL
      for (int i = 0; i < 2; ++i) {
        Sum* sums = sums_[eight / 8] + i;
        const bool is_square = (i == 0 || first_slot != 8 - eight % 10) &&
                               (eight + 8 <= columns().used() || eight + first_slot < columns().used());
        const Half2 value = affine(Float2{static_cast<float>(sums[0]), static_cast<float>(sums[2])});
        restart(sums[0], sums[2], to.write<kActivation>(eight + i, 0, value, is_square));
      }
    }
  }

 private:
  using Sum = std::conditional_t<kArithmetic == Arithmetic::kInt8, int, float>;

  Sum sums_[columns().count() / 8][4] = {};
};

}  // namespace yagura::kernels::hopper
