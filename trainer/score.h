#pragma once

// A finished network's figures on data, as the engine's back ends run it. They are those that training reports.

#include <cstdint>
#include <vector>

#include "base/file.h"
#include "runtime/evaluator.h"
#include "trainer/metrics.h"

namespace yagura::trainer {

// The value's target is the result alone.
struct Score : Measures {
  std::uint64_t positions = 0;
};

// `files` are any that training takes.
Score score(runtime::Evaluator& evaluator, const std::vector<base::Path>& files, bool show_progress = false);

}  // namespace yagura::trainer
