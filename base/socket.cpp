#include "base/socket.h"

#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/socket.h>

#include <cerrno>
#include <memory>
#include <system_error>

#include "base/error.h"

namespace yagura::base {
namespace {

void send_without_delay(int descriptor) {
  const int on = 1;
  ::setsockopt(descriptor, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
}

// Returns 0 or an errno.
int connect_by(int descriptor, const addrinfo& address, Deadline deadline) {
  if (descriptor < 0) return errno;
  if (::connect(descriptor, address.ai_addr, address.ai_addrlen) != 0 && errno != EINPROGRESS) return errno;
  if (!wait_for_descriptor(descriptor, POLLOUT, deadline)) return ETIMEDOUT;
  int code = 0;
  socklen_t size = sizeof code;
  ::getsockopt(descriptor, SOL_SOCKET, SO_ERROR, &code, &size);
  return code;
}

}  // namespace

LineChannel connect_to(const std::string& host, int port, std::chrono::milliseconds timeout) {
  const addrinfo wanted{.ai_socktype = SOCK_STREAM};
  addrinfo* found = nullptr;
  if (const int code = ::getaddrinfo(host.c_str(), std::to_string(port).c_str(), &wanted, &found)) {
    fail("cannot find {}: {}", host, ::gai_strerror(code));
  }
  const std::unique_ptr<addrinfo, void (*)(addrinfo*)> addresses(found, ::freeaddrinfo);
  int code = 0;
  for (const addrinfo* address = found; address != nullptr; address = address->ai_next) {
    const int descriptor = ::socket(address->ai_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    LineChannel channel(descriptor);
    code = connect_by(descriptor, *address, deadline_in(timeout));
    if (code != 0) continue;
    send_without_delay(descriptor);
    return channel;
  }
  fail("cannot connect to {}:{}: {}", host, port, std::generic_category().message(code));
}

LoopbackListener::LoopbackListener() : LineChannel(::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)) {
  sockaddr_in address{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
  auto* generic = reinterpret_cast<sockaddr*>(&address);
  socklen_t size = sizeof address;
  if (::bind(descriptor(), generic, size) != 0 || ::listen(descriptor(), 4) != 0 ||
      ::getsockname(descriptor(), generic, &size) != 0) {
    fail("cannot listen on the loopback interface: {}", std::generic_category().message(errno));
  }
  port_ = ntohs(address.sin_port);
}

std::optional<LineChannel> LoopbackListener::accept(Deadline deadline) {
  if (!wait_for_descriptor(descriptor(), POLLIN, deadline)) return std::nullopt;
  const int accepted = ::accept4(descriptor(), nullptr, nullptr, SOCK_CLOEXEC);
  if (accepted < 0) return std::nullopt;
  send_without_delay(accepted);
  return LineChannel(accepted);
}

}  // namespace yagura::base
