// Takes the place of runtime/cuda/ in a build without nvcc.

#include "runtime/cuda/cuda_evaluator.h"

#include "base/error.h"

namespace yagura::runtime {

std::unique_ptr<Evaluator> open_cuda_evaluator(const weights::FoldedNetwork& /*network*/, const std::string& /*name*/,
                                               const DeviceOptions& /*options*/) {
  base::fail("this build has no GPU support; install the CUDA Toolkit and rebuild, or choose the device cpu");
}

}  // namespace yagura::runtime
