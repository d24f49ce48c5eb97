#pragma once

#include <deque>
#include <functional>
#include <string>

#include "search/mate_hunter.h"
#include "search/worker.h"

namespace yagura::search {

// What lasts from one search to the next.
struct Workshop {
  static constexpr std::size_t kSweepSlice = 4096;  // Nodes freed between two looks at the clock.

  Workshop(runtime::Evaluator& evaluator, const Resources& resources);

  // Lets a full tree grow again, by freeing what was discarded or else by pruning. Nobody else may be in the tree.
  void make_room(const std::function<bool()>& interrupted);

  Arena arena;
  Tree tree;
  EvaluationCache cache;
  MateHunter hunter;
  std::deque<Worker> workers;
  std::uint64_t most_nodes;
  bool policy_only;
  bool starts_afresh = false;    // The next search is the first since Searcher::clear().
  std::string unreported_error;  // From a batch that failed after its search had answered.
};

}  // namespace yagura::search
