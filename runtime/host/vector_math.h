#pragma once

// Eight floats at a time. NaN passes through all of these, so that a fault reaches the outputs.

#include <immintrin.h>

#include <initializer_list>

namespace yagura::runtime {

constexpr int kLanes = 8;

// A struct, because only some compilers give __m256 operators.
struct Floats {
  __m256 lanes;

  static Floats all(float value) { return {_mm256_set1_ps(value)}; }
  static Floats load(const float* from) { return {_mm256_loadu_ps(from)}; }
  void store(float* to) const { _mm256_storeu_ps(to, lanes); }
};

inline Floats operator+(Floats a, Floats b) { return {_mm256_add_ps(a.lanes, b.lanes)}; }
inline Floats operator-(Floats a, Floats b) { return {_mm256_sub_ps(a.lanes, b.lanes)}; }
inline Floats operator*(Floats a, Floats b) { return {_mm256_mul_ps(a.lanes, b.lanes)}; }
inline Floats operator/(Floats a, Floats b) { return {_mm256_div_ps(a.lanes, b.lanes)}; }
inline Floats multiply_add(Floats a, Floats b, Floats c) { return {_mm256_fmadd_ps(a.lanes, b.lanes, c.lanes)}; }
inline Floats multiply_add(float a, Floats b, Floats c) { return multiply_add(Floats::all(a), b, c); }
inline Floats at_least(float low, Floats x) { return {_mm256_max_ps(_mm256_set1_ps(low), x.lanes)}; }
inline Floats at_most(float high, Floats x) { return {_mm256_min_ps(_mm256_set1_ps(high), x.lanes)}; }
inline Floats rounded(Floats x) { return {_mm256_round_ps(x.lanes, _MM_FROUND_TO_NEAREST_INT | _MM_FROUND_NO_EXC)}; }

// 2^n e^r with |r| <= ln(2) / 2, and e^r by its series. Arguments are clamped to what a float can hold.
inline Floats exponential(Floats x) {
  constexpr float kLog2E = 1.442695041F;
  constexpr float kLn2 = 0.6931471806F;
  x = at_most(87, at_least(-87, x));
  const Floats n = rounded(x * Floats::all(kLog2E));
  const Floats r = multiply_add(-kLn2, n, x);
  Floats series = Floats::all(1.0F / 720);
  for (const float term : {1.0F / 120, 1.0F / 24, 1.0F / 6, 0.5F, 1.0F, 1.0F}) {
    series = multiply_add(series, r, Floats::all(term));
  }
  const __m256i exponent = _mm256_add_epi32(_mm256_cvtps_epi32(n.lanes), _mm256_set1_epi32(127));
  return series * Floats{_mm256_castsi256_ps(_mm256_slli_epi32(exponent, 23))};
}

inline Floats sigmoid(Floats x) { return Floats::all(1) / (Floats::all(1) + exponential(Floats::all(0) - x)); }

}  // namespace yagura::runtime
