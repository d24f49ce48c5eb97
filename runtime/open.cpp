#include "runtime/open.h"

#include "base/error.h"
#include "base/hardware.h"
#include "runtime/cpu/cpu_evaluator.h"
#include "runtime/cuda/cuda_evaluator.h"
#include "runtime/device_name.h"
#include "runtime/synthetic.h"
#include "weights/network.h"

namespace yagura::runtime {
namespace {

// A mistyped name is an error on every device, also where it would go unused.
void check_options(const DeviceOptions& options) {
  parse_device(options.device);
  parse_precision(options.precision);
  parse_kernel(options.kernel);
}

}  // namespace

weights::Network load_model(const std::string& model) {
  return model.empty() ? weights::built_in_network() : weights::load(model);
}

bool runs_on_gpu(const weights::Network& network, const DeviceOptions& options) {
  const DeviceName::Kind kind = parse_device(options.device).kind;
  if (kind != DeviceName::Kind::kAuto) return kind == DeviceName::Kind::kCuda;
  return YAGURA_REQUIRE_GPU != 0 || (network.architecture.family == weights::Family::kResNet && base::has_nvidia_gpu());
}

std::unique_ptr<Evaluator> open_evaluator(const weights::Network& network, const DeviceOptions& options) {
  check_options(options);
  const std::string name = network.architecture.name();
  if (network.architecture.family == weights::Family::kPolicy13) {
    if (runs_on_gpu(network, options)) base::fail("policy13 plays on the CPU only; choose the device auto or cpu");
    return cpu::open_cpu_evaluator(cpu::make_model(weights::fold_plain(network)), name, options.threads);
  }
  const weights::FoldedNetwork folded = weights::fold(network);
  if (runs_on_gpu(network, options)) return open_cuda_evaluator(folded, name, options);
  return cpu::open_cpu_evaluator(cpu::make_model(folded), name, options.threads);
}

std::unique_ptr<Evaluator> open_evaluator(const std::string& model, const DeviceOptions& options) {
  check_options(options);
  if (model == "synthetic") return open_synthetic_evaluator(options.threads);
  return open_evaluator(load_model(model), options);
}

}  // namespace yagura::runtime
