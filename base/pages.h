#pragma once

#include <cstddef>

namespace yagura::base {

// A large block of zeros that takes up memory only where it is touched, on huge pages where the system has them.
class Pages {
 public:
  explicit Pages(std::size_t bytes);
  Pages(const Pages&) = delete;
  Pages& operator=(const Pages&) = delete;
  ~Pages();

  void* data() const { return address_; }
  // Takes up all of it now, so that later use waits for no page fault.
  void touch();

 private:
  void* address_;
  std::size_t bytes_;
};

}  // namespace yagura::base
