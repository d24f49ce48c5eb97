#pragma once

#include <optional>

#include "base/locked_file.h"
#include "trainer/checkpoint.h"

namespace yagura::trainer {

// The files of one run. Each is replaced in one step, so a kill or a full disk leaves the earlier one whole.
class RunFolder {
 public:
  explicit RunFolder(base::Path path) : path_(std::move(path)) {}

  base::Path model() const { return path_ / "model.safetensors"; }
  base::Path latest() const { return path_ / "latest.safetensors"; }  // The network of an unfinished run.
  base::Path checkpoint() const { return path_ / "checkpoint.safetensors"; }
  base::Path settings() const { return path_ / "settings.json"; }
  base::Path metrics() const { return path_ / "metrics.jsonl"; }
  base::Path report() const { return path_ / "report.html"; }

  // The checkpoint to go on from, if `resume` and there is one. Throws base::Error if starting afresh would overwrite
  // an earlier run.
  std::optional<Checkpoint> open(bool resume) const;
  // The same for a run that keeps no checkpoint.
  void require_unused() const;
  // Before the first write. Throws if another process is training here, or has begun the run that was to begin.
  void lock(bool resumed);

  // The settings, the metrics and the page.
  void write_reports(const RunState& run, std::int64_t steps) const;
  void save(const RunState& run, const LearnerState& learner, bool finished) const;

 private:
  base::Path path_;
  std::unique_ptr<base::LockedFile> lock_;
};

}  // namespace yagura::trainer
