#include "search/workshop.h"

#include "base/error.h"

namespace yagura::search {

Workshop::Workshop(runtime::Evaluator& evaluator, const Resources& resources)
    : arena(resources.tree_bytes),
      tree(arena),
      cache(resources.cache_bytes),
      hunter(resources.mate_bytes),
      most_nodes(resources.tree_bytes / Resources::kBytesANode),
      policy_only(evaluator.policy_only()) {
  constexpr std::size_t kBytesAWorker = 96 << 10;  // Four times what its purses may hold.
  const int threads = resources.threads > 0 ? resources.threads : evaluator.appetite().threads;
  const int batch_size = resources.batch_size > 0 ? resources.batch_size : evaluator.appetite().batch_size;
  if (resources.tree_bytes < Arena::kFewestBytes + threads * kBytesAWorker) {
    base::fail("a tree of {} KB is too small for {} threads; allow more nodes", resources.tree_bytes >> 10, threads);
  }
  if (std::int64_t{threads} * batch_size > 1 << (kFlightBits - 4)) {
    base::fail("{} threads with batches of {} are too many playouts at once", threads, batch_size);
  }
  hunter.clear();  // Takes up the memory that every search needs, before a clock runs.
  for (int i = 0; i < threads; ++i) {
    workers.emplace_back(evaluator, batch_size, arena, resources.cache_bytes > 0 ? &cache : nullptr);
  }
}

void Workshop::make_room(const std::function<bool()>& interrupted) {
  constexpr float kFullnessToResume = 0.95F;  // The rest is swept beside the playouts.
  constexpr float kFullnessAfterPruning = 0.6F;
  while (arena.sweep(kSweepSlice)) {
    if (arena.fullness() < kFullnessToResume || interrupted()) return;
  }
  // About one node in n has n visits or more, and earlier prunings have left each node standing for several visits.
  const std::uint64_t visits = tree.root().visits();
  for (std::uint64_t least = 2 + 2 * visits / most_nodes; arena.fullness() > kFullnessAfterPruning; least *= 2) {
    if (interrupted()) return;
    tree.prune(least, interrupted);
    if (least > visits) return;
  }
}

}  // namespace yagura::search
