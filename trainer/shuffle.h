#pragma once

// Orders that are computed, not stored: any place in them can be looked up, which is all that resuming needs.

#include <cstdint>

#include "base/scramble.h"

namespace yagura::trainer {

using base::scramble;

// The item at `place` in the permutation of [0, size) that `key` picks.
std::uint64_t permute(std::uint64_t key, std::uint64_t size, std::uint64_t place);

// A permutation that reads files larger than memory well. Blocks of neighbouring records are dealt at random into
// windows, and each window is shuffled record by record, so only one window need be in the page cache. Data that fits
// one window is simply shuffled.
struct Shuffle {
  std::uint64_t size;
  std::uint64_t window = std::uint64_t{1} << 24;
  std::uint64_t block = 4096;

  std::uint64_t operator()(std::uint64_t key, std::uint64_t place) const;
};

}  // namespace yagura::trainer
