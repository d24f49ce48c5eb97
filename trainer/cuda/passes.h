#pragma once

#include "kernels/device.h"
#include "kernels/vectors.h"
#include "trainer/device.h"

namespace yagura::trainer::cuda {

// Launches passes as kernels.
class Passes {
 public:
  Passes(Device& device, kernels::Stream& stream, int multiprocessors);

  void launch(const Pass& pass);

 private:
  template <class Kind>
  void launch_columns(const Kind& pass);

  kernels::Stream& stream_;
  int resident_blocks_;        // Of a column pass: one wave.
  kernels::Float2* partials_;  // [column][block]
};

}  // namespace yagura::trainer::cuda
