#include "runtime/cuda/packing.h"

#include <immintrin.h>

#include <algorithm>

#include "weights/int8.h"

namespace yagura::runtime {
namespace {

using namespace kernels;

float padded_weight(const weights::Layer& layer, int output, int input, int tap) {
  return output < layer.outputs && input < layer.inputs ? layer.weight(output, input, tap) : 0;
}

Half2 to_halves(float first, float second) {
  return static_cast<Half2>(
      _mm_cvtsi128_si32(_mm_cvtps_ph(_mm_setr_ps(first, second, 0, 0), _MM_FROUND_TO_NEAREST_INT)));
}

constexpr float kLevelZero = 1024;  // See Quantizer.

// Where four bytes of an output's weights go, in words. See kernels/layout.h.
struct Placer {
  WeightOrder order;
  int taps;
  int steps;
  int outputs;

  int padded_outputs() const { return order == WeightOrder::kHopper ? round_up(outputs, kSliceChannels) : outputs; }

  int operator()(int output, int byte, int tap) const {
    const int row = row_of_channel(output % kGroupChannels);
    const int word = byte / 4;
    if (order == WeightOrder::kAmpere) {
      const int piece = (byte / kStepBytes * taps + tap) * (outputs / kGroupChannels) + output / kGroupChannels;
      return 4 * (piece * kGroupFragments + word / 8 % 2 * kWarpSize + row % 8 * 4 + word % 4) + word / 4 % 2 * 2 +
             row / 8;
    }
    const int step = output / kSliceChannels * steps + byte / kStepBytes;
    const int product = ((step * 3 + tap / 3) * 2 + word / 8 % 2) * 3 + tap % 3;
    const int eight = output % kSliceChannels / kGroupChannels * 2 + row / 8;
    return 4 * (product * 2 * kSliceChannels + eight * 16 + word / 4 % 2 * 8 + row % 8) + word % 4;
  }
};

// `word_of(output, byte, tap)` gives the four bytes of an output's weights that start at that byte of the input row.
template <class WordOf>
std::vector<Bytes16> fragments_of(const Placer& place, WordOf word_of) {
  std::vector<Bytes16> fragments(static_cast<std::size_t>(place.taps) * place.steps * place.padded_outputs() *
                                 kStepBytes / 16);
  for (int output = 0; output < place.outputs; ++output) {
    for (int byte = 0; byte < place.steps * kStepBytes; byte += 4) {
      for (int tap = 0; tap < place.taps; ++tap) {
        const int at = place(output, byte, tap);
        fragments[at / 4].word[at % 4] = word_of(output, byte, tap);
      }
    }
  }
  return fragments;
}

}  // namespace

PackedLayer pack_halves(const weights::Layer& layer, int outputs, int inputs, WeightOrder order) {
  const auto word_of = [&](int output, int byte, int tap) {
    return to_halves(padded_weight(layer, output, byte / 2, tap), padded_weight(layer, output, byte / 2 + 1, tap));
  };
  PackedLayer packed{
      fragments_of({order, layer.taps, BoardShape::halves(inputs).steps, outputs}, word_of), layer.bias, {}};
  packed.bias.resize(outputs);
  return packed;
}

PackedLayer pack_bytes(const weights::Layer& layer, int channels, Quantizer input, WeightOrder order) {
  const weights::Int8Weights rounded = weights::to_int8(layer);
  std::vector<int> tap_sums(static_cast<std::size_t>(channels) * kTaps);
  const auto word_of = [&](int output, int byte, int tap) {
    std::uint32_t word = 0;
    for (int i = 0; i < 4 && output < layer.outputs && byte + i < layer.inputs; ++i) {
      const std::int8_t level = rounded.values[(output * layer.inputs + byte + i) * kTaps + tap];
      tap_sums[output * kTaps + tap] += level;
      word |= static_cast<std::uint32_t>(level & 0xFF) << (8 * i);
    }
    return word;
  };
  PackedLayer packed{fragments_of({order, kTaps, BoardShape::bytes(channels).steps, channels}, word_of), {}, {}};

  const Levels levels = levels_of(input);
  for (const float step : rounded.steps) packed.scale.push_back(step * levels.step);
  packed.scale.resize(channels);
  packed.bias.resize(static_cast<std::size_t>(kEdgeClasses) * channels);
  for (int square = 0; square < kSquares; ++square) {
    for (int output = 0; output < layer.outputs; ++output) {
      int sum = 0;
      for (int tap = 0; tap < kTaps; ++tap) sum += tap_leaves_board(square, tap) ? 0 : tap_sums[output * kTaps + tap];
      packed.bias[edge_class(square) * channels + output] =
          layer.bias[output] - levels.zero_point * static_cast<float>(sum) * packed.scale[output];
    }
  }
  return packed;
}

float first_of(Half2 pair) { return _mm_cvtss_f32(_mm_cvtph_ps(_mm_cvtsi32_si128(static_cast<int>(pair)))); }

Quantizer quantizer_for(weights::FoldedNetwork::Range range) {
  const weights::ActivationScale scale(range);
  const float inverse_step = std::clamp(1 / scale.step, 0x1p-14F, 0x1p15F);  // A normal fp16 number.
  const float offset = kLevelZero + static_cast<float>(scale.zero);
  return {to_halves(inverse_step, inverse_step), to_halves(offset, offset)};
}

Levels levels_of(Quantizer quantizer) {
  return {1 / first_of(quantizer.inverse_step), first_of(quantizer.offset) - kLevelZero};
}

}  // namespace yagura::runtime
