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

  // Another kernel may leave the sums of a pass here, from up to a block a multiprocessor, for finish() to add up.
  kernels::Float2* partials() const { return partials_; }
  void finish(const ops::Moments& moments, int blocks);

 private:
  template <class Kind>
  void launch_columns(const Kind& pass);

  kernels::Stream& stream_;
  int resident_blocks_;        // Of a column pass: one wave.
  kernels::Float2* partials_;  // [column][block]
};

}  // namespace yagura::trainer::cuda
