#pragma once

#include <span>

#include "base/file.h"

namespace yagura::base {

// Throws a base::Error if writing `output` would destroy something: one of the inputs or, unless forced, any content.
void check_output(const Path& output, std::span<const Path> inputs, bool force);

// A standard stream that was closed would give its number to the first file opened, and what is printed would end up
// in that file. Results must still fail to be written, and logs are dropped.
void hold_closed_streams();

}  // namespace yagura::base
