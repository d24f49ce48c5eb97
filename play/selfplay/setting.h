#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <variant>

namespace yagura::play {

// A field under its option's name, so that one list serves the command line, the checks and a run's saved settings.
struct Setting {
  const char* name;
  std::variant<int*, std::uint64_t*, double*, std::string*> field;
  const char* help;
  double low = 0;  // The range of an int or a double.
  double high = 0;
};

// Throws a base::Error for a number out of its range.
void check_ranges(std::span<const Setting> settings);

}  // namespace yagura::play
