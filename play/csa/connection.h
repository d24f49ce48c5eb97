#pragma once

#include <chrono>
#include <optional>
#include <string>

#include "base/error.h"
#include "base/line_channel.h"

namespace yagura::play::csa {

struct Account {
  std::string host;
  int port = 4081;
  std::string name;
  std::string password;                          // It goes to the server, and into no message.
  std::chrono::milliseconds keep_alive{60'000};  // The protocol allows one at most every 30 s.
};

// A logged-in connection to a CSA server. Every failure is a base::Error.
class Connection {
 public:
  explicit Connection(const Account& account);
  Connection(const Connection&) = delete;
  Connection& operator=(const Connection&) = delete;
  ~Connection();

  void send(std::string_view line);
  // The next line that is not empty, or nothing after `wait`. Keeps the connection alive meanwhile.
  std::optional<std::string> receive(std::chrono::milliseconds wait);
  // The same, for as long as it takes.
  std::string receive();

 private:
  base::LineChannel channel_;
  std::chrono::milliseconds keep_alive_;
  base::Deadline next_keep_alive_;
};

}  // namespace yagura::play::csa
