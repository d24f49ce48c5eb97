#pragma once

#include <span>
#include <vector>

#include "runtime/cuda/cuda_batch.h"

namespace yagura::runtime {

// The error of the GPU's activations after the stem and after each layer of the tower, relative to the double-precision
// reference: the largest, over the positions and the variants, of |gpu - reference| / |reference|.
std::vector<double> layer_errors(const weights::FoldedNetwork& network, const DeviceNetwork& on_device,
                                 std::span<const Variant> variants, std::span<const shogi::BoardView> positions);

}  // namespace yagura::runtime
