#pragma once

// Matrix products on cuBLAS: fp16 matrices, fp32 sums.

#include "kernels/device.h"
#include "trainer/cuda/vendor.h"
#include "trainer/device.h"

namespace yagura::trainer::cuda {

class Products {
 public:
  // The workspace comes from `device`.
  Products(Device& device, kernels::Stream& stream, const Finder& find);

  void multiply(const Product& product);

 private:
  Cublas cublas_;
  Owned handle_;
};

}  // namespace yagura::trainer::cuda
