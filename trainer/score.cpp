#include "trainer/score.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "base/error.h"
#include "base/progress.h"
#include "shogi/labels.h"
#include "shogi/piece_planes.h"
#include "trainer/loader.h"

namespace yagura::trainer {
namespace {

using Sums = ops::Scores<double>;

double surprise(double probability) { return -std::log(std::max(probability, 1e-30)); }

void add_policy(Sums& sums, const Batch& batch, ops::Target target, std::span<const float> priors) {
  if (target.count == 0) return;
  ++sums.sums[Sums::kMoves];
  for (const auto [label, share] : std::span(batch.candidates).subspan(target.first, target.count)) {
    sums.sums[Sums::kPolicyLoss] += share * surprise(priors[label]);
  }
  if (std::ranges::max_element(priors) - priors.begin() == target.played) ++sums.sums[Sums::kRightMoves];
}

void add_value(Sums& sums, double result, float value) {
  constexpr double kSurest = 1e-7;  // A float's win rate rounds to 1 beyond this.
  const double rate = std::clamp<double>(value, kSurest, 1 - kSurest);
  ++sums.sums[Sums::kPositions];
  sums.sums[Sums::kValueLoss] += result * surprise(rate) + (1 - result) * surprise(1 - rate);
  sums.sums[Sums::kResultLoss] = sums.sums[Sums::kValueLoss];
  if (result == 0.5) return;
  ++sums.sums[Sums::kDecisive];
  if ((value >= 0.5F) == (result > 0.5)) ++sums.sums[Sums::kRightWinners];
}

// Positions on their way through the network, with their targets.
struct Flight {
  std::unique_ptr<runtime::Batch> outputs;
  Batch batch;

  void submit(Batch next, std::span<const std::uint16_t> labels) {
    batch = std::move(next);
    outputs->clear();
    for (const shogi::BoardView& view : batch.views) outputs->add(view, labels);
    outputs->submit(1);
  }

  void collect(Sums& sums) const {
    outputs->wait();
    for (int i = 0; i < outputs->size(); ++i) {
      add_policy(sums, batch, batch.targets[i], outputs->priors(i));
      add_value(sums, batch.targets[i].result, outputs->value(i));
    }
  }
};

}  // namespace

Score score(runtime::Evaluator& evaluator, const std::vector<base::Path>& files, bool show_progress) {
  const bool plain = evaluator.policy_only();
  const Dataset data(files, {.eval_mix = 0}, plain ? weights::Family::kPolicy13 : weights::Family::kResNet);
  if (data.size() == 0) base::fail("there are no positions in {}", files.at(0).string());
  std::vector<std::uint16_t> labels(plain ? shogi::kPieceLabels : shogi::kLabels);
  std::iota(labels.begin(), labels.end(), plain ? shogi::kLabels : 0);

  constexpr int kLeastBatch = 192;
  const int size = std::max(kLeastBatch, evaluator.appetite().batch_size);
  const std::uint64_t batches = (data.size() + size - 1) / size;
  const auto make = [&](std::uint64_t number) {
    Batch batch;
    for (std::uint64_t i = number * size; i < std::min((number + 1) * size, data.size()); ++i)
      data.append(i, false, batch);
    return batch;
  };
  Loader loader(make, batches);
  base::Progress progress("test", data.size(), "positions");
  std::array flights = {Flight{evaluator.make_batch(size, shogi::kLabels)},
                        Flight{evaluator.make_batch(size, shogi::kLabels)}};
  Sums sums{};
  for (std::uint64_t i = 0; i <= batches; ++i) {
    if (show_progress) progress.update(sums.sums[Sums::kPositions]);
    if (i < batches) flights[i % 2].submit(loader.next(), labels);
    if (i > 0) flights[(i - 1) % 2].collect(sums);
  }
  return {measures_of(sums, !plain), data.size()};
}

}  // namespace yagura::trainer
