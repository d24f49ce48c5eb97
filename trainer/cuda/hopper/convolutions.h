#pragma once

// 3x3 convolutions on wgmma, for an H100 or H200: fp16 tensors with channels last, fp32 sums.
//
// Both kernels work a file at a time, with the same squares of several boards side by side. So a tap is a whole number
// of rows away, the copy engine supplies the zeros beyond the first and last rank, and the taps beyond the first and
// last file are left out.

#include "kernels/device.h"
#include "kernels/vectors.h"
#include "trainer/device.h"

namespace yagura::trainer::cuda::hopper {

// Returns the number of blocks. Unless it is null, `moments` gets each block's sum and sum of squares of what the
// convolution gives, as [channel][block].
int convolve(const Convolution& convolution, kernels::Float2* moments, int multiprocessors, kernels::Stream& stream);

// The fp16 numbers of scratch that the next function needs.
std::size_t weight_gradient_scratch(const Convolution& convolution, int multiprocessors);
void find_weight_gradient(const Convolution& convolution, void* scratch, int multiprocessors, kernels::Stream& stream);

}  // namespace yagura::trainer::cuda::hopper
