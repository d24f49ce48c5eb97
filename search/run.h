#pragma once

#include <condition_variable>
#include <mutex>
#include <string>
#include <thread>
#include <vector>

#include "search/searcher.h"
#include "search/workshop.h"

namespace yagura::search {

// One search. Its own thread keeps the clock, reports, and frees and prunes nodes, while the workers and the mate
// hunter have theirs. It answers without waiting for batches in flight, so a slow network cannot make it late.
class Run {
 public:
  Run(Workshop& workshop, const Options& options, Request request, Listener listener);
  Run(const Run&) = delete;
  Run& operator=(const Run&) = delete;
  ~Run();

  void start();
  void stop();
  void ponder_hit(const std::optional<Limits>& limits);
  void wait();

 private:
  // What other threads tell the run's own.
  struct Signals {
    Limits limits;
    Instant clock_start;
    bool pondering = false;
    bool stopped = false;
    int working = 0;
    std::string error;

    bool may_answer() const { return !pondering && limits.any(); }
    bool is_aborted() const { return stopped || !error.empty(); }
  };

  void direct();
  void think();
  void open_tree();
  void supervise();
  void start_workers();
  void work_reproducibly();
  void hunt_mates_for(std::uint64_t nodes);
  void hunt_mates();
  void make_room(const std::function<bool()>& interrupted);
  void guarded(const std::function<void()>& action);

  Signals signals();
  void signal(const std::function<void(Signals&)>& change);
  std::optional<TimeBudget> budget(const Limits& limits) const;
  void pace_batches(const Signals& signals);
  bool is_done(const Signals& signals);
  MateLimits mate_limits(std::uint64_t nodes);
  Report report();

  Workshop& workshop_;
  Tree& tree_;
  const Options options_;
  const Request request_;
  const Listener listener_;
  const Instant began_ = now();
  const bool reproducible_;
  Assignment assignment_;

  std::mutex reading_;  // Keeps the mate hunter out of the tree while it is pruned, and guards the hunter's lines.
  std::mutex mutex_;    // Guards signals_ and changes_.
  std::condition_variable changed_;
  Signals signals_;
  std::uint64_t changes_ = 0;

  std::vector<std::jthread> workers_;
  std::jthread hunter_;
  std::jthread director_;
};

}  // namespace yagura::search
