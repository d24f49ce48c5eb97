#pragma once

#include <cstdint>
#include <functional>
#include <string>

#include "shogi/record_file.h"

namespace yagura::trainer {

// By extension: .7z, .zip, .tar, or a compressed tar or record, such as .tar.xz, .tgz or .csa.gz.
bool is_archive(const base::Path& path);

struct ArchiveMember {
  std::string name;
  shogi::ByteSource content;
  std::uint64_t offset;  // How much of the archive's file has been read.
};

// Streams each regular file of the archive but macOS's attribute files; nothing is written to disk. A damaged archive
// throws a base::Error, as does one that expands beyond reason.
void for_each_member(const base::Path& path, const std::function<void(const ArchiveMember&)>& visit);

}  // namespace yagura::trainer
