#pragma once

#include <chrono>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

namespace yagura::base {

using Deadline = std::chrono::steady_clock::time_point;

inline Deadline deadline_in(std::chrono::milliseconds wait) { return std::chrono::steady_clock::now() + wait; }

// Whether one of the poll() events came before the deadline.
bool wait_for_descriptor(int descriptor, short events, Deadline deadline);

// Lines of text to and from a child process or a network peer. One thread may read while another writes.
class LineChannel {
 public:
  // A longer line closes the channel, so that a peer cannot fill the memory.
  static constexpr std::size_t kLongestLine = std::size_t{1} << 20;

  // Takes over a connected stream socket.
  explicit LineChannel(int descriptor) : descriptor_(descriptor) {}
  LineChannel(LineChannel&& other) noexcept;
  LineChannel& operator=(LineChannel&&) = delete;
  ~LineChannel();

  // The next line without its LF or CRLF. Nothing once the deadline has passed or the peer has gone: see closed().
  std::optional<std::string> read_line(Deadline deadline);
  // Whether reading has met the end of the stream.
  bool closed() const { return closed_; }

  // Adds the LF. False if the peer has gone or has not taken the line in time. A line that holds a line break would
  // arrive as two commands, and is an Error.
  bool write_line(std::string_view line, Deadline deadline = deadline_in(std::chrono::seconds(10)));

 protected:
  int descriptor() const { return descriptor_; }

 private:
  int descriptor_;
  std::string pending_;
  std::size_t consumed_ = 0;  // The bytes of pending_ that have been returned.
  bool closed_ = false;
};

}  // namespace yagura::base
