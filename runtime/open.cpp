#include "runtime/open.h"

#include <algorithm>
#include <initializer_list>

#include "base/error.h"
#include "base/hardware.h"
#include "base/text.h"
#include "runtime/cpu/cpu_evaluator.h"
#include "runtime/cuda/cuda_evaluator.h"
#include "runtime/synthetic.h"
#include "weights/network.h"

namespace yagura::runtime {
namespace {

void check_choice(std::string_view option, std::string_view value, std::initializer_list<std::string_view> choices) {
  if (std::ranges::count(choices, value) > 0) return;
  std::string list;
  for (const std::string_view choice : choices) list.append(list.empty() ? "" : ", ").append(choice);
  base::fail("unknown {} '{}'; choose from {}", option, base::excerpt(value), list);
}

void check_options(const DeviceOptions& options) {
  if (!options.device.starts_with("cuda:")) {
    check_choice("device", options.device, {"auto", "cpu", "cuda", "cuda:N", "cuda:N,M", "cuda:all"});
  }
  check_choice("precision", options.precision, {"auto", "fp32-sums", "fp16-sums", "int8"});
  check_choice("kernel", options.kernel, {"auto", "resident", "layered", "hopper"});
}

}  // namespace

weights::Network load_model(const std::string& model) {
  return model.empty() ? weights::built_in_network() : weights::load(model);
}

bool runs_on_gpu(const weights::Network& network, const DeviceOptions& options) {
  if (options.device != "auto") return options.device.starts_with("cuda");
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
  if (model == "synthetic") return open_synthetic_evaluator();
  return open_evaluator(load_model(model), options);
}

}  // namespace yagura::runtime
