#pragma once

#include <cstdint>

namespace yagura::base {

// Random-looking bits that are the same on every machine: output number `index` of SplitMix64 from `seed`.
// Feeding the result back as the seed hashes a sequence.
constexpr std::uint64_t scramble(std::uint64_t seed, std::uint64_t index) {
  std::uint64_t bits = seed + (index + 1) * 0x9E3779B97F4A7C15;
  bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9;
  bits = (bits ^ bits >> 27) * 0x94D049BB133111EB;
  return bits ^ bits >> 31;
}

}  // namespace yagura::base
