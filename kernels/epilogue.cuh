#pragma once

// What every layer does with its sums: scale, bias, skip connection, activation, and the store in fp16 or INT8.
// The tensor cores idle meanwhile, so after the bias it works on pairs of fp16, two channels an instruction.

#include "kernels/convolution.cuh"

namespace yagura::kernels {

constexpr Half2 kHalfOnes = 0x3C003C00;

// The activation of value + skip.
template <Activation kActivation>
YAGURA_DEVICE Half2 activate(Half2 value, Half2 skip) {
  if (kActivation == Activation::kRelu) return fma_relu_half2(value, kHalfOnes, skip);
  // x sigmoid(x) is h + h tanh(h) for h = x / 2, and that takes one special function, not two.
  constexpr Half2 kHalves = 0x38003800;
  const Float2 h = unpack_half2(fma_half2(fma_half2(value, kHalfOnes, skip), kHalves, 0));
  return pack_half2(fmaf(h.x, fast_tanh(h.x), h.x), fmaf(h.y, fast_tanh(h.y), h.y));
}

// The same for the few units of a dense layer.
template <Activation kActivation>
YAGURA_DEVICE float activate(float x) {
  return kActivation == Activation::kRelu ? max_or_nan(x, x * 0.0F) : x * sigmoid(x);
}

// Calls `body` with the activation as a compile-time constant.
template <class Body>
YAGURA_DEVICE void with_activation(Activation activation, Body body) {
  if (activation == Activation::kRelu) {
    body(std::integral_constant<Activation, Activation::kRelu>());
  } else {
    body(std::integral_constant<Activation, Activation::kSwish>());
  }
}

// Two neighbouring channels of an fp16 board.
YAGURA_DEVICE Half2& pair_at(std::byte* board, int square, int channel) {
  return *reinterpret_cast<Half2*>(board + board_offset(square, 2 * channel));
}

template <Activation kActivation>
YAGURA_DEVICE std::uint16_t quantize(Half2 pair, Quantizer quantizer) {
  constexpr Half2 kLowest = 0x64006400;   // 1024
  constexpr Half2 kHighest = 0x64FF64FF;  // 1024 + 255
  Half2 levels = min_half2(fma_half2(pair, quantizer.inverse_step, quantizer.offset), kHighest);
  if (kActivation == Activation::kSwish) levels = max_half2(levels, kLowest);
  return static_cast<std::uint16_t>(pick_bytes(levels, 0, 0x4420));
}

// Where a layer's output goes, in shared or in global memory.
struct Destination {
  int channels = 0;
  std::byte* halves = nullptr;
  std::byte* bytes = nullptr;
  Quantizer quantizer;
  bool writes_halves = true;
  bool writes_bytes = false;
  bool adds_skip = false;    // What `halves` held is added before the activation.
  bool passes_skip = false;  // What `halves` held starts the next layer's sums.

  // Returns what the next layer's sums start from. Unless `wanted`, it stores nothing, and that is anything.
  template <Activation kActivation>
  YAGURA_DEVICE Half2 write(int square, int channel, Half2 value, bool wanted = true) const {
    const Half2 old = adds_skip || passes_skip ? pair_at(halves, square, channel) : 0;
    value = activate<kActivation>(value, adds_skip ? old : 0);
    const std::uint16_t levels = quantize<kActivation>(value, quantizer);
    if (wanted && writes_halves) pair_at(halves, square, channel) = value;
    if (wanted && writes_bytes) *reinterpret_cast<std::uint16_t*>(bytes + board_offset(square, channel)) = levels;
    return adds_skip ? 0 : old;
  }
};

// What a layer's output is in its residual block.
enum class Role { kMiddle, kBeforeExcitation, kEnd };

// Where a layer of a tower that stays in shared memory writes. `second` is the operand of every INT8 layer, the middle
// of a block in an excited tower, and otherwise the trunk itself.
YAGURA_DEVICE Destination in_place(const TowerShape& shape, Role role, Quantizer output, std::byte* trunk,
                                   std::byte* second) {
  // With a single board, a block's first layer overwrites the skip connection. So it hands the old values on to the
  // second layer's sums, and the addition costs nothing.
  const bool single_board = !shape.int8() && !shape.excited;
  return {.channels = shape.channels,
          .halves = role == Role::kEnd || shape.int8() ? trunk : second,
          .bytes = second,
          .quantizer = output,
          .writes_halves = !shape.int8() || role == Role::kEnd,
          .writes_bytes = shape.int8(),
          .adds_skip = role == Role::kEnd && !single_board,
          .passes_skip = role == Role::kMiddle && single_board};
}

// The scale and bias of two neighbouring channels.
template <Arithmetic kArithmetic>
struct Affine {
  Float2 bias{};
  Float2 scale{1, 1};

