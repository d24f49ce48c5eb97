#pragma once

#include <string>

#include "trainer/learner.h"

namespace yagura::trainer {

// The length of `actual - expected`, as a share of the length of `expected`.
double relative_error(const weights::Tensor& actual, const weights::Tensor& expected);

// Has the learner and the CPU work out the loss and the gradients of the first few of `positions`, and throws a
// base::Error if they differ by more than fp16 explains. The learner is left as it was, but for its scores.
// All ranks must pass the same positions.
void check_against_cpu(Learner& learner, const weights::Architecture& architecture, const Method& method,
                       const Batch& positions);

}  // namespace yagura::trainer
