#pragma once

// The matrix products of routines.h.

#include <utility>

#include "runtime/cpu/chunk_math.h"

namespace yagura::runtime::cpu {
inline namespace YAGURA_VECTORS {

// A chunk of sums for each row. The vectors are a pack, not a loop, so that every compiler keeps them in registers.
template <int kRows, class = std::make_integer_sequence<int, kRows * kParts>>
class Sums;

template <int kRows, int... kSum>
class Sums<kRows, std::integer_sequence<int, kSum...>> {
 public:
  template <class Factor>
  void add(Factor factor_of_row, const Chunk& chunk) {
    ((sums_[kSum] = multiply_add(factor_of_row(kSum / kParts), part_of(chunk, kSum % kParts), sums_[kSum])), ...);
  }
  void load(const Chunk* rows) { ((sums_[kSum] = part_of(rows[kSum / kParts], kSum % kParts)), ...); }
  void store(Chunk* rows) const { (set_part(rows[kSum / kParts], kSum % kParts, sums_[kSum]), ...); }

 private:
  Floats sums_[sizeof...(kSum)] = {};
};

// Spreads the fetching of the next panel evenly over the work on this one.
struct Prefetcher {
  const Chunk* next;
  int lines_a_step;

  void step() {
    for (int line = 0; line < lines_a_step; ++line) _mm_prefetch(reinterpret_cast<const char*>(next++), _MM_HINT_T1);
  }
};

// The first kRows rows, or as few half strips as hold them all.
template <int kRows>
void multiply_some(const Rows& rows, int chunks, const Chunk* panel, Chunk* products, Prefetcher& prefetcher) {
  if constexpr (constexpr int kFewer = kRows - kStrip / 2; kFewer > 0) {
    if (rows.count <= kFewer) return multiply_some<kFewer>(rows, chunks, panel, products, prefetcher);
  }
  Sums<kRows> sums;
  for (int chunk = 0; chunk < chunks; ++chunk, panel += kChunk) {
    const Chunk* inputs = rows.data + chunk * rows.chunk_stride;
    prefetcher.step();
    for (int lane = 0; lane < kChunk; ++lane) {
      sums.add([&](int row) { return inputs[row / kStrip * rows.strip_stride + row % kStrip].lanes[lane]; },
               panel[lane]);
    }
  }
  sums.store(products);
}

inline void multiply(const Rows& rows, int chunks, const Chunk* panel, Chunk* products) {
  constexpr int kStrips = kParts == 1 ? 3 : 1;
  constexpr int kRows = kStrips * kStrip;
  const int rounds = (rows.count + kRows - 1) / kRows;
  Prefetcher prefetcher{panel + std::ptrdiff_t{chunks} * kChunk, (kChunk + rounds - 1) / rounds};
  for (Rows rest = rows; rest.count > 0; rest.count -= kRows, products += kRows) {
    multiply_some<kRows>(rest, chunks, panel, products, prefetcher);
    rest.data += rest.count > kRows ? kStrips * rest.strip_stride : 0;
  }
}

inline void add_outer_products(const Chunk* left, const Chunk* right, int count, Chunk* sums) {
  constexpr int kRows = kParts == 1 ? kChunk : 4;
  for (int first = 0; first < kChunk; first += kRows) {
    Sums<kRows> some;
    some.load(sums + first);
    for (int i = 0; i < count; ++i) some.add([&](int row) { return left[i].lanes[first + row]; }, right[i]);
    some.store(sums + first);
  }
}

}  // namespace YAGURA_VECTORS
}  // namespace yagura::runtime::cpu
