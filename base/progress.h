#pragma once

#include <chrono>
#include <cstdint>
#include <string>
#include <string_view>

namespace yagura::base {

// A progress bar on standard error: redrawn in place on a terminal, a line every half minute in a log.
// One thread at a time may use it.
class Progress {
 public:
  // A total of 0 means unknown: the count and the rate are shown without a bar.
  Progress(std::string label, std::uint64_t total, std::string unit);
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress();

  // The rate counts from the first call, and is shown once there is one.
  void update(double done, std::string_view note = {});
  // Prints a line that stays, above the bar.
  void log(std::string_view line);
  // Wipes the bar until the next update, so that other output starts on a clean line.
  void clear();

 private:
  using Clock = std::chrono::steady_clock;

  std::string label_;
  double total_;
  std::string unit_;
  bool terminal_;
  bool drawn_ = false;
  bool started_ = false;
  double first_ = 0;  // Resumed work starts above zero, and must not count toward the rate.
  Clock::time_point start_ = Clock::now();
  Clock::time_point shown_ = start_;
};

}  // namespace yagura::base
