#pragma once

#include <memory>
#include <string>
#include <vector>

#include "runtime/open.h"
#include "weights/folded.h"

namespace yagura::runtime {

// Checks the kernels against the CPU, and cheaper arithmetic against the gate, before it returns. `name` starts the
// description.
std::unique_ptr<Evaluator> open_cuda_evaluator(const weights::FoldedNetwork& network, const std::string& name,
                                               const DeviceOptions& options);

// See layer_errors(). The precision must be named.
std::vector<double> cuda_layer_errors(const weights::FoldedNetwork& network, const DeviceOptions& options);

// A line for the driver, and one for each card.
std::vector<std::string> describe_gpus();

}  // namespace yagura::runtime
