#pragma once

#include <memory>

#include "runtime/evaluator.h"

namespace yagura::runtime {

// A stand-in that costs almost nothing, for timing and testing the search: a position's hash picks a window of a table
// of random logits, and a value from 0.45 to 0.55. It is the library yagura_synthetic, which needs no network code.
// It asks for so many search threads, or with 0 for one a core.
std::unique_ptr<Evaluator> open_synthetic_evaluator(int threads = 0);

}  // namespace yagura::runtime
