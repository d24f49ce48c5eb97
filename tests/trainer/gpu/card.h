#pragma once

// What the GPU tests run on: emulated.cpp in one program, and hardware.cpp in another.

#include <string>

#include "trainer/cuda/vendor.h"

namespace yagura::trainer {

// Why `cards` GPUs cannot be had, or nothing if they can.
std::string lack_of_cards(int cards);
void* find_for_tests(cuda::Library library, const char* name);

}  // namespace yagura::trainer
