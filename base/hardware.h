#pragma once

namespace yagura::base {

// Whether an NVIDIA GPU is plugged in, with or without a working driver.
bool has_nvidia_gpu();

}  // namespace yagura::base
