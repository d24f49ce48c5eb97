#pragma once

#include <string_view>

#include "base/error.h"
#include "kernels/device.h"

namespace yagura::kernels {

inline void require_hopper(const DeviceInfo& card, std::string_view kernel) {
  if (card.capability == kHopperCapability) return;
  base::fail("the {} kernel needs an H100 or H200, not {}; choose the kernel auto", kernel, card.name);
}

}  // namespace yagura::kernels
