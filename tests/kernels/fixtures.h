#pragma once

#include <gtest/gtest.h>

#include <string_view>
#include <vector>

#include "base/hardware.h"
#include "runtime/gate.h"
#include "weights/folded.h"

#ifdef YAGURA_EMULATED
#define REQUIRE_DEVICE()
#else
#define REQUIRE_DEVICE() \
  if (!::yagura::base::has_nvidia_gpu()) GTEST_SKIP() << "this machine has no GPU"
#endif

namespace yagura::tests {

// From seeded random games.
std::vector<runtime::Sample> random_samples(int count, unsigned seed);

// A random network whose INT8 ranges cover these samples.
weights::FoldedNetwork calibrated_network(std::string_view name, const std::vector<runtime::Sample>& samples);

}  // namespace yagura::tests
