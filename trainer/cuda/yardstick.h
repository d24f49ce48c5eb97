#pragma once

// What `yagura bench infer` is measured against: a tower on cuDNN's fused convolutions. It has no stem, heads or
// transfers, which favours cuDNN.

#include "trainer/cuda/vendor.h"

namespace yagura::trainer::cuda {

struct TowerTrial {
  int card = 0;
  int blocks = 0;
  int channels = 0;
  int batch = 0;
  double seconds = 1;
};

// Milliseconds for one batch in a CUDA graph, with fp32 sums: cuDNN fuses no others.
double time_cudnn_tower(const TowerTrial& trial, const Finder& find = find_installed);

}  // namespace yagura::trainer::cuda
