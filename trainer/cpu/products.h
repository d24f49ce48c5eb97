#pragma once

#include <vector>

#include "base/thread_pool.h"
#include "trainer/device.h"

namespace yagura::trainer::cpu {

// Matrix products of floats. Results depend on the pool's size, but not on its timing.
class Products {
 public:
  explicit Products(base::ThreadPool& pool) : pool_(pool), partials_(pool.size()) {}

  void multiply(const Product& product);

 private:
  void add_partials(float* to, std::size_t size, float beta) const;

  base::ThreadPool& pool_;
  std::vector<std::vector<float>> partials_;  // One a share.
};

}  // namespace yagura::trainer::cpu
