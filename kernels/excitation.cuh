#pragma once

#include "kernels/epilogue.cuh"

namespace yagura::kernels {

// Squeeze-and-excitation's own shared memory.
struct alignas(kBankBytes) ExcitationScratch {
  float channels[kMostChannels];  // The means, then the gates.
  float hidden[kMostChannels];
};

// Scales the fp16 board `unscaled` by its gates and writes it to `to`. Run by the x extent of a block, which `sync`
// holds together.
template <Activation kActivation, class Sync>
YAGURA_DEVICE void excite(const ExcitationWeights& weights, std::byte* unscaled, ExcitationScratch& scratch,
                          const Destination& to, Sync sync) {
  const int channels = to.channels;

  const int thread = static_cast<int>(threadIdx.x);
  const int threads = static_cast<int>(blockDim.x);

  for (int channel = 2 * thread; channel < channels; channel += 2 * threads) {
    Float2 sum{};
    for (int square = 0; square < kSquares; ++square) {
      const Float2 value = unpack_half2(pair_at(unscaled, square, channel));
      sum = {sum.x + value.x, sum.y + value.y};
    }
    scratch.channels[channel] = sum.x / kSquares;
    scratch.channels[channel + 1] = sum.y / kSquares;
  }
  sync();

  for (int unit = warp_index(); unit < weights.hidden; unit += warp_count()) {
    float sum = 0;
    for (int channel = lane_index(); channel < channels; channel += kWarpSize) {
      sum += weights.reduce[unit * channels + channel] * scratch.channels[channel];
    }
    sum = warp_sum(sum);
    if (lane_index() == 0) scratch.hidden[unit] = activate<kActivation>(sum + weights.reduce_bias[unit]);
  }
  sync();

  for (int channel = thread; channel < channels; channel += threads) {
    float sum = weights.expand_bias[channel];
    for (int unit = 0; unit < weights.hidden; ++unit)
      sum += weights.expand[unit * channels + channel] * scratch.hidden[unit];
    scratch.channels[channel] = sigmoid(sum);
  }
  sync();

  for (int square = warp_index(); square < kSquares; square += warp_count()) {
    for (int channel = 2 * lane_index(); channel < channels; channel += 2 * kWarpSize) {
      const Float2 value = unpack_half2(pair_at(unscaled, square, channel));
      to.write<kActivation>(square, channel,
                            pack_half2(value.x * scratch.channels[channel], value.y * scratch.channels[channel + 1]));
    }
  }
}

}  // namespace yagura::kernels
