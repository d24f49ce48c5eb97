#pragma once

// Two 64-bit words that live in one vector register, yet work in constant expressions.

#include <immintrin.h>

#include <cstdint>
#include <type_traits>

namespace yagura::base {

#if defined(__GNUC__) && !defined(__clang__)  // Older Clangs cannot index a vector in a constant expression.

// Left to itself, the compiler moves a plain pair between vector and general registers through memory, which stalls.
using Words128 = std::uint64_t __attribute__((vector_size(16)));

constexpr bool is_zero(Words128 words) {
  if (std::is_constant_evaluated()) return (words[0] | words[1]) == 0;
  return _mm_testz_si128(reinterpret_cast<__m128i>(words), reinterpret_cast<__m128i>(words)) != 0;
}

#else

struct alignas(16) Words128 {
  std::uint64_t low;
  std::uint64_t high;

  constexpr std::uint64_t operator[](int index) const { return index == 0 ? low : high; }
  constexpr Words128 operator&(Words128 other) const { return {low & other.low, high & other.high}; }
  constexpr Words128 operator|(Words128 other) const { return {low | other.low, high | other.high}; }
  constexpr Words128 operator^(Words128 other) const { return {low ^ other.low, high ^ other.high}; }
  constexpr Words128 operator~() const { return {~low, ~high}; }
};

constexpr bool is_zero(Words128 words) { return (words.low | words.high) == 0; }

#endif

}  // namespace yagura::base
