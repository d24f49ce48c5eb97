#include "base/output.h"

#include <cstdio>

#include "base/error.h"

namespace yagura::base {

void check_output(const Path& output, std::span<const Path> inputs, bool force) {
  std::error_code ignored;
  if (!std::filesystem::exists(output, ignored)) return;
  for (const Path& input : inputs) {
    if (std::filesystem::equivalent(input, output, ignored))
      fail("{} is an input too; write to another name", output.string());
  }
  if (std::filesystem::is_directory(output, ignored)) fail("{} is a folder", output.string());
  if (!force && !std::filesystem::is_empty(output, ignored)) fail("{} exists; --force replaces it", output.string());
}

void hold_closed_streams() {
  for (const int number : {0, 1, 2}) {
    std::FILE* stand_in = std::fopen("/dev/null", number == 2 ? "w" : "r");
    if (stand_in != nullptr && fileno(stand_in) != number) std::fclose(stand_in);
  }
}

}  // namespace yagura::base
