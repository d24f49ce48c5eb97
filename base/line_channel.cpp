#include "base/line_channel.h"

#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <utility>

#include "base/error.h"

namespace yagura::base {

bool wait_for_descriptor(int descriptor, short events, Deadline deadline) {
  using std::chrono::milliseconds;
  for (;;) {
    const auto left = std::chrono::ceil<milliseconds>(deadline - std::chrono::steady_clock::now());
    if (left <= milliseconds(0)) return false;
    pollfd request{.fd = descriptor, .events = events};
    if (::poll(&request, 1, static_cast<int>(std::min(left, milliseconds(60'000)).count())) > 0) return true;
  }
}

LineChannel::LineChannel(LineChannel&& other) noexcept
    : descriptor_(std::exchange(other.descriptor_, -1)),
      pending_(std::move(other.pending_)),
      consumed_(other.consumed_),
      closed_(other.closed_) {}

LineChannel::~LineChannel() {
  if (descriptor_ >= 0) ::close(descriptor_);
}

std::optional<std::string> LineChannel::read_line(Deadline deadline) {
  std::size_t end = pending_.find('\n', consumed_);
  while (end == std::string::npos) {
    pending_.erase(0, std::exchange(consumed_, 0));
    closed_ = closed_ || pending_.size() > kLongestLine;
    if (closed_ || !wait_for_descriptor(descriptor_, POLLIN, deadline)) return std::nullopt;
    std::array<char, 16384> bytes;
    const ssize_t count = ::recv(descriptor_, bytes.data(), bytes.size(), MSG_DONTWAIT);
    if (count < 0 && (errno == EINTR || errno == EAGAIN)) continue;
    closed_ = count <= 0;
    const std::size_t searched = pending_.size();
    if (count > 0) pending_.append(bytes.data(), static_cast<std::size_t>(count));
    end = pending_.find('\n', searched);
  }
  std::string line = pending_.substr(consumed_, end - consumed_);
  consumed_ = end + 1;
  if (line.ends_with('\r')) line.pop_back();
  return line;
}

bool LineChannel::write_line(std::string_view line, Deadline deadline) {
  if (line.find_first_of("\r\n") != std::string_view::npos) fail("a protocol line cannot hold a line break");
  const std::string bytes = std::string(line) + '\n';
  for (std::size_t sent = 0; sent < bytes.size();) {
    const ssize_t count = ::send(descriptor_, bytes.data() + sent, bytes.size() - sent, MSG_DONTWAIT | MSG_NOSIGNAL);
    if (count >= 0) {
      sent += static_cast<std::size_t>(count);
    } else if ((errno != EINTR && errno != EAGAIN) || !wait_for_descriptor(descriptor_, POLLOUT, deadline)) {
      return false;
    }
  }
  return true;
}

}  // namespace yagura::base
