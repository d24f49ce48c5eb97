#pragma once

// What must be measured on real positions rather than read from the weights. All of it runs on the CPU, on `threads`
// threads or, for 0, one a core.

#include <span>
#include <vector>

#include "runtime/gate.h"
#include "weights/network.h"

namespace yagura::runtime {

// The range of each of the tower's inputs, up to its 99.999th percentile: clipping the rarest values costs less than
// the coarser steps that would hold them.
std::vector<weights::FoldedNetwork::Range> calibrate_int8(const weights::FoldedNetwork& network,
                                                          std::span<const shogi::BoardView> positions, int threads,
                                                          const OnProgress& on_progress = {});

// What a calibrated network loses against fp32 when its tower is rounded to 8 bits.
Agreement simulate_int8(const weights::FoldedNetwork& network, std::span<const Sample> samples, int threads,
                        const OnProgress& on_progress = {});

// Sets each batch norm's running mean and variance to those of the positions, and its scale and shift so that the
// network's outputs stay the same. Training, which normalises by each batch's statistics, then starts from the same
// function. A few hundred positions are enough. Clears Network::norms_folded.
void restore_statistics(weights::Network& network, std::span<const shogi::BoardView> positions, int threads = 0);

}  // namespace yagura::runtime
