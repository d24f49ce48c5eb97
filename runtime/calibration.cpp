#include "runtime/calibration.h"

#include <cmath>
#include <mutex>
#include <queue>

#include "base/error.h"
#include "base/thread_pool.h"
#include "runtime/cpu/cpu_evaluator.h"

namespace yagura::runtime {
namespace {

using weights::kSquares;

// The probe is called from all threads.
void run_with(const cpu::Probe& probe, const weights::FoldedNetwork& network,
              std::span<const shogi::BoardView> positions, int threads, const OnProgress& on_progress = {}) {
  if (positions.empty()) base::fail("there are no positions to calibrate the network on");
  const auto model = cpu::make_model(network);
  base::ThreadPool pool(threads);
  std::vector<std::unique_ptr<cpu::Pass>> passes(pool.size());
  for (auto& pass : passes) pass = model->make_pass(probe);
  pool.for_each((positions.size() + cpu::kGroup - 1) / cpu::kGroup, [&](std::size_t group, int thread) {
    const auto rest = positions.subspan(group * cpu::kGroup);
    std::vector<cpu::Output> outputs(std::min<std::size_t>(cpu::kGroup, rest.size()));
    passes[thread]->run(rest.first(outputs.size()), outputs);
    for (const cpu::Output& output : outputs) {
      if (!std::isfinite(output.value_logit)) base::fail("the network gave an output that is not finite");
    }
    if (on_progress && thread == 0) on_progress(group * cpu::kGroup);
  });
}

// The largest values that a layer has seen, the least of them on top.
struct Tail {
  std::mutex mutex;
  std::priority_queue<float, std::vector<float>, std::greater<>> values;
};

struct Moments {
  double sum = 0;
  double squares = 0;
};

struct NormStatistics {
  std::mutex mutex;
  std::string name;
  std::vector<Moments> channels;
};

// The norm gives gain * (x - mean) + shift, so its output's moments tell those of x.
void restore_norm(weights::Network& network, const NormStatistics& norm, double count) {
  for (std::size_t channel = 0; channel < norm.channels.size(); ++channel) {
    float& scale = network[norm.name + ".weight"][channel];
    float& shift = network[norm.name + ".bias"][channel];
    float& mean = network[norm.name + ".running_mean"][channel];
    float& variance = network[norm.name + ".running_var"][channel];
    const double gain = scale / std::sqrt(variance + weights::kNormEpsilon);
    constexpr double kLeastGain = 1e-4;  // Below it the channel is as good as constant, and rounding would be measured.
    if (std::abs(gain) < kLeastGain) continue;
    const double centre = norm.channels[channel].sum / count;
    const double spread = std::max(0.0, norm.channels[channel].squares / count - centre * centre);
    mean += static_cast<float>((centre - shift) / gain);
    variance = static_cast<float>(spread / (gain * gain));
    scale = static_cast<float>(gain * std::sqrt(variance + weights::kNormEpsilon));
    shift = static_cast<float>(centre);
  }
}

}  // namespace

std::vector<weights::FoldedNetwork::Range> calibrate_int8(const weights::FoldedNetwork& network,
                                                          std::span<const shogi::BoardView> positions, int threads,
                                                          const OnProgress& on_progress) {
  constexpr std::size_t kValuesForEachClipped = 100'000;
  constexpr float kLeastHigh = 1e-3F;  // Gives a layer that never fires a range all the same.
  constexpr float kSwishMinimum = -0.2785F;
  const std::size_t kept = positions.size() * kSquares * network.channels() / kValuesForEachClipped + 1;
  std::vector<Tail> tails(2 * network.blocks.size());
  for (Tail& tail : tails) tail.values = decltype(tail.values)({}, std::vector<float>(kept, kLeastHigh));
  const auto watch = [&](int layer, const cpu::Boards& input, int boards) {
    Tail& tail = tails[layer];
    const std::lock_guard lock(tail.mutex);
    for (int board = 0; board < boards; ++board) {
      input.flatten(board, network.channels(), [&](int /*index*/, float x) {
        if (!(x > tail.values.top())) return;
        tail.values.pop();
        tail.values.push(x);
      });
    }
  };
  run_with({.tower_input = watch}, network, positions, threads, on_progress);

  std::vector<weights::FoldedNetwork::Range> ranges(tails.size());
  const float low = network.activation == weights::Activation::kSwish ? kSwishMinimum : 0;
  for (std::size_t layer = 0; layer < tails.size(); ++layer) ranges[layer] = {low, tails[layer].values.top()};
  return ranges;
}

Agreement simulate_int8(const weights::FoldedNetwork& network, std::span<const Sample> samples, int threads,
                        const OnProgress& on_progress) {
  const auto exact = cpu::open_cpu_evaluator(cpu::make_model(network), "fp32", threads);
  const auto rounded =
      cpu::open_cpu_evaluator(cpu::make_model(network, cpu::Arithmetic::kSimulatedInt8), "INT8", threads);
  return compare(*exact, *rounded, samples, on_progress);
}

void restore_statistics(weights::Network& network, std::span<const shogi::BoardView> positions, int threads) {
  const weights::FoldedNetwork folded = weights::fold(network);
  std::vector<NormStatistics> norms(2 * folded.blocks.size() + 2);
  auto next = norms.begin();
  for (const weights::TensorSpec& spec : weights::tensor_specs(network.architecture)) {
    if (spec.role != weights::Role::kNormScale) continue;
    next->name = spec.name.substr(0, spec.name.rfind('.'));
    next++->channels.resize(spec.shape[0]);
  }
  const auto watch = [&](int layer, const cpu::Boards& output, int boards) {
    NormStatistics& norm = norms[layer];
    const std::lock_guard lock(norm.mutex);
    for (int board = 0; board < boards; ++board) {
      output.flatten(board, static_cast<int>(norm.channels.size()), [&](int index, double x) {
        norm.channels[index / kSquares].sum += x;
        norm.channels[index / kSquares].squares += x * x;
      });
    }
  };
  run_with({.norm_output = watch}, folded, positions, threads);
  for (const NormStatistics& norm : norms)
    restore_norm(network, norm, static_cast<double>(positions.size() * kSquares));
  network.norms_folded = false;
}

}  // namespace yagura::runtime
