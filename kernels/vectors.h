#pragma once

// Plain data types that host code and kernels share.

#include <cstdint>

namespace yagura::kernels {

constexpr int kWarpSize = 32;

// Two fp16 or two bf16 numbers, the first in the low half.
using Half2 = std::uint32_t;
using Bfloat2 = std::uint32_t;

struct alignas(8) Float2 {
  float x, y;
};

struct alignas(16) Float4 {
  float x, y, z, w;
};

// The widest load or store that a thread can make.
struct alignas(16) Bytes16 {
  std::uint32_t word[4];
};

constexpr int divide_up(int value, int divisor) { return (value + divisor - 1) / divisor; }
constexpr int round_up(int value, int multiple) { return divide_up(value, multiple) * multiple; }

}  // namespace yagura::kernels
