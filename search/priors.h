#pragma once

// Priors in a byte each: the fourth root, so a step is 2% of a likely move's prior and 5% of one in a hundred.

#include <array>
#include <cstdint>
#include <span>

#include "shogi/movegen.h"

namespace yagura::search {

// A position's priors in the move generator's order. No code is 0, and the padding lets loops run in whole vectors.
struct PriorCodes {
  PriorCodes() {}  // NOLINT(modernize-use-equals-default): the bytes stay untouched.
  explicit PriorCodes(std::span<const float> priors);

  int count = 0;
  alignas(8) std::array<std::uint8_t, 640> bytes;
};

// A move's rank orders it among its siblings: its code above, and its place in the list, counted down, below.
using Rank = std::uint32_t;
constexpr Rank kTopRank = 0xFFFFFF;

constexpr int index_of(Rank rank) { return static_cast<int>(~rank & 0xFFFF); }
constexpr float prior_of(Rank rank) {
  const float root = static_cast<float>(rank >> 16) * (1.0F / 255);
  return root * root * (root * root);
}

// The five highest ranks that are at most `ceiling`, in falling order; 0 once there are no more.
std::array<Rank, 5> best_ranks(const PriorCodes& codes, Rank ceiling);

}  // namespace yagura::search
