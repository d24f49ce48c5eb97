#pragma once

// The file of a rollout policy: a weight for each of the search's move features.

#include <vector>

#include "base/file.h"

namespace yagura::weights {

void save_rollout(const std::vector<float>& weights, const base::Path& path);
std::vector<float> load_rollout(const base::Path& path);

}  // namespace yagura::weights
