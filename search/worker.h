#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <memory>

#include "search/playouts.h"

namespace yagura::search {

// What the workers of one search share.
struct Assignment {
  Tree& tree;
  Selection selection;
  std::uint64_t most_visits = 0;  // That the root may end with.

  std::atomic<int> workers = 1;              // Those that have been started. Whoever starts them sets it.
  std::atomic<bool> halt = false;            // Anyone sets it; it is cleared only while no worker runs.
  std::atomic<bool> memory_full = false;     // A worker sets it, and all of them return.
  std::atomic<std::int64_t> batch_time = 0;  // The microseconds that a batch may take, or 0 for any.

  alignas(64) std::atomic<std::int64_t> quota = 0;  // Playouts not yet started. Workers draw on it and pay back.
  std::atomic<std::uint64_t> playouts = 0;          // These five only grow.
  std::atomic<std::uint64_t> batches = 0;
  std::atomic<std::uint64_t> evaluations = 0;
  std::atomic<std::uint64_t> collisions = 0;
  std::atomic<int> deepest = 0;

  std::uint64_t room() const { return most_in_flight(tree.root().visits(), most_visits); }
};

// Keeps two batches going, so that it gathers one while the network has the other.
class alignas(64) Worker {
 public:
  Worker(runtime::Evaluator& evaluator, int batch_size, Arena& arena, EvaluationCache* cache);

  // How many workers like this one the tree has room for; at least 1.
  std::uint64_t useful_number(const Assignment& assignment) const;
  // Evaluates the root if need be, and opens the tree unless the memory is full.
  void open(Assignment& assignment);
  // Returns, with nothing in flight, on a halt, at the end of the quota or the memory, or when no move is left to try.
  // After an exception from either method the tree must be cleared.
  void run(Assignment& assignment);

 private:
  struct Flight {
    Flight(runtime::Evaluator& evaluator, int batch_size, Arena& arena, EvaluationCache* cache)
        : batch(evaluator.make_batch(batch_size, runtime::Evaluator::kMostLegalMoves)), playouts(arena, cache) {}

    std::unique_ptr<runtime::Batch> batch;
    Playouts playouts;
    Playouts::Tally tally;
    Instant submitted;
    bool airborne = false;
  };

  int allowance(const Assignment& assignment) const;
  void launch(Assignment& assignment, Flight& flight, int playouts);
  void land(Assignment& assignment, Flight& flight);
  void abandon();

  std::array<Flight, 2> flights_;
  Instant last_landing_;
  double microseconds_a_position_ = 0;
};

}  // namespace yagura::search
