#include "runtime/speed.h"

#include <algorithm>
#include <chrono>

#include "runtime/check_samples.h"

namespace yagura::runtime {
namespace {

using Clock = std::chrono::steady_clock;

double seconds_since(Clock::time_point start) { return std::chrono::duration<double>(Clock::now() - start).count(); }

}  // namespace

Speed measure_speed(Evaluator& evaluator, int batch_size, double seconds) {
  const std::vector<Sample> samples = check_samples();
  std::size_t submitted = 0;
  const auto submit = [&](Batch& batch) {
    batch.clear();
    while (batch.size() < batch_size) {
      const Sample& sample = samples[submitted++ % samples.size()];
      batch.add(sample.position, sample.labels);
    }
    batch.submit(1);
  };
  std::vector<std::unique_ptr<Batch>> batches(2 * static_cast<std::size_t>(evaluator.appetite().threads));
  for (auto& batch : batches) {
    batch = evaluator.make_batch(batch_size, Evaluator::kMostLegalMoves);
    submit(*batch);  // Records its graph, and warms the caches.
    batch->wait();
  }

  std::vector<double> latencies;
  for (const auto start = Clock::now(); latencies.size() < 3 || seconds_since(start) < seconds / 2;) {
    const auto before = Clock::now();
    submit(*batches[0]);
    batches[0]->wait();
    latencies.push_back(seconds_since(before));
  }
  std::ranges::sort(latencies);

  submitted = 0;
  const auto start = Clock::now();
  for (const auto& batch : batches) submit(*batch);
  for (std::size_t i = 0; seconds_since(start) < seconds / 2; i = (i + 1) % batches.size()) {
    batches[i]->wait();
    submit(*batches[i]);
  }
  for (const auto& batch : batches) batch->wait();
  return {1e3 * latencies[latencies.size() / 2], static_cast<double>(submitted) / seconds_since(start)};
}

double operations(const weights::FoldedNetwork& network) {
  std::size_t each_square =
      network.stem_board.weights.size() + network.policy.weights.size() + network.value_planes.weights.size();
  for (const weights::Block& block : network.blocks)
    each_square += block.first.weights.size() + block.second.weights.size();
  return 2 * static_cast<double>(81 * each_square + network.value_hidden.weights.size());
}

}  // namespace yagura::runtime
