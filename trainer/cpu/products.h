#pragma once

#include <vector>

#include "base/thread_pool.h"
#include "trainer/device.h"

namespace yagura::trainer::cpu {

// Matrix products and convolutions of floats. Results depend on the pool's size, but not on its timing.
class Products {
 public:
  explicit Products(base::ThreadPool& pool) : pool_(pool), scratch_(pool.size()) {}

  void multiply(const Product& product);
  void convolve(const Convolution& convolution);

 private:
  struct Scratch {
    std::vector<float> patches;
    std::vector<float> partial;
  };

  // Calls `body` with each of the pool's equal shares of `count`.
  void share(int count, const std::function<void(int first, int end, Scratch& scratch)>& body);
  void add_partials(float* to, std::size_t size, float beta) const;

  base::ThreadPool& pool_;
  std::vector<Scratch> scratch_;  // One a share.
};

}  // namespace yagura::trainer::cpu
