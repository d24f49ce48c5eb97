#include "trainer/cuda/yardstick.h"

#include <immintrin.h>

#include <cmath>
#include <random>
#include <vector>

#include "trainer/cuda/convolutions.h"

namespace yagura::trainer::cuda {
namespace {

using Halves = kernels::DeviceArray<std::uint16_t>;

// Zeros would draw less power, and so run faster, than real data.
Halves random_halves(std::size_t count, float largest) {
  std::minstd_rand random(count);
  std::uniform_real_distribution<float> uniform(-largest, largest);
  std::vector<std::uint16_t> values(count);
  for (std::uint16_t& value : values) value = _mm_extract_epi16(_mm_cvtps_ph(_mm_set_ss(uniform(random)), 0), 0);
  return Halves(values);
}

}  // namespace

double time_cudnn_tower(const TowerTrial& trial, const Finder& find) {
  kernels::use_device(trial.card);
  kernels::Stream stream;
  Convolutions convolutions(stream, find);
  const int channels = trial.channels;
  const std::size_t board_values = std::size_t{81} * trial.batch * channels;
  const std::size_t layer_values = std::size_t{9} * channels * channels;
  const Halves input = random_halves(board_values, 1);
  const Halves weights = random_halves(layer_values * 2 * trial.blocks, 1 / std::sqrt(9.0F * channels));
  const Halves bias = random_halves(channels, 0.1F);
  const Halves middle(board_values);
  const std::array trunks{Halves(board_values), Halves(board_values)};

  const auto run_layer = [&](int layer, void* from, void* skip, void* to) {
    void* own = weights.data() + layer * layer_values;
    convolutions.run({Convolution::kOutput, from, own, to, trial.batch, channels, channels}, {bias.data(), skip});
  };
  const auto run_tower = [&] {
    for (int block = 0; block < trial.blocks; ++block) {
      void* from = block == 0 ? input.data() : trunks[(block + 1) % 2].data();
      run_layer(2 * block, from, nullptr, middle.data());
      run_layer(2 * block + 1, middle.data(), from, trunks[block % 2].data());
    }
  };
  return milliseconds_in_graph(stream, run_tower, trial.seconds);
}

}  // namespace yagura::trainer::cuda
