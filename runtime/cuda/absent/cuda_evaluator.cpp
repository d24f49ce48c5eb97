// Takes the place of runtime/cuda/ in a build without nvcc.

#include "runtime/cuda/cuda_evaluator.h"

#include "base/error.h"

namespace yagura::runtime {
namespace {

[[noreturn]] void refuse() {
  base::fail("this build has no GPU support; install the CUDA Toolkit and rebuild, or choose the device cpu");
}

}  // namespace

std::unique_ptr<Evaluator> open_cuda_evaluator(const weights::FoldedNetwork&, const std::string&,
                                               const DeviceOptions&) {
  refuse();
}
std::vector<double> cuda_layer_errors(const weights::FoldedNetwork&, const DeviceOptions&) { refuse(); }
std::vector<std::string> describe_gpus() { refuse(); }

}  // namespace yagura::runtime
