#pragma once

// What every layer does with its sums: scale, bias, skip connection, activation, and the store in fp16 or INT8.

#include "kernels/convolution.cuh"

namespace yagura::kernels {

// An overflow must reach the outputs, where the host sees it. So ReLU keeps NaN, and turns -infinity into NaN.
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
YAGURA_DEVICE Half2& pair_at(std::byte* board, BoardShape shape, int square, int channel) {
  return *reinterpret_cast<Half2*>(board + square * shape.stride() + 2 * channel);
}

YAGURA_DEVICE std::uint32_t quantize(float value, Quantizer quantizer) {
  // Adding 2^23 rounds to a whole number in the low bits, at the full rate of the float units.
  constexpr float kRounder = 8388608;
  const float scaled = fmaf(value, quantizer.inverse_step, quantizer.zero_point);
  return float_bits(fminf(fmaxf(scaled, 0), 255) + kRounder) & 0xFF;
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

  // Returns what the next layer's sums start from.
  template <Activation kActivation>
  YAGURA_DEVICE Float2 write(int square, int channel, Float2 value) const {
    const BoardShape shape = BoardShape::halves(channels);
    const Float2 old = unpack_half2(adds_skip || passes_skip ? pair_at(halves, shape, square, channel) : 0);
    if (adds_skip) value = {value.x + old.x, value.y + old.y};
    value = {activate<kActivation>(value.x), activate<kActivation>(value.y)};
    if (writes_halves) pair_at(halves, shape, square, channel) = pack_half2(value.x, value.y);
    if (writes_bytes) {
      *reinterpret_cast<std::uint16_t*>(bytes + square * BoardShape::bytes(channels).stride() + channel) =
          static_cast<std::uint16_t>(quantize(value.x, quantizer) | quantize(value.y, quantizer) << 8);
    }
    return passes_skip ? old : Float2{};
  }
};

// Where a layer of a tower that stays in shared memory writes. `second` is the operand of every INT8 layer, the middle
// of a block in an excited tower, and otherwise the trunk itself.
YAGURA_DEVICE Destination in_place(const TowerShape& shape, const TowerLayer& layer, bool ends_block, std::byte* trunk,
                                   std::byte* second) {
  // With a single board, a block's first layer overwrites the skip connection. So it hands the old values on to the
  // second layer's sums, and the addition costs nothing.
  const bool single_board = !shape.int8() && !shape.excited;
  const bool to_trunk = ends_block && !(shape.excited && layer.excitation.hidden > 0);
  return {.channels = shape.channels,
          .halves = to_trunk ? trunk : second,
          .bytes = second,
          .quantizer = layer.output,
          .writes_halves = !shape.int8() || ends_block,
          .writes_bytes = shape.int8(),
          .adds_skip = to_trunk && !single_board,
          .passes_skip = single_board && !ends_block};
}

// Finishes two neighbouring channels, a square at a time.
template <Arithmetic kArithmetic, Activation kActivation>
class PairFinisher {
 public:
  YAGURA_DEVICE PairFinisher(const ConvolutionWeights& weights, int channel)
      : channel_(channel), biases_(weights.bias) {
    bias_ = *reinterpret_cast<const Float2*>(biases_ + channel_);
    if (kArithmetic == Arithmetic::kInt8) scale_ = *reinterpret_cast<const Float2*>(weights.scale + channel_);
  }

  // `row` is a square, counted on through boards that lie end to end. Returns what the next layer's sums start from.
  YAGURA_DEVICE Float2 finish(int row, Float2 sums, const Destination& to) const {
    Float2 bias = bias_;
    if (kArithmetic == Arithmetic::kInt8 && kActivation == Activation::kSwish) {
      bias = *reinterpret_cast<const Float2*>(biases_ + edge_class(row % kSquares) * to.channels + channel_);
    }
    return to.write<kActivation>(row, channel_, {sums.x * scale_.x + bias.x, sums.y * scale_.y + bias.y});
  }

 private:
  int channel_;
  const float* biases_;
  Float2 bias_{};
  Float2 scale_{1, 1};
};

// Finishes a lane's share of one group of channels, a tile at a time.
template <Arithmetic kArithmetic, Activation kActivation>
class GroupFinisher {
 public:
  YAGURA_DEVICE GroupFinisher(const ConvolutionWeights& weights, int group)
      : lane_(opaque(lane_index())), pair_(weights, group * kGroupChannels + quad_channel(lane_)) {}

  YAGURA_DEVICE Quad finish(int tile, const Quad& sums, const Destination& to) const {
    Quad next{};
    YAGURA_UNROLL
    for (int i = 0; i < 2; ++i) {
      const int slot = quad_slot(lane_, i);
      if (slot_is_used(tile, slot)) next.at[i] = pair_.finish(square_of(tile, slot), sums.at[i], to);
    }
    return next;
  }

 private:
  int lane_;
  PairFinisher<kArithmetic, kActivation> pair_;
};

// Finishes all of a warp's sums, and leaves them as the next layer starts.
template <Arithmetic kArithmetic, int kGroups>
YAGURA_DEVICE void finish_layer(Sums<kArithmetic, kGroups>& sums, const ConvolutionWeights& weights, int first_group,
                                Activation activation, const Destination& to) {
  with_activation(activation, [&](auto constant) {
    YAGURA_UNROLL
    for (int group = 0; group < kGroups; ++group) {
      const GroupFinisher<kArithmetic, decltype(constant)::value> finisher(weights, first_group + group);
      YAGURA_UNROLL
      for (int tile = 0; tile < kTiles; ++tile) {
        sums.of[group][tile].set(finisher.finish(tile, sums.of[group][tile].get(), to));
      }
    }
  });
}

}  // namespace yagura::kernels
