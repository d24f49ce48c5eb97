#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <optional>

#include "base/pages.h"
#include "search/priors.h"

namespace yagura::search {

// The network's answers for positions that the leaf mate search left open. Nothing that depends on history is kept.
//
// An entry starts at the cache line that its key picks and runs on for as long as it needs, over other entries. Its
// first word is a checksum of the key and the rest, which exposes overwritten and half-written entries without a lock.
class EvaluationCache {
 public:
  explicit EvaluationCache(std::size_t bytes);

  void prefetch_entry(std::uint64_t key) const;
  // The mover's value, with the priors in `codes`.
  std::optional<float> find(std::uint64_t key, PriorCodes& codes) const;
  void store(std::uint64_t key, float value, const PriorCodes& codes);
  // In constant time. No other thread may be using the cache.
  void clear() { ++generation_; }

 private:
  std::uint64_t* entry(std::uint64_t key) const;

  std::uint64_t lines_;
  base::Pages pages_;
  std::uint64_t generation_ = 1;
};

}  // namespace yagura::search
