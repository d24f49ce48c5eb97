#pragma once

// Shared libraries that are loaded only when some work needs them.

#include <string_view>

#include "base/file.h"

namespace yagura::base {

// The system's name for a library: libcudnn.so.9 for "cudnn" and 9.
Path library_name(std::string_view name, int version);

// A file in the folder of the running program.
Path beside_program(std::string_view name);

// Loads the library, for good, and gives the function's address. A bare name is looked for where the system keeps
// libraries. Throws Error if either is missing.
void* find_function(const Path& library, const char* name);

}  // namespace yagura::base
