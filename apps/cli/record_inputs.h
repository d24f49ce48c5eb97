#pragma once

#include <functional>
#include <string_view>

#include "base/file.h"
#include "shogi/record.h"

namespace yagura::apps {

// Every game of a record file, an archive or a folder of either, in a fixed order. A game that cannot be read goes to
// `on_broken` with its place and cause; without one, it throws.
void for_each_input_record(const base::Path& input, const std::function<void(const shogi::Record&)>& visit,
                           const std::function<void(std::string_view error)>& on_broken = {});

}  // namespace yagura::apps
