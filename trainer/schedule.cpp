#include "trainer/schedule.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <utility>

#include "base/error.h"

namespace yagura::trainer {
namespace {

constexpr int kUsualBoards = 1024;
constexpr int kMostBoards = 16384;
constexpr std::int64_t kMostTests = 2000;

int choose_parts(int batch, int ranks) {
  const int fewest = (batch / ranks + kUsualBoards - 1) / kUsualBoards;
  for (int parts = std::max(fewest, 1); parts <= 2 * fewest; ++parts) {
    if (batch % (parts * ranks) == 0) return parts;
  }
  return std::max(fewest, 1);
}

std::int64_t whole(double number) { return static_cast<std::int64_t>(std::ceil(number - 1e-9)); }

}  // namespace

Method method_of(const Settings& settings, int parts) {
  return {.muon = settings.optimizer == "muon",
          .momentum = static_cast<float>(settings.momentum),
          .decay = static_cast<float>(settings.weight_decay),
          .clip = static_cast<float>(settings.clip),
          .squared_error = settings.value_loss == "squared-error",
          .average = settings.average > 0,
          .parts = parts};
}

double peak_rate_of(const Settings& settings) {
  return settings.lr > 0 ? settings.lr : settings.init.empty() ? 0.1 : 0.01;
}

Schedule::Schedule(const Settings& settings, std::uint64_t positions, int ranks)
    : parts(settings.accumulate > 0 ? settings.accumulate : choose_parts(settings.batch, ranks)),
      peak_rate(peak_rate_of(settings)) {
  const int shares = parts * ranks;
  if (settings.batch % shares != 0) {
    base::fail("--batch {} does not divide into {} part(s) on each of {} rank(s); choose a multiple of {}",
               settings.batch, parts, ranks, shares);
  }
  boards = static_cast<int>(std::clamp<std::uint64_t>(positions / shares, 1, settings.batch / shares));
  if (boards > kMostBoards)
    base::fail("at most {} positions fit in one part of a step; raise --accumulate", kMostBoards);
  batch = boards * shares;
  const double epoch_steps = std::cmp_less(positions, settings.batch) ? 1 : static_cast<double>(positions) / batch;
  steps = std::max<std::int64_t>(1, whole(settings.epochs * epoch_steps));
  averaged_steps =
      settings.average > 0 ? std::max<std::int64_t>(1, whole(settings.average * static_cast<double>(steps))) : 0;
  warmup_steps = settings.warmup * static_cast<double>(steps);

  const double epochs = std::clamp(settings.epochs, 1.0, 100.0);
  test_every = settings.test_every > 0 ? std::max(settings.test_every, steps / kMostTests + 1) : 0;
  tests = test_every > 0 ? std::ceil(static_cast<double>(steps) / static_cast<double>(test_every))
                         : std::min(static_cast<double>(steps), std::ceil(10 / epochs) * epochs);
}

ops::Rates Schedule::rates(std::int64_t step) const {
  // Taken at the middle of the step, so that neither the first nor the last is wasted on a rate of 0.
  const double time = static_cast<double>(step) + 0.5;
  const double cooled = (time - warmup_steps) / (static_cast<double>(steps) - warmup_steps);
  const double shape = time < warmup_steps ? time / warmup_steps : (1 + std::cos(std::numbers::pi * cooled)) / 2;
  const std::int64_t averaged = step + 1 - (steps - averaged_steps);
  return {.learning = static_cast<float>(peak_rate * shape),
          // A plain mean at first, so that a short run does not keep a trace of the initial statistics.
          .statistics = std::max(0.1F, 1 / static_cast<float>(step + 1)),
          .average = averaged > 0 ? 1 / static_cast<float>(averaged) : 0};
}

bool Schedule::tests_after(std::int64_t steps_done) const {
  if (steps_done == steps) return true;
  if (test_every > 0) return steps_done % test_every == 0;
  // The last test follows at least half the usual steps, since its train figures are their mean.
  const auto due = [this](double done) {
    return std::min(std::floor(done * tests / static_cast<double>(steps)), std::round(tests) - 1);
  };
  return due(steps_done) != due(steps_done - 1);
}

}  // namespace yagura::trainer
