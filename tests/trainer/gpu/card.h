#pragma once

// What the GPU tests run on: emulated.cpp in one program, and hardware.cpp in another.

#include <string>

#include "kernels/device.h"
#include "trainer/cuda/vendor.h"

namespace yagura::trainer {

// Why `cards` GPUs cannot be had, or nothing if they can.
std::string lack_of_cards(int cards);
void* find_for_tests(cuda::Library library, const char* name);

inline int hopper_card() { return kernels::device_count() - 1; }
inline std::string lack_of_hopper() {
  if (std::string lack = lack_of_cards(1); !lack.empty()) return lack;
  return kernels::device_info(hopper_card()).capability == kernels::kHopperCapability ? "" : "there is no Hopper card";
}

}  // namespace yagura::trainer
