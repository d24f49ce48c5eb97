#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "base/file.h"

namespace yagura::trainer {

struct InputFile {
  std::string path;    // Far smaller than a base::Path, and there may be millions.
  std::uint64_t size;  // 0 for a pipe.

  auto operator<=>(const InputFile&) const = default;
};

// The inputs in their order, each folder replaced by the records and archives below it, sorted.
std::vector<InputFile> list_files(const std::vector<base::Path>& inputs);

// macOS leaves a "._" file of attributes beside each file that it copies.
inline bool is_attribute_file(const base::Path& path) { return path.filename().string().starts_with("._"); }

}  // namespace yagura::trainer
