#pragma once

// 3x3 convolutions on cuDNN's graph API: fp16 tensors with channels last, fp32 sums.

#include <functional>
#include <map>
#include <tuple>
#include <vector>

#include "kernels/device.h"
#include "trainer/cuda/vendor.h"
#include "trainer/device.h"

namespace yagura::trainer::cuda {

// With a bias, a convolution's output is relu(sums + skip + bias). The skip may be null.
struct Epilogue {
  void* bias = nullptr;
  void* skip = nullptr;
};

class Convolutions {
 public:
  Convolutions(kernels::Stream& stream, const Finder& find);

  // The first of each shape times cuDNN's kernels for it, so it cannot be recorded in a graph.
  void run(const Convolution& convolution, const Epilogue& epilogue = {});

 private:
  struct Plan {
    Owned steps;
    kernels::DeviceArray<std::byte> workspace;
  };

  Plan fastest_plan(Convolution convolution, const Epilogue& epilogue);
  void execute(const Plan& plan, const Convolution& convolution, const Epilogue& epilogue);

  kernels::Stream& stream_;
  Cudnn cudnn_;
  Owned handle_;
  std::vector<Owned> descriptors_;  // What the plans were made from, which must outlive them.
  std::map<std::tuple<Convolution::Wanted, int, int, int, bool, bool, bool>, Plan> plans_;
};

// The least time that `work` takes in a graph, over about `seconds`. It runs once before that, outside the graph.
double milliseconds_in_graph(kernels::Stream& stream, const std::function<void()>& work, double seconds);

}  // namespace yagura::trainer::cuda
