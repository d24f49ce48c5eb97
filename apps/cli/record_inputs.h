#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "base/file.h"
#include "shogi/record.h"

namespace yagura::apps {

// Every game of a record file, an archive or a folder of either, in a fixed order. A game that cannot be read goes to
// `on_broken` with its place and cause; without one, it throws.
void for_each_input_record(const base::Path& input, const std::function<void(const shogi::Record&)>& visit,
                           const std::function<void(std::string_view error)>& on_broken = {});

// The games of such an input as `position` takes them, shuffled by the seed. None of them may have ended.
std::vector<std::string> read_openings(const base::Path& input, int move_limit, std::uint64_t seed);

}  // namespace yagura::apps
