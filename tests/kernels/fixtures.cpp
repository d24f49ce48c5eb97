#include "tests/kernels/fixtures.h"

#include <algorithm>

#include "runtime/reference.h"
#include "tests/shogi/random_play.h"
#include "weights/network.h"

namespace yagura::tests {

std::vector<runtime::Sample> random_samples(int count, unsigned seed) {
  std::vector<runtime::Sample> samples;
  for (unsigned i = 0; std::ssize(samples) < count; ++i) {
    const shogi::Game game = random_game(100 * seed + i, 90 + i);
    if (!game.outcome().is_over()) samples.push_back(runtime::sample_of(game.position()));
  }
  return samples;
}

weights::FoldedNetwork calibrated_network(std::string_view name, const std::vector<runtime::Sample>& samples) {
  weights::FoldedNetwork network = weights::fold(weights::random_network(weights::parse_architecture(name), 7));
  std::vector<weights::FoldedNetwork::Range> ranges(2 * network.blocks.size() + 1);
  for (const runtime::Sample& sample : samples) {
    runtime::reference_forward(network, sample.position, [&](int layer, std::span<const double> output) {
      const auto [low, high] = std::ranges::minmax(output);
      ranges[layer] = {std::min(ranges[layer].low, static_cast<float>(low)),
                       std::max(ranges[layer].high, static_cast<float>(high))};
    });
  }
  network.int8_ranges.assign(ranges.begin(), ranges.end() - 1);
  return network;
}

}  // namespace yagura::tests
