#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "base/file.h"

namespace yagura::apps {

// The games of a record file, an archive or a folder as `position` takes them, shuffled by the seed. None of them may
// have ended.
std::vector<std::string> read_openings(const base::Path& input, int move_limit, std::uint64_t seed);

}  // namespace yagura::apps
