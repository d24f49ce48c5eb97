#include "trainer/shuffle.h"

#include <algorithm>
#include <bit>
#include <utility>

namespace yagura::trainer {

// A Feistel network permutes the next power of four; applying it until the result is in range keeps it a permutation.
std::uint64_t permute(std::uint64_t key, std::uint64_t size, std::uint64_t place) {
  constexpr std::uint64_t kRounds = 6;
  const int half = static_cast<int>(std::bit_width(size) + 1) / 2;
  const std::uint64_t mask = (std::uint64_t{1} << half) - 1;
  do {
    std::uint64_t left = place >> half;
    std::uint64_t right = place & mask;
    for (std::uint64_t round = 0; round < kRounds; ++round) {
      left = std::exchange(right, left ^ (scramble(key, right * kRounds + round) & mask));
    }
    place = left << half | right;
  } while (place >= size);
  return place;
}

std::uint64_t Shuffle::operator()(std::uint64_t key, std::uint64_t place) const {
  // Windows are of equal size, so that the last is not a poorly mixed remnant.
  const std::uint64_t windows = (size + window - 1) / window;
  const std::uint64_t length = (size + windows - 1) / windows;
  const std::uint64_t first = place / length * length;
  const std::uint64_t dealt = first + permute(scramble(key, first), std::min(length, size - first), place - first);
  const std::uint64_t whole_blocks = size / block;
  return dealt / block < whole_blocks ? permute(key, whole_blocks, dealt / block) * block + dealt % block : dealt;
}

}  // namespace yagura::trainer
