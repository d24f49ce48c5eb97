#pragma once

#include <optional>
#include <string>

#include "base/line_channel.h"

namespace yagura::base {

// Opens a TCP connection that sends each line at once. Throws Error if no address of the host answers in time.
LineChannel connect_to(const std::string& host, int port, std::chrono::milliseconds timeout);

// Accepts TCP connections from this machine only, on a free port.
class LoopbackListener : private LineChannel {
 public:
  LoopbackListener();

  int port() const { return port_; }
  std::optional<LineChannel> accept(Deadline deadline);

 private:
  int port_ = 0;
};

}  // namespace yagura::base
