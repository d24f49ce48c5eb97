#pragma once

// The loops that networks on the CPU spend their time in. One source is compiled for AVX2 and for AVX-512.

#include <array>
#include <cstddef>
#include <optional>
#include <vector>

#include "weights/folded.h"

namespace yagura::runtime::cpu {

// Channels travel 16 at a time, a cache line each. Widths are padded with zero weights.
constexpr int kChunk = 16;
struct alignas(64) Chunk {
  std::array<float, kChunk> lanes{};
};
using Chunks = std::vector<Chunk>;

constexpr int chunks_for(int channels) { return (channels + kChunk - 1) / kChunk; }

// Rows are multiplied 6 at a time: their sums fill 12 of AVX2's 16 registers.
constexpr int kStrip = 6;

// Chunk c of row r is data[r / kStrip * strip_stride + c * chunk_stride + r % kStrip].
struct Rows {
  const Chunk* data;
  int count;  // Rounded up to a half strip: the extra rows must exist, in the product too.
  std::ptrdiff_t strip_stride;
  std::ptrdiff_t chunk_stride;
};

// A board's cells are 11x11: the squares and a border of zeros.
constexpr int kSide = 11;
constexpr int kCells = kSide * kSide;
constexpr int cell_of(int square) { return (square / 9 + 1) * kSide + square % 9 + 1; }

// Winograd's F(3x3, 3x3) slides a 3x3 filter over a 5x5 tile with 25 products in place of 81, one for each element of
// their transforms. Nine tiles cover the board exactly.
constexpr int kElements = 25;
constexpr int kTilesABoard = 9;
// The cell at the corner of a tile's 5x5 inputs. Its 3x3 outputs start cell_of(0) further on.
constexpr int corner_of(int tile) { return tile / 3 * 3 * kSide + tile % 3 * 3; }

// A tile's transform. With an odd stride, its elements fall in different sets of the cache.
struct Elements {
  Chunk* first;
  std::ptrdiff_t stride;
};

using MaybeActivation = std::optional<weights::Activation>;

struct Routines {
  const char* name;

  // products[r] = the sum over input channels i of row r's channel i times panel[i]. Meanwhile the panel that follows
  // in memory is fetched, since a network's weights are larger than the caches; leave room for one after the last.
  void (*multiply)(const Rows& rows, int chunks, const Chunk* panel, Chunk* products);
  // sums[lane] += the sum over i of that lane of left[i] times right[i].
  void (*add_outer_products)(const Chunk* left, const Chunk* right, int count, Chunk* sums);

  // These take the first of 5x5 or 3x3 cells.
  void (*spread_tile)(const Chunk* cells, Elements tile);
  void (*spread_filter)(const Chunk* cells, Elements filter);
  // cells = activation(the products' inverse transform + bias + skip). `skip` may be null.
  void (*gather_tile)(Elements products, const Chunk& bias, const Chunk* skip, MaybeActivation activation,
                      Chunk* cells);
};

extern const Routines kAvx2Routines;
extern const Routines kAvx512Routines;

// The fastest that this processor runs.
const Routines& routines();

}  // namespace yagura::runtime::cpu
