#include "runtime/gate.h"

#include <algorithm>
#include <cmath>
#include <ranges>

#include "base/error.h"
#include "shogi/labels.h"
#include "shogi/movegen.h"

namespace yagura::runtime {
namespace {

constexpr int kBatchSize = 256;

double divergence(std::span<const float> truth, std::span<const float> estimate) {
  constexpr double kSmallest = 1e-30;
  double sum = 0;
  for (std::size_t i = 0; i < truth.size(); ++i) {
    if (truth[i] > kSmallest) sum += truth[i] * std::log(truth[i] / std::max<double>(estimate[i], kSmallest));
  }
  return sum;
}

std::ptrdiff_t best(std::span<const float> priors) { return std::ranges::max_element(priors) - priors.begin(); }

}  // namespace

Sample sample_of(const shogi::Position& position) {
  Sample sample{shogi::view_of(position), {}};
  for (const shogi::Move move : shogi::legal_moves(position)) {
    sample.labels.push_back(static_cast<std::uint16_t>(shogi::label_of(move, position.side_to_move())));
  }
  return sample;
}

Agreement compare(Evaluator& reference, Evaluator& candidate, std::span<const Sample> samples,
                  const OnProgress& on_progress) {
  if (samples.empty()) base::fail("there are no positions to compare the networks on");
  const auto truth = reference.make_batch(kBatchSize, Evaluator::kMostLegalMoves);
  const auto estimate = candidate.make_batch(kBatchSize, Evaluator::kMostLegalMoves);
  const double share = 1 / static_cast<double>(samples.size());
  Agreement result;
  std::size_t done = 0;
  for (const auto chunk : std::views::chunk(samples, kBatchSize)) {
    for (Batch* batch : {truth.get(), estimate.get()}) {
      batch->clear();
      for (const Sample& sample : chunk) batch->add(sample.position, sample.labels);
      batch->submit(1);
      batch->wait();
    }
    for (int i = 0; i < truth->size(); ++i) {
      result.policy_kl += share * divergence(truth->priors(i), estimate->priors(i));
      result.value_error += share * std::abs(truth->value(i) - estimate->value(i));
      if (best(truth->priors(i)) == best(estimate->priors(i))) ++result.same_best_move;
    }
    done += chunk.size();
    if (on_progress) on_progress(done);
  }
  result.same_best_move /= static_cast<double>(std::max<std::size_t>(samples.size(), 1));
  return result;
}

}  // namespace yagura::runtime
