#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "runtime/evaluator.h"
#include "search/cache.h"
#include "search/tree.h"

namespace yagura::search {

class Chooser;

// The playouts that go with one batch: gather() from any trees of one arena, submit the batch at the trees'
// temperature, wait for it, and apply(). It knows no threads or clocks and takes no locks. One thread at a time may
// use it, and any number may share a tree.
class Playouts {
 public:
  struct Tally {
    int playouts = 0;    // They end at a new leaf, in the cache, or with a verdict.
    int collisions = 0;  // They met a leaf that is being evaluated, and only steer others away until apply().
    int deepest = 0;
  };

  // The cache may be null. It must serve one network and one set of TreeRules.
  Playouts(Arena& arena, EvaluationCache* cache);
  Playouts(const Playouts&) = delete;
  Playouts& operator=(const Playouts&) = delete;
  ~Playouts();

  // Starts up to `count` playouts, for which the batch must have room. The root must have a legal move.
  // A tally of all zeros means that no move at the root is left to try. `through`, a move of an open root,
  // takes them all in place of the moves that PUCT would choose.
  Tally gather(Tree& tree, const Selection& selection, int count, runtime::Batch& batch, Slot through = {});
  // Grows the trees and backs up the values of everything gathered since the last call.
  void apply(const runtime::Batch& batch);
  // Forgets what was gathered, after the batch failed. The trees must then be cleared.
  void abandon();

  // Whether the arena has failed an allocation since the last call. The trees are sound, but need pruning to grow.
  bool ran_out() { return builder_.ran_out(); }

 private:
  // A slot that playouts have passed through. Parents come before their children, which lie together.
  struct Step {
    Slot slot;
    Imprint imprint;  // Of the position that it leads to.
    std::uint64_t sum;
    int parent;  // -1 for a root.
    int in_flight;
    int visits;
    float minimax_share;
  };
  struct Branch {
    shogi::Position* position;  // In positions_.
    int step;
    const Family* ahead;  // The furthest of its families that has been prefetched.
  };
  struct Request {
    Tree* tree;
    std::uint64_t key;
    int step;
    int index;  // In the batch.
    float from_rollout;
    bool cacheable;
  };
  struct Walk;

  int add_step(const Walk& walk, Slot slot, int parent, int playouts);
  void visit_level(Walk& walk);
  void visit(Walk& walk, const Branch& branch);
  void branch_out(Walk& walk, const Branch& branch);
  void expand(Walk& walk, const Branch& branch);
  Verdict judge(const Walk& walk, const Branch& branch);
  void conclude(Walk& walk, int step, Verdict verdict, shogi::Color player);
  void open_root(Tree& tree, std::span<const float> priors);
  void pass_up(std::span<const Step> siblings, Step& parent) const;

  const Arena& arena_;
  Arena::Builder builder_;
  EvaluationCache* cache_;
  std::unique_ptr<Chooser> chooser_;
  std::vector<Step> steps_;
  std::vector<Request> requests_;
  std::vector<shogi::Position> positions_;  // One for each path, played on in place until the path forks.
  std::vector<Branch> level_;
  std::vector<Branch> next_level_;
  std::vector<Imprint> line_;  // From the root to a leaf.
};

}  // namespace yagura::search
