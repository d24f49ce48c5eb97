#include "search/priors.h"

#include <immintrin.h>

namespace yagura::search {
namespace {

__m256i lane_numbers() { return _mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7); }
__m256i first_lanes(int count) { return _mm256_cmpgt_epi32(_mm256_set1_epi32(count), lane_numbers()); }

// The maximum, in every lane.
__m256i maximum(__m256i lanes) {
  lanes = _mm256_max_epi32(lanes, _mm256_permute2x128_si256(lanes, lanes, 1));
  lanes = _mm256_max_epi32(lanes, _mm256_shuffle_epi32(lanes, 0b01001110));
  return _mm256_max_epi32(lanes, _mm256_shuffle_epi32(lanes, 0b10110001));
}

}  // namespace

PriorCodes::PriorCodes(std::span<const float> priors) : count(static_cast<int>(priors.size())) {
  for (int i = 0; i < count; i += 8) {
    const __m256 roots = _mm256_sqrt_ps(_mm256_sqrt_ps(_mm256_maskload_ps(&priors[i], first_lanes(count - i))));
    const __m256i codes =
        _mm256_max_epi32(_mm256_cvtps_epi32(_mm256_mul_ps(roots, _mm256_set1_ps(255))), _mm256_set1_epi32(1));
    const __m128i words = _mm_packus_epi32(_mm256_castsi256_si128(codes), _mm256_extracti128_si256(codes, 1));
    _mm_storel_epi64(reinterpret_cast<__m128i*>(&bytes[i]), _mm_packus_epi16(words, words));
  }
}

std::array<Rank, 5> best_ranks(const PriorCodes& codes, Rank ceiling) {
  // Each lane keeps its own five best, sorted, so one pass without a branch on the data is enough.
  constexpr int kKept = 5;
  __m256i kept[kKept] = {};
  const __m256i above = _mm256_set1_epi32(static_cast<int>(ceiling + 1));
  for (int i = 0; i < codes.count; i += 8) {
    const __m256i high = _mm256_cvtepu8_epi32(_mm_loadl_epi64(reinterpret_cast<const __m128i*>(&codes.bytes[i])));
    const __m256i low = _mm256_sub_epi32(_mm256_set1_epi32(0xFFFF - i), lane_numbers());
    __m256i ranks = _mm256_or_si256(_mm256_slli_epi32(high, 16), low);
    ranks = _mm256_and_si256(ranks, _mm256_and_si256(first_lanes(codes.count - i), _mm256_cmpgt_epi32(above, ranks)));
    for (__m256i& place : kept) {
      const __m256i displaced = _mm256_min_epi32(place, ranks);
      place = _mm256_max_epi32(place, ranks);
      ranks = displaced;
    }
  }
  std::array<Rank, kKept> best{};
  for (int i = 0; i < kKept; ++i) {
    const __m256i top = maximum(kept[0]);
    best[i] = static_cast<Rank>(_mm256_cvtsi256_si32(top));
    const __m256i winner = _mm256_cmpeq_epi32(kept[0], top);
    for (int j = 0; j + 1 < kKept - i; ++j) kept[j] = _mm256_blendv_epi8(kept[j], kept[j + 1], winner);
  }
  return best;
}

}  // namespace yagura::search
