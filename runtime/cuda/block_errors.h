#pragma once

#include <span>
#include <vector>

#include "runtime/cuda/cuda_batch.h"

namespace yagura::runtime {

// The error of the GPU's activations after the stem and after each block, relative to the double-precision reference:
// the largest over the positions of |gpu - reference| / |reference|.
std::vector<double> block_errors(const weights::FoldedNetwork& network, const DeviceNetwork& on_device,
                                 KernelFamily family, std::span<const shogi::BoardView> positions);

}  // namespace yagura::runtime
