#pragma once

// Training, from files of records to a run folder.

#include <functional>
#include <string>
#include <vector>

#include "trainer/metrics.h"
#include "trainer/ranks.h"
#include "trainer/settings.h"

namespace yagura::trainer {

// Where and how a run goes. A run may be resumed with any of these changed.
struct Session {
  base::Path folder;
  bool resume = false;  // Go on from the folder's checkpoint, if it has one, with the settings stored there.
  std::string device = "auto";
  std::string kernel = "auto";
  int threads = 0;
  double checkpoint_minutes = 10;
  bool quiet = false;  // No progress or notes on standard error.

  WasTyped was_typed;                              // Like the next two, may be empty.
  std::function<bool()> stop;                      // Asked between steps; true ends the run with a checkpoint.
  std::function<void(const Metrics&)> on_metrics;  // Called on the first rank.
};

struct Outcome {
  bool finished;  // And not stopped.
  base::Path model;
  std::vector<Metrics> history;
};

// Throws base::Error on bad input, and if training diverges.
Outcome train(const Settings& settings, const Session& session, Ranks& ranks);

}  // namespace yagura::trainer
