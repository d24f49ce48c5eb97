#pragma once

#include <cstddef>
#include <mutex>
#include <utility>
#include <vector>

#include "search/node.h"
#include "search/priors.h"

namespace yagura::search {

// The memory of any number of trees, under one cap. Any thread may call anything.
class Arena {
 public:
  // One thread's way to allocate. It must not outlive the arena.
  class Builder {
   public:
    explicit Builder(Arena& arena) : arena_(arena), families_(arena.families_), priors_(arena.priors_) {}

    // kNoLink if the memory is full.
    Link make_leaf(const PriorCodes& codes);
    // The next family of the node that `slot` leads to, made now unless another thread was quicker. `last` is the
    // node's last family, or null for a leaf, and `position` is the node's. Null if the memory is full.
    Family* widen(Slot slot, Family* last, const shogi::Position& position);

    // Whether an allocation has failed since the last call.
    bool ran_out() { return std::exchange(ran_out_, false); }

   private:
    void fill(Family& family, CellIndex priors_cell, Rank ceiling, const shogi::Position& position) const;

    Arena& arena_;
    Pool<Family>::Purse families_;
    Pool<Priors>::Purse priors_;
    bool ran_out_ = false;
  };

  static constexpr std::size_t kFewestBytes = std::size_t{1} << 17;
  static constexpr std::size_t kMostBytes = std::size_t{200} << 30;

  explicit Arena(std::size_t bytes);

  // Null unless the link is to a family.
  Family* family(Link link) const { return is_family(link) ? &families_[link] : nullptr; }
  Family* next(const Family& last) const { return family(last.next.load(std::memory_order_acquire)); }
  // Calls `visit` for each move that has a slot under `parent`, the likeliest first.
  template <class Visit>
  void for_each_child(Slot parent, Visit visit) const {
    for (Family* at = family(parent.link().load(std::memory_order_acquire)); at != nullptr; at = next(*at)) {
      for (int lane = 0; lane < Family::kSlots && at->moves[lane]; ++lane) visit(Slot(*at, lane));
    }
  }
  // Nearly every visit to a node writes to its first family, which has the likeliest moves.
  void prefetch_node(Link link) const {
    if (is_leaf(link)) return prefetch(&priors_[link & ~kLeafBit]);
    prefetch_to_write(&families_[link].counts);
    prefetch(&families_[link].links);
  }

  // Hands over a subtree that nobody can reach any more, in constant time. Its memory comes back with sweep().
  void discard(Link link);
  // Frees about that many discarded nodes, and tells whether any are left.
  bool sweep(std::size_t nodes);

  std::size_t used_bytes() const { return families_.used() * sizeof(Family) + priors_.used() * sizeof(Priors); }
  // The share in use of the scarcer kind of cell.
  float fullness() const;

 private:
  void free_priors(CellIndex first);

  Pool<Family> families_;
  Pool<Priors> priors_;
  std::mutex sweeping_;  // Guards discarded_.
  std::vector<Link> discarded_;
};

}  // namespace yagura::search
