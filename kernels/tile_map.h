#pragma once

// How Hopper's copy engine cuts a tensor of fp16 into tiles.

#include <array>
#include <cstddef>

namespace yagura::kernels {

// In shared memory a tile is rows of 64 channels, by item, then rank, then file. It starts at a multiple of
// kSwizzleBytes, and the 16-byte unit u of row r lies at unit u ^ (r % 8).
constexpr int kTileChannels = 64;
constexpr int kTileRowBytes = 2 * kTileChannels;
constexpr int kSwizzleBytes = 8 * kTileRowBytes;

// Of a tensor [item][file][rank][channel], or a place in one. Items are boards, or the outputs of a layer's weights.
struct TileIndex {
  int channel = 0;
  int item = 0;
  int rank = 0;
  int file = 0;
};

// A kernel takes it as a __grid_constant__ parameter.
struct alignas(64) TileMap {
  std::array<std::byte, 128> opaque;
};

// A tile has one file. What it has outside the tensor reads as zeros, and is not written.
TileMap map_tiles(void* tensor, TileIndex size, int tile_items, int tile_ranks);

}  // namespace yagura::kernels
