#include "base/progress.h"

#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <utility>

#include "base/format.h"

namespace yagura::base {
namespace {

std::size_t terminal_width() {
  winsize size{};
  return ::ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
}

std::string bar_of(double share) {
  constexpr int kCells = 20;
  const std::string filled(static_cast<std::size_t>(kCells * share), '=');
  return base::format("[{:<{}}] {:3}%", filled, kCells, static_cast<int>(100 * share));
}

std::string clock_of(double seconds) {
  const auto whole = static_cast<std::uint64_t>(seconds);
  return whole < 3600 ? base::format("{}:{:02}", whole / 60, whole % 60)
                      : base::format("{}:{:02}:{:02}", whole / 3600, whole / 60 % 60, whole % 60);
}

}  // namespace

Progress::Progress(std::string label, std::uint64_t total, std::string unit)
    : label_(std::move(label)), total_(total), unit_(std::move(unit)), terminal_(::isatty(STDERR_FILENO) != 0) {}

Progress::~Progress() { clear(); }

void Progress::update(double done, std::string_view note) {
  using namespace std::chrono_literals;
  const auto now = Clock::now();
  if (!std::exchange(started_, true)) {
    first_ = done;
    start_ = now;
  }
  if (now - shown_ < (terminal_ ? 100ms : 30s)) return;
  shown_ = now;

  std::string line = total_ > 0 ? base::format("{} {}", label_, bar_of(std::min(done / total_, 1.0)))
                                : base::format("{} {:.0f} {}", label_, done, unit_);
  if (done > first_) {
    const double rate = (done - first_) / std::chrono::duration<double>(now - start_).count();
    if (total_ > 0) line += base::format(" {} left", clock_of(std::max(total_ - done, 0.0) / rate));
    line += rate < 10 ? base::format(", {:.2g} {}/s", rate, unit_) : base::format(", {:.0f} {}/s", rate, unit_);
  }
  line += base::format("  {}", note);
  if (terminal_) {
    base::print(stderr, "\r{}\x1b[K", line.substr(0, terminal_width() - 1));
    drawn_ = true;
  } else {
    base::print(stderr, "{}\n", line);
  }
}

void Progress::log(std::string_view line) {
  clear();
  base::print(stderr, "{}\n", line);
}

void Progress::clear() {
  if (std::exchange(drawn_, false)) std::fputs("\r\x1b[K", stderr);
}

}  // namespace yagura::base
