#include "base/locked_file.h"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>
#include <utility>

namespace yagura::base {
namespace {

constexpr int kAppending = O_WRONLY | O_APPEND | O_CLOEXEC;

void require(bool done, const Path& path, std::string_view action) {
  if (!done) fail_on(path, action);
}

}  // namespace

LockedFile::LockedFile(Path path, int descriptor) : path_(std::move(path)), descriptor_(descriptor) {}

LockedFile::LockedFile(Path path) : LockedFile(std::move(path), -1) {
  std::error_code told_by_open;
  std::filesystem::create_directories(path_.parent_path(), told_by_open);
  descriptor_ = ::open(path_.c_str(), kAppending | O_CREAT, 0666);
  require(descriptor_ >= 0, path_, "write");
  while (::flock(descriptor_, LOCK_EX) != 0) require(errno == EINTR, path_, "lock");
}

std::unique_ptr<LockedFile> LockedFile::claim(const Path& path) {
  std::unique_ptr<LockedFile> file(new LockedFile(path, -1));
  file->descriptor_ = ::open(path.c_str(), kAppending);
  if (file->descriptor_ < 0 || ::flock(file->descriptor_, LOCK_EX | LOCK_NB) != 0) {
    require(errno == ENOENT || errno == EWOULDBLOCK, path, "lock");
    return nullptr;
  }
  return exists(path) ? std::move(file) : nullptr;  // Its last holder may have moved it meanwhile.
}

LockedFile::~LockedFile() {
  if (descriptor_ >= 0) ::close(descriptor_);
}

void LockedFile::append(std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t count = ::write(descriptor_, bytes.data(), bytes.size());
    require(count >= 0 || errno == EINTR, path_, "write");
    if (count > 0) bytes.remove_prefix(static_cast<std::size_t>(count));
  }
}

void LockedFile::move_to(const Path& path) {
  require(::fsync(descriptor_) == 0 && std::rename(path_.c_str(), path.c_str()) == 0, path, "write");
  path_ = path;
}

}  // namespace yagura::base
