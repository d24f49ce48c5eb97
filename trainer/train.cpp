#include "trainer/train.h"

#include <algorithm>
#include <array>
#include <chrono>
#include <utility>

#include "base/error.h"
#include "base/format.h"
#include "base/progress.h"
#include "trainer/cross_check.h"
#include "trainer/loader.h"
#include "trainer/run_folder.h"
#include "trainer/schedule.h"
#include "trainer/shuffle.h"
#include "trainer/start.h"

namespace yagura::trainer {
namespace {

using Clock = std::chrono::steady_clock;

// Reading a GPU's scores makes it idle for a moment.
constexpr int kGpuStepsUnwatched = 32;
constexpr int kMostBadSteps = 50;
constexpr int kMostDamageNamed = 10;
constexpr double kAbsurdLoss = 100;  // Guessing scores 7.7.
constexpr std::uint64_t kRefreshPositions = 50000;
constexpr std::uint64_t kFewestTestPositions = 4096;

double seconds_since(Clock::time_point start) { return std::chrono::duration<double>(Clock::now() - start).count(); }

class Run {
 public:
  Run(Start& start, const Session& session, Ranks& ranks)
      : session_(session),
        ranks_(ranks),
        folder_(session.folder),
        resumed_(start.resumed),
        state_(std::move(start.checkpoint.run)),
        architecture_(weights::parse_architecture(state_.settings.net)),
        data_(start.data),
        test_(start.test),
        schedule_(state_.settings, data_.size(), ranks.count()),
        method_(method_of(state_.settings, schedule_.parts)),
        learner_(open_device(session.device, session.kernel, session.threads, ranks),
                 {architecture_, start.checkpoint.learner.weights}, method_, schedule_.boards),
        progress_("training", schedule_.steps * schedule_.batch, "positions"),
        watched_step_(state_.step) {
    learner_.restore(std::exchange(start.checkpoint.learner, {}));
  }

  Outcome go() {
    if (state_.step >= schedule_.steps) {
      say("this run has already finished");
      if (leads() && !exists(folder_.model())) folder_.save(state_, learner_.state(), true);
      return outcome();
    }
    introduce();
    if (learner_.device().is_gpu()) check_against_cpu(learner_, architecture_, method_, batch_at(0, 16));
    // No rank writes before all have looked at the folder.
    any_rank(false);
    if (leads()) folder_.lock(resumed_);
    if (state_.step == 0) save();
    Loader loader = load_steps(state_.step, schedule_.steps - state_.step);
    while (state_.step < schedule_.steps) {
      step(loader, schedule_.rates(state_.step));
      if (!after_step()) break;
    }
    if (const auto warning = overfitting_warning(state_.history)) say(*warning);
    return outcome();
  }

 private:
  bool leads() const { return ranks_.index() == 0; }
  bool finished() const { return state_.step >= schedule_.steps; }
  Outcome outcome() const { return {finished(), finished() ? folder_.model() : folder_.latest(), state_.history}; }

  void say(std::string_view line) {
    if (leads() && !session_.quiet) progress_.log(line);
  }

  void introduce() {
    for (const Dataset* set : {&data_, &test_}) {
      for (const std::string& note : set->notes()) say(note);
    }
    say(base::format("{} on {}{}: {} positions, {} steps of {}{}", state_.settings.net, learner_.device().description(),
                     ranks_.count() > 1 ? base::format(" x {} ranks", ranks_.count()) : "", data_.size(),
                     schedule_.steps, schedule_.batch,
                     state_.step > 0 ? base::format(", resumed at step {}", state_.step) : ""));
    if (test_.size() == 0) say("there are no test positions, so overfitting will not show");
  }

  bool any_rank(bool wish) {
    std::array votes = {wish ? 1.0 : 0.0};
    ranks_.sum(votes);
    return votes[0] > 0;
  }

  Scores take_scores() {
    Scores scores = learner_.take_scores();
    ranks_.sum(scores.sums);
    return scores;
  }

  Batch batch_at(std::uint64_t first, int count) const {
    return shuffled_batch(data_, state_.settings.seed, state_.settings.mirror, first, count);
  }

  // The ranks share each part of a step, so a step has the same parts however many of them there are.
  Loader load_steps(std::uint64_t first_step, std::uint64_t steps) const {
    const auto make = [this, first_step, count = ranks_.count(), index = ranks_.index()](std::uint64_t part) {
      return batch_at(first_step * schedule_.batch + (part * count + index) * schedule_.boards, schedule_.boards);
    };
    return {make, steps * schedule_.parts};
  }

  // Any rank may meet a damaged record.
  Batch next(Loader& loader) {
    Batch batch = loader.next();
    for (const std::string& damage : batch.damage) {
      if (session_.quiet || ++damaged_ > kMostDamageNamed) break;
      progress_.log("left out of this run: " + damage);
      if (damaged_ == kMostDamageNamed) progress_.log("any more damaged records are left out unnamed");
    }
    return batch;
  }

  void step(Loader& loader, const ops::Rates& rates) {
    for (int part = 0; part < schedule_.parts; ++part) learner_.learn(next(loader));
    learner_.update(rates);
  }

  // Returns whether to go on.
  bool after_step() {
    const bool tests = schedule_.tests_after(++state_.step);
    if (!tests && learner_.device().is_gpu() && state_.step % kGpuStepsUnwatched != 0) return true;
    watch();
    if (tests) report();
    if (bad_steps_ > 0) return true;  // These weights must not replace the checkpoint.
    const bool stops = any_rank(session_.stop && session_.stop());
    if (any_rank(seconds_since(saved_) >= 60 * session_.checkpoint_minutes) || stops || finished()) save();
    return !stops;
  }

