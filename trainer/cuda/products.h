#pragma once

// Products on cuBLAS and convolutions on cuDNN: fp16 tensors, fp32 sums.

#include <map>
#include <memory>
#include <tuple>

#include "kernels/device.h"
#include "trainer/cuda/vendor.h"
#include "trainer/device.h"

namespace yagura::trainer::cuda {

class Products {
 public:
  // Workspaces come from `device`.
  Products(Device& device, kernels::Stream& stream, const Finder& find);

  void multiply(const Product& product);
  // The first of each shape times cuDNN's algorithms, so it cannot be recorded in a graph.
  void convolve(const Convolution& convolution);

 private:
  struct Plan {
    Owned input;
    Owned weights;
    Owned output;
    Owned convolution;
    Cudnn::Timing choice{};
    void* workspace = nullptr;
  };

  Plan make_plan(const Convolution& convolution);
  void choose_algorithm(Plan& plan, Convolution::Wanted wanted);

  Device& device_;
  kernels::Stream& stream_;
  Cudnn cudnn_;
  Cublas cublas_;
  Owned cudnn_handle_;
  Owned cublas_handle_;
  std::map<std::tuple<Convolution::Wanted, int, int, int>, Plan> plans_;
  std::span<std::byte> workspace_;  // The largest so far. One stream uses them all, so plans can share.
};

}  // namespace yagura::trainer::cuda