  Affine() = default;
  YAGURA_DEVICE Affine(const ConvolutionWeights& weights, int channel)
      : bias(*reinterpret_cast<const Float2*>(weights.bias + channel)) {
    if (kArithmetic == Arithmetic::kInt8) scale = *reinterpret_cast<const Float2*>(weights.scale + channel);
  }

  // An fp16 sum may overflow on its way to any value, and a ReLU would hide -infinity. So that becomes NaN, which
  // reaches the outputs, where the host sees it.
  YAGURA_DEVICE Half2 operator()(Half2 sums) const {
    return fma_half2(sums, kHalfOnes, fma_half2(sums, 0, pack_half2(bias.x, bias.y)));
  }
  YAGURA_DEVICE Half2 operator()(Float2 sums) const {
    if (kArithmetic == Arithmetic::kHalfSums) return (*this)(pack_half2(sums.x, sums.y));
    return pack_half2(sums.x * scale.x + bias.x, sums.y * scale.y + bias.y);
  }
};

// Finishes a lane's share of kGroups groups of channels, a square at a time.
template <Arithmetic kArithmetic, Activation kActivation, int kGroups>
class Finisher {
 public:
  YAGURA_DEVICE Finisher(const ConvolutionWeights& weights, int first_group, const Destination& to)
      : to_(to),
        lane_(opaque(lane_index())),
        channel_(first_group * kGroupChannels + quad_channel(lane_)),
        biases_(weights.bias) {
    YAGURA_UNROLL
    for (int group = 0; group < kGroups; ++group) affines_[group] = {weights, channel_ + group * kGroupChannels};
  }

  // For square i of the lane's two in a tile. Returns what the next layer's sums start from.
  template <class Pair>
  YAGURA_DEVICE Half2 finish(int group, int tile, int i, Pair sums) const {
    const int slot = quad_slot(lane_, i);
    if (!slot_is_used(tile, slot)) return 0;
    const int square = square_of(tile, slot);
    const int channel = channel_ + group * kGroupChannels;
    Affine<kArithmetic> affine = affines_[group];
    if (kArithmetic == Arithmetic::kInt8 && kActivation == Activation::kSwish) {
      const int edge = tile < kEdgeTiles ? edge_class(square) : kInteriorClass;
      affine.bias = *reinterpret_cast<const Float2*>(biases_ + edge * to_.channels + channel);
    }
    return to_.write<kActivation>(square, channel, affine(sums));
  }

 private:
  Destination to_;
  int lane_;
  int channel_;
  const float* biases_;
  Affine<kArithmetic> affines_[kGroups];
};

// Finishes all of a warp's sums, and leaves them as the next layer starts.
template <Arithmetic kArithmetic, int kGroups>
YAGURA_DEVICE void finish_layer(Sums<kArithmetic, kGroups>& sums, const ConvolutionWeights& weights, int first_group,
                                Activation activation, const Destination& to) {
  with_activation(activation, [&](auto constant) {
    const Finisher<kArithmetic, decltype(constant)::value, kGroups> finisher(weights, first_group, to);
    YAGURA_UNROLL
    for (int tile = 0; tile < kTiles; ++tile) {
      YAGURA_UNROLL
      for (int group = 0; group < kGroups; ++group) {
        Fragment<kArithmetic>& fragment = sums.of[group][tile];
        const Half2 first = finisher.finish(group, tile, 0, fragment.pair(0));
        fragment.restart(first, finisher.finish(group, tile, 1, fragment.pair(1)));
      }
    }
  });
}

}  // namespace yagura::kernels
