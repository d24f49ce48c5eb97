#pragma once

#include <span>

#include "base/file.h"

namespace yagura::base {

// Throws a base::Error if writing `output` would destroy something: one of the inputs or, unless forced, any content.
void check_output(const Path& output, std::span<const Path> inputs, bool force);

}  // namespace yagura::base
