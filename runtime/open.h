#pragma once

#include <memory>
#include <string>

#include "runtime/evaluator.h"

namespace yagura::weights {
struct Network;
}

namespace yagura::runtime {

// Where and how a network runs. The strings are as users type them, and a bad one is an error that lists the choices.
struct DeviceOptions {
  std::string device = "auto";     // auto, cpu, cuda, cuda:N, cuda:N,M,... or cuda:all
  std::string precision = "auto";  // On a GPU: auto, fp32-sums, fp16-sums or int8
  std::string kernel = "auto";     // On a GPU: auto, ampere, resident, layered, hopper or spread
  bool graphs = true;              // On a GPU: launch through CUDA graphs
  bool gated = true;               // On a GPU: refuse a precision that fails the gate. Only benchmarks turn this off.
  int threads = 0;                 // On the CPU: 0 is one a core
};

// A .safetensors or .onnx file, or for an empty name the built-in network.
weights::Network load_model(const std::string& model);

// `auto` takes the CPU only on a machine with no NVIDIA GPU: one that is there but fails is an error.
bool runs_on_gpu(const weights::Network& network, const DeviceOptions& options);
std::unique_ptr<Evaluator> open_evaluator(const weights::Network& network, const DeviceOptions& options);

// `model` is a .safetensors or .onnx file, empty for the built-in network, or "synthetic" for the benchmarks' stand-in.
std::unique_ptr<Evaluator> open_evaluator(const std::string& model, const DeviceOptions& options);

}  // namespace yagura::runtime
