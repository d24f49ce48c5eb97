#pragma once

#include <memory>

#include "runtime/open.h"
#include "weights/folded.h"

namespace yagura::runtime {

// Checks the kernels against the CPU, and cheaper arithmetic against the gate, before it returns. `name` starts the
// description.
std::unique_ptr<Evaluator> open_cuda_evaluator(const weights::FoldedNetwork& network, const std::string& name,
                                               const DeviceOptions& options);

}  // namespace yagura::runtime