  void watch() {
    const Scores scores = take_scores();
    for (int i = 0; i < Scores::kAll; ++i) state_.scores.sums[i] += scores.sums[i];
    const Measures recent = measures_of(scores, true);
    const double loss = recent.policy_loss.value_or(0) + recent.result_loss.value_or(0);
    const ops::Verdict verdict = learner_.verdict();
    const std::int64_t steps = state_.step - std::exchange(watched_step_, state_.step);
    const bool healthy = verdict.finite != 0 && loss < kAbsurdLoss;
    // A lone overflow in the very last step is no reason to throw the run away.
    const bool forgiven =
        finished() && bad_steps_ == 0 && loss < kAbsurdLoss && verdict.skipped_steps < state_.step / 2;
    bad_steps_ = healthy || forgiven ? 0 : bad_steps_ + steps;
    if (bad_steps_ >= kMostBadSteps || (bad_steps_ > 0 && finished())) diverge();
    if (!leads() || session_.quiet) return;
    progress_.update(state_.step * schedule_.batch, base::format("loss {:.3f}", mean_loss(state_.scores)));
  }

  [[noreturn]] void diverge() {
    const std::string good = exists(folder_.latest()) ? base::format("; --init {} goes on from the last good network",
                                                                     folder_.latest().string())
                                                      : "";
    base::fail(
        "training diverged by step {} ({} steps were not finite). Start a run in another folder with a lower --lr{}",
        state_.step, learner_.verdict().skipped_steps, good);
  }

  // The averaged weights have never run, so their norms' statistics must be measured afresh.
  void adopt_average() {
    LearnerState state = learner_.state();
    for (const auto& [name, tensor] : state.averages) state.weights[name] = tensor;
    learner_.restore(state);
    const std::uint64_t steps = std::min(data_.size(), kRefreshPositions) / schedule_.batch + 1;
    Loader loader = load_steps(state_.step, steps);
    for (std::uint64_t i = 1; i <= steps; ++i) step(loader, {.learning = 0, .statistics = 1 / static_cast<float>(i)});
    take_scores();
  }

  // Tests on the way take an even sample, to keep their cost to a few percent. The last takes everything.
  Scores test() {
    const auto between = static_cast<std::uint64_t>(schedule_.steps * schedule_.batch / schedule_.tests);
    const std::uint64_t all = test_.size();
    const std::uint64_t size = finished() ? all : std::min(all, std::max(kFewestTestPositions, between / 8));
    const std::uint64_t first = size * ranks_.index() / ranks_.count();
    const std::uint64_t end = size * (ranks_.index() + 1) / ranks_.count();
    const std::uint64_t boards = schedule_.boards;
    const std::uint64_t batches = (end - first + boards - 1) / boards;
    const auto make = [=, this](std::uint64_t number) {
      Batch batch;
      for (std::uint64_t i = first + number * boards; i < std::min(end, first + (number + 1) * boards); ++i) {
        test_.try_append(size == all ? i : permute(0, all, i), false, batch);
      }
      return batch;
    };
    Loader loader(make, batches);
    for (std::uint64_t i = 0; i < batches; ++i) learner_.test(next(loader));
    return take_scores();
  }

  void report() {
    const ops::Verdict verdict = learner_.verdict();
    if (finished() && schedule_.averaged_steps > 0) adopt_average();
    const bool value_head = architecture_.family == weights::Family::kResNet;
    const Measures tested = measures_of(test(), value_head);
    state_.seconds += seconds_since(std::exchange(counted_, Clock::now()));
    state_.history.push_back(
        {.step = state_.step,
         .epoch = static_cast<double>(state_.step * schedule_.batch) / static_cast<double>(data_.size()),
         .seconds = state_.seconds,
         .learning_rate = schedule_.rates(state_.step - 1).learning,
         .gradient_norm = verdict.gradient_norm,
         .skipped_steps = verdict.skipped_steps,
         .train = measures_of(std::exchange(state_.scores, {}), value_head),
         .test = tested});
    if (!leads()) return;
    progress_.clear();
    if (session_.on_metrics) session_.on_metrics(state_.history.back());
    folder_.write_reports(state_, schedule_.steps);
  }

  void save() {
    state_.seconds += seconds_since(std::exchange(counted_, Clock::now()));
    if (leads()) {
      folder_.save(state_, learner_.state(), finished());
      folder_.write_reports(state_, schedule_.steps);
    }
    saved_ = Clock::now();
  }

  const Session& session_;
  Ranks& ranks_;
  RunFolder folder_;
  bool resumed_;
  RunState state_;
  weights::Architecture architecture_;
  const Dataset& data_;
  const Dataset& test_;
  Schedule schedule_;
  Method method_;
  Learner learner_;
  base::Progress progress_;
  std::int64_t watched_step_;
  std::int64_t bad_steps_ = 0;  // In a row.
  std::int64_t damaged_ = 0;
  Clock::time_point counted_ = Clock::now();
  Clock::time_point saved_ = counted_;
};

}  // namespace

Outcome train(const Settings& settings, const Session& session, Ranks& ranks) {
  std::optional<Checkpoint> saved = RunFolder(session.folder).open(session.resume);
  if (session.resume && !saved && settings.data.empty())
    base::fail("{} holds no run to resume", session.folder.string());
  Start start = find_start(settings, std::move(saved), session.was_typed);
  return Run(start, session, ranks).go();
}

}  // namespace yagura::trainer
