#pragma once

// Eight floats at a time, or 16 in a file that is compiled for AVX-512. NaN passes through all of these, so that a
// fault reaches the outputs.

#include <immintrin.h>

#ifdef __AVX512F__
#define YAGURA_VECTORS avx512
#define YAGURA_VECTOR(operation) _mm512_##operation
#define YAGURA_AS_FLOATS _mm512_castsi512_ps
#else
#define YAGURA_VECTORS avx2
#define YAGURA_VECTOR(operation) _mm256_##operation
#define YAGURA_AS_FLOATS _mm256_castsi256_ps
#endif

namespace yagura::runtime {
inline namespace YAGURA_VECTORS {

// A struct, because only some compilers give vectors operators.
struct Floats {
  decltype(YAGURA_VECTOR(setzero_ps)()) lanes;

  static Floats all(float value) { return {YAGURA_VECTOR(set1_ps)(value)}; }
  static Floats load(const float* from) { return {YAGURA_VECTOR(loadu_ps)(from)}; }
  void store(float* to) const { YAGURA_VECTOR(storeu_ps)(to, lanes); }
};

constexpr int kLanes = sizeof(Floats) / sizeof(float);

inline Floats operator+(Floats a, Floats b) { return {YAGURA_VECTOR(add_ps)(a.lanes, b.lanes)}; }
inline Floats operator-(Floats a, Floats b) { return {YAGURA_VECTOR(sub_ps)(a.lanes, b.lanes)}; }
inline Floats operator*(Floats a, Floats b) { return {YAGURA_VECTOR(mul_ps)(a.lanes, b.lanes)}; }
inline Floats operator/(Floats a, Floats b) { return {YAGURA_VECTOR(div_ps)(a.lanes, b.lanes)}; }
inline Floats multiply_add(Floats a, Floats b, Floats c) {
  return {YAGURA_VECTOR(fmadd_ps)(a.lanes, b.lanes, c.lanes)};
}
inline Floats multiply_add(float a, Floats b, Floats c) { return multiply_add(Floats::all(a), b, c); }
inline Floats at_least(Floats low, Floats x) { return {YAGURA_VECTOR(max_ps)(low.lanes, x.lanes)}; }
inline Floats at_least(float low, Floats x) { return at_least(Floats::all(low), x); }
inline Floats at_most(float high, Floats x) { return {YAGURA_VECTOR(min_ps)(Floats::all(high).lanes, x.lanes)}; }

// For magnitudes under 2^22. A float the size of the offset has no bits left for a fraction.
inline Floats rounded(Floats x) {
  const Floats offset = Floats::all(0x1.8p23F);
  return x + offset - offset;
}

// 2^n e^r with |r| <= ln(2) / 2, and e^r by its series. Arguments are clamped to what a float can hold.
inline Floats exponential(Floats x) {
  constexpr float kLog2E = 1.442695041F;
  constexpr float kLn2 = 0.6931471806F;
  constexpr float kTerms[] = {1.0F / 120, 1.0F / 24, 1.0F / 6, 0.5F, 1.0F, 1.0F};
  x = at_most(87, at_least(-87, x));
  const Floats n = rounded(x * Floats::all(kLog2E));
  const Floats r = multiply_add(-kLn2, n, x);
  Floats series = Floats::all(1.0F / 720);
  for (const float term : kTerms) series = multiply_add(series, r, Floats::all(term));
  const auto exponent = YAGURA_VECTOR(cvtps_epi32)((n + Floats::all(127)).lanes);
  return series * Floats{YAGURA_AS_FLOATS(YAGURA_VECTOR(slli_epi32)(exponent, 23))};
}

inline Floats sigmoid(Floats x) { return Floats::all(1) / (Floats::all(1) + exponential(Floats::all(0) - x)); }

}  // namespace YAGURA_VECTORS
}  // namespace yagura::runtime
