#pragma once

#include <memory>

#include "trainer/cuda/vendor.h"
#include "trainer/device.h"

namespace yagura::trainer::cuda {

// The device belongs to the calling thread. With several ranks, all must call this together.
std::unique_ptr<Device> open_gpu(int card, Ranks& ranks, const Finder& find = find_installed,
                                 Kernels chosen = Kernels::kAuto);

}  // namespace yagura::trainer::cuda
