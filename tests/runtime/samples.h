#pragma once

#include <memory>
#include <vector>

#include "runtime/gate.h"
#include "runtime/open.h"
#include "tests/shogi/random_play.h"
#include "weights/network.h"

namespace yagura::tests {

inline weights::Network network_named(std::string_view name, std::uint64_t seed = 1) {
  return weights::random_network(weights::parse_architecture(name), seed);
}

inline std::unique_ptr<runtime::Evaluator> on_cpu(const weights::Network& network, int threads = 2) {
  return runtime::open_evaluator(network, {.device = "cpu", .threads = threads});
}

// Positions of random games, far enough in to have hands and promoted pieces.
inline std::vector<runtime::Sample> random_samples(unsigned count) {
  std::vector<runtime::Sample> samples;
  for (unsigned seed = 0; samples.size() < count; ++seed) {
    runtime::Sample sample = runtime::sample_of(random_game(seed, 30 + seed * 7 % 150).position());
    if (!sample.labels.empty()) samples.push_back(std::move(sample));
  }
  return samples;
}

inline std::unique_ptr<runtime::Batch> evaluate(runtime::Evaluator& evaluator, std::span<const runtime::Sample> samples,
                                                float temperature = 1) {
  auto batch = evaluator.make_batch(static_cast<int>(samples.size()), runtime::Evaluator::kMostLegalMoves);
  for (const runtime::Sample& sample : samples) batch->add(sample.position, sample.labels);
  batch->submit(temperature);
  batch->wait();
  return batch;
}

}  // namespace yagura::tests
