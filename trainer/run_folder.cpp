#include "trainer/run_folder.h"

#include "base/error.h"
#include "base/format.h"
#include "trainer/chart.h"

namespace yagura::trainer {
namespace {

Chart chart_of(const RunState& run, std::string title, std::optional<double> Measures::* measure, double factor = 1) {
  Chart chart{std::move(title), "epoch", {{"train"}, {"test"}}};
  for (const Metrics& line : run.history) {
    if (const auto& value = line.train.*measure) chart.curves[0].points.push_back({line.epoch, *value * factor});
    if (const auto& value = line.test.*measure) chart.curves[1].points.push_back({line.epoch, *value * factor});
  }
  return chart;
}

Page page_of(const RunState& run, std::int64_t steps) {
  Page page{.title = base::format("Training {}", run.settings.net),
            .summary = base::format("Step {} of {}, after {:.1f} minutes.", run.step, steps, run.seconds / 60),
            .charts = {chart_of(run, "Policy loss", &Measures::policy_loss),
                       chart_of(run, "Move accuracy, %", &Measures::policy_accuracy, 100),
                       chart_of(run, "Value loss", &Measures::value_loss),
                       chart_of(run, "Value accuracy, %", &Measures::value_accuracy, 100),
                       chart_of(run, "Value loss on results alone", &Measures::result_loss),
                       {"Learning rate", "epoch", {{"now"}}}},
            .details = to_json(run.settings)};
  for (const Metrics& line : run.history)
    page.charts.back().curves[0].points.push_back({line.epoch, line.learning_rate});
  if (const auto warning = overfitting_warning(run.history)) page.warnings.push_back(*warning);
  if (!run.history.empty() && run.history.back().skipped_steps > 0) {
    page.warnings.push_back(
        base::format("{} steps were not finite, and were skipped.", run.history.back().skipped_steps));
  }
  return page;
}

}  // namespace

std::optional<Checkpoint> RunFolder::open(bool resume) const {
  using std::filesystem::exists;
  if (exists(checkpoint())) {
    if (resume) return load_checkpoint(checkpoint());
    base::fail("{} already holds a run; add --resume to continue it, or choose another folder", path_.string());
  }
  require_unused();
  return std::nullopt;
}

void RunFolder::require_unused() const {
  for (const base::Path& file : {model(), latest(), checkpoint(), metrics(), settings(), report()}) {
    if (exists(file)) base::fail("{} would be overwritten; choose another folder", file.string());
  }
}

void RunFolder::lock(bool resumed) {
  lock_ = base::LockedFile::claim_folder(path_);
  if (!resumed) open(false);
}

void RunFolder::write_reports(const RunState& run, std::int64_t steps) const {
  std::string lines;
  for (const Metrics& line : run.history) lines += to_json(line) + '\n';
  base::write_file(settings(), to_json(run.settings) + '\n');
  base::write_file(metrics(), lines);
  base::write_file(report(), to_html(page_of(run, steps)));
}

// The checkpoint is the first file of a run and the last, so that --resume can mend whatever a kill interrupts.
void RunFolder::save(const RunState& run, const LearnerState& learner, bool finished) const {
  const weights::Network network{weights::parse_architecture(run.settings.net),
                                 learner.weights,
                                 {{"trained_by", "yagura train " YAGURA_VERSION}, {"steps", std::to_string(run.step)}}};
  weights::check(network);
  if (finished) weights::save(network, model());
  save_checkpoint(checkpoint(), run, learner);
  if (finished) {
    std::filesystem::remove(latest());
  } else if (run.step > 0) {
    weights::save(network, latest());
  }
}

}  // namespace yagura::trainer
