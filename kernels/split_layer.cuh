#pragma once

// A layer whose output channels are split among blocks, and whose input channels among a block's warps.

#include "kernels/epilogue.cuh"

namespace yagura::kernels {

// Each warp's part of one group's sums.
struct alignas(16) PartialSums {
  Quad of[kTiles][kWarpSize];

  template <class Fragment>
  YAGURA_DEVICE void set(const Fragment (&tiles)[kTiles]) {
    YAGURA_UNROLL
    for (int tile = 0; tile < kTiles; ++tile) of[tile][lane_index()] = tiles[tile].get();
  }
};

template <class Finisher>
YAGURA_DEVICE void finish_tile(const Finisher& finisher, const PartialSums* partials, int count, int tile) {
  Quad sum{};
  for (int warp = 0; warp < count; ++warp) {
    const Quad part = partials[warp].of[tile][lane_index()];
    YAGURA_UNROLL
    for (int i = 0; i < 2; ++i) sum.at[i] = {sum.at[i].x + part.at[i].x, sum.at[i].y + part.at[i].y};
  }
  finisher.finish(0, tile, 0, sum.at[0]);
  finisher.finish(0, tile, 1, sum.at[1]);
}

// Others may still be reading a layer's input while it is finished, so a block's two layers take turns at two boards.
constexpr std::byte* input_of(int layer, const TowerShape& shape, const Boards& boards) {
  return layer % 2 == 1 ? boards.middle : shape.int8() ? boards.quantized : boards.trunk;
}

constexpr Destination output_of(int layer, const TowerShape& shape, const Boards& boards, Quantizer quantizer) {
  const bool ends_block = layer % 2 == 1;
  return {.channels = shape.channels,
          .halves = ends_block ? boards.trunk : boards.middle,
          .bytes = ends_block ? boards.quantized : boards.middle,
          .quantizer = quantizer,
          .writes_halves = ends_block || !shape.int8(),
          .writes_bytes = shape.int8(),
          .adds_skip = ends_block};
}

}  // namespace yagura::kernels
