#pragma once

namespace yagura::base {

// Whether an NVIDIA GPU is plugged in, with or without a working driver.
bool has_nvidia_gpu();

// Whether the processor has AVX-512, and the system lets programs use it.
bool has_avx512();

}  // namespace yagura::base
