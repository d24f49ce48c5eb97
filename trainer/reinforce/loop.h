#pragma once

// The closed loop: the best network plays itself, the newest is trained on recent games, and a match decides whether
// it becomes the best.

#include <functional>
#include <string>
#include <vector>

#include "trainer/ranks.h"
#include "trainer/reinforce/ledger.h"

namespace yagura::trainer::reinforce {

// Where and how a run goes.
struct Session {
  base::Path folder;
  bool resume = false;  // Go on with the folder's run, if it has one, with its settings but those of `was_given`.
  std::string device = "auto";
  std::string precision = "auto";
  int threads = 0;
  play::HallSize size;
  bool quiet = false;  // No progress or notes on standard error.

  std::function<bool(const char* name)> was_given = [](const char* /*name*/) { return true; };
  std::function<std::vector<std::string>(const Plan&)> read_openings;  // Called if the plan names any.
  std::function<bool()> stop;                                          // May be empty, like the next.
  std::function<void(const Ledger&)> on_generation;                    // Called on the first rank.
};

struct Outcome {
  bool finished;  // And not stopped.
  base::Path best;
  Ledger ledger;
};

// Every rank calls this, with the same folder.
Outcome run_loop(const Plan& plan, const Session& session, Ranks& ranks);

}  // namespace yagura::trainer::reinforce
