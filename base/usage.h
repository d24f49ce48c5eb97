#pragma once

#include <cstddef>

namespace yagura::base {

// The memory that this process holds now, in bytes.
std::size_t resident_bytes();

// The processor time that this process has used on all its threads, user and system.
double processor_seconds();

}  // namespace yagura::base
