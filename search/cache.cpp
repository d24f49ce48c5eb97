#include "search/cache.h"

#include <algorithm>
#include <bit>
#include <cstring>

#include "search/pool.h"

namespace yagura::search {
namespace {

constexpr std::size_t kLineWords = 8;
constexpr std::size_t kSpareLines = 10;  // For the longest entry to run past the last line.

std::uint64_t load(std::uint64_t& word) { return std::atomic_ref(word).load(std::memory_order_relaxed); }
void put(std::uint64_t& word, std::uint64_t bits) { std::atomic_ref(word).store(bits, std::memory_order_relaxed); }
std::uint64_t mix(std::uint64_t sum, std::uint64_t word) { return std::rotl((sum ^ word) * 0x9E3779B97F4A7C15, 29); }

}  // namespace

EvaluationCache::EvaluationCache(std::size_t bytes)
    : lines_(std::clamp<std::size_t>(bytes / 64, 1, 0xFFFFFFFF)), pages_((lines_ + kSpareLines) * 64) {
  pages_.touch();
}

std::uint64_t* EvaluationCache::entry(std::uint64_t key) const {
  return static_cast<std::uint64_t*>(pages_.data()) + ((key >> 32) * lines_ >> 32) * kLineWords;
}

void EvaluationCache::prefetch_entry(std::uint64_t key) const {
  prefetch(entry(key));
  prefetch(entry(key) + kLineWords);
}

// The second word holds the value, 16 bits of the key that turn most misses away at once, and the number of moves.
std::optional<float> EvaluationCache::find(std::uint64_t key, PriorCodes& codes) const {
  std::uint64_t* words = entry(key);
  const std::uint64_t header = load(words[1]);
  codes.count = static_cast<int>(header & 0xFFFF);
  if ((header ^ key) >> 16 & 0xFFFF || codes.count == 0 || codes.count > shogi::kMaxLegalMoves) return std::nullopt;
  std::uint64_t sum = mix(mix(key, generation_), header);
  for (int i = 0; i < codes.count; i += 8) {
    const std::uint64_t word = load(words[2 + i / 8]);
    std::memcpy(&codes.bytes[i], &word, sizeof word);
    sum = mix(sum, word);
  }
  if (sum != load(words[0])) return std::nullopt;
  return std::bit_cast<float>(static_cast<std::uint32_t>(header >> 32));
}

void EvaluationCache::store(std::uint64_t key, float value, const PriorCodes& codes) {
  std::uint64_t* words = entry(key);
  const std::uint64_t header = std::uint64_t{std::bit_cast<std::uint32_t>(value)} << 32 | (key & 0xFFFF0000) |
                               static_cast<std::uint64_t>(codes.count);
  put(words[1], header);
  std::uint64_t sum = mix(mix(key, generation_), header);
  for (int i = 0; i < codes.count; i += 8) {
    std::uint64_t word = 0;
    std::memcpy(&word, &codes.bytes[i], sizeof word);
    put(words[2 + i / 8], word);
    sum = mix(sum, word);
  }
  put(words[0], sum);
}

}  // namespace yagura::search
