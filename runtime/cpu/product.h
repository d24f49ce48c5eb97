#pragma once

// The one matrix product that every layer on the CPU comes down to.

#include <array>
#include <cstddef>
#include <vector>

#include "runtime/host/vector_math.h"

namespace yagura::runtime::cpu {

// Channels travel 16 at a time, a cache line each. Widths are padded with zero weights.
constexpr int kChunk = 16;
struct alignas(64) Chunk {
  std::array<float, kChunk> lanes{};

  Floats half(int index) const { return Floats::load(lanes.data() + std::ptrdiff_t{kLanes} * index); }
  void set_half(int index, Floats values) { values.store(lanes.data() + std::ptrdiff_t{kLanes} * index); }
};
using Chunks = std::vector<Chunk>;

constexpr int chunks_for(int channels) { return (channels + kChunk - 1) / kChunk; }

// Rows are multiplied 6 at a time: their sums fill 12 of the 16 vector registers.
constexpr int kStrip = 6;

// Chunk c of row r is data[r / kStrip * strip_stride + c * chunk_stride + r % kStrip].
struct Rows {
  const Chunk* data;
  int count;  // Rounded up to a half strip: the extra rows must exist, in the product too.
  std::ptrdiff_t strip_stride;
  std::ptrdiff_t chunk_stride;
};

// products[r] = the sum over input channels i of row r's channel i times panel[i]. Meanwhile the panel that follows in
// memory is fetched, since a network's weights are larger than the caches; leave room for one after the last.
void multiply(const Rows& rows, int chunks, const Chunk* panel, Chunk* products);

}  // namespace yagura::runtime::cpu
