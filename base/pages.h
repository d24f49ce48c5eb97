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

// The memory that this process holds now, in bytes.
std::size_t resident_bytes();

// The processor time that this process has used on all its threads, user and system.
double processor_seconds();

}  // namespace yagura::base
