#pragma once

#include <fmt/core.h>

#include <stdexcept>
#include <utility>

namespace yagura::base {

// A failure that the user can act on. The message names the place, the cause and, where there is one, the way out.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

template <class... Args>
[[noreturn]] void fail(fmt::format_string<Args...> format, Args&&... args) {
  throw Error(fmt::format(format, std::forward<Args>(args)...));
}

}  // namespace yagura::base
