#pragma once

// Input planes, built on the device from the 96 bytes that a position takes. An item is one square of one board.

#include <cstdint>

#include "shogi/piece_planes.h"
#include "trainer/ops/lanes.h"

namespace yagura::trainer::ops {

struct Planes : ItemPass {
  enum Kind { kBoard, kHands, kPlain };  // A ResNet's two inputs, and policy13's one.

  Kind kind;
  int planes;
  const shogi::BoardView* views;
  void* y;

  template <class S>
  YAGURA_PASS void run(std::size_t row) const {
    const shogi::BoardView& view = views[row / kSquares];
    const int square = static_cast<int>(row % kSquares);
    std::uint64_t low = 0;
    std::uint64_t high = 0;
    if (kind == kBoard) {
      low = shogi::board_planes(view, square);
    } else if (kind == kHands) {
      const shogi::HandPlanes hands = shogi::hand_planes(view, planes);
      low = hands.held | hands.declaration << shogi::kHandPlanes;
      high = hands.declaration >> (64 - shogi::kHandPlanes);
    } else {
      shogi::for_piece_planes(view, square, [&](int plane) {
        const std::uint64_t bit = std::uint64_t{1} << plane % 64;
        low |= plane < 64 ? bit : 0;
        high |= plane < 64 ? 0 : bit;
      });
    }
    const int groups = padded(planes) / kLanes;
    for (int group = 0; group < groups; ++group) {
      const auto bits = static_cast<unsigned>((group < 8 ? low : high) >> group % 8 * kLanes);
      store<S>(y, row * groups + group, each_lane([&](int i) { return (bits >> i & 1) != 0 ? 1.0F : 0.0F; }));
    }
  }
};

}  // namespace yagura::trainer::ops
