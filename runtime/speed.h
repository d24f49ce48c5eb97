#pragma once

#include "runtime/evaluator.h"
#include "weights/folded.h"

namespace yagura::runtime {

// Wall time on real positions, from filling a batch to reading its results.
struct Speed {
  double latency_ms = 0;  // Of a lone batch: the median.
  double per_second = 0;  // Positions, with as many batches in flight as the search would keep.
};

// Takes about `seconds`, or a few batches if that is longer.
Speed measure_speed(Evaluator& evaluator, int batch_size, double seconds);

// Multiplications and additions for one position, taps off the board included, as peak rates are quoted.
double operations(const weights::FoldedNetwork& network);

}  // namespace yagura::runtime
