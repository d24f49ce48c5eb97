#pragma once

// The forward pass in double precision, written to be read. The back ends are checked against it.

#include <functional>
#include <span>
#include <vector>

#include "shogi/board_view.h"
#include "weights/folded.h"

namespace yagura::runtime {

struct ReferenceOutput {
  std::vector<double> logits;  // [label]
  double value = 0;            // The mover's win rate.
};

// Receives a layer's finished output as [square][channel]. Layer 0 is the stem, 2b + 1 is the middle of block b, and
// 2b + 2 its end; so layer n is the input of the tower's convolution n.
using LayerObserver = std::function<void(int layer, std::span<const double> output)>;

ReferenceOutput reference_forward(const weights::FoldedNetwork& network, const shogi::BoardView& position,
                                  const LayerObserver& observer = {});

}  // namespace yagura::runtime
