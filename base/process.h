#pragma once

#include <string>
#include <vector>

#include "base/file.h"
#include "base/line_channel.h"

namespace yagura::base {

// Splits a command at blanks, except inside single or double quotes. Nothing is expanded.
std::vector<std::string> split_command(std::string_view command);

// A child process whose standard input and output are a line channel. It shares our standard error.
// It never outlives this object, nor the thread that started it.
class Process {
 public:
  // No shell is involved. A program named without a slash is looked up in PATH. The child runs in `folder` if one is
  // given. Throws Error if it cannot be started.
  explicit Process(const std::vector<std::string>& arguments, const Path& folder = {});
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  // Kills the child and whatever it started.
  ~Process();

  LineChannel& channel() { return *channel_; }

 private:
  int id_ = 0;
  std::optional<LineChannel> channel_;
};

}  // namespace yagura::base
