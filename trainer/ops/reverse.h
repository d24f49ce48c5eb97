#pragma once

#include "trainer/ops/lanes.h"

namespace yagura::trainer::ops {

// Turns square convolutions from [output][tap][input] to [input][opposite tap][output]. With these weights, the forward
// convolution of a layer's output's gradient is its input's gradient. cuDNN's forward kernels come in more widths than
// its backward ones: on Hopper, only they have tiles of 96 and 192 channels.
//
// An item is kLanes outputs by kLanes inputs of one tap.
struct Reverse : ItemPass {
  unsigned groups;  // Of channels.
  const void* weights;
  void* reversed;

  template <class S>
  YAGURA_PASS void run(std::size_t index) const {
    const auto item = static_cast<unsigned>(index);
    const unsigned input = item % groups;
    const unsigned output = item / groups % groups;
    const unsigned tap = item / groups / groups % kTaps;
    const unsigned layer = item / groups / groups / kTaps;
    const auto place = [&](unsigned row_group, int row, unsigned own_tap, unsigned column_group) {
      return (((layer * groups + row_group) * kLanes + row) * kTaps + own_tap) * groups + column_group;
    };
    Lanes rows[kLanes];
    for (int i = 0; i < kLanes; ++i) rows[i] = load<S>(weights, place(output, i, tap, input));
    for (int j = 0; j < kLanes; ++j) {
      store<S>(reversed, place(input, j, kTaps - 1 - tap, output), each_lane([&](int i) { return rows[i].lane[j]; }));
    }
  }
};

}  // namespace yagura::trainer::ops
