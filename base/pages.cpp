#include "base/pages.h"

#include <sys/mman.h>
#include <unistd.h>

#include <cstring>
#include <ctime>
#include <fstream>

#include "base/error.h"

namespace yagura::base {

Pages::Pages(std::size_t bytes)
    : address_(::mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)), bytes_(bytes) {
  if (address_ == MAP_FAILED) fail("cannot reserve {} MB of memory", bytes >> 20);
  ::madvise(address_, bytes, MADV_HUGEPAGE);
}

Pages::~Pages() { ::munmap(address_, bytes_); }

void Pages::touch() { std::memset(address_, 0, bytes_); }

std::size_t resident_bytes() {
  std::size_t mapped = 0;
  std::size_t resident = 0;
  std::ifstream("/proc/self/statm") >> mapped >> resident;
  return resident * static_cast<std::size_t>(::sysconf(_SC_PAGESIZE));
}

double processor_seconds() { return static_cast<double>(std::clock()) / CLOCKS_PER_SEC; }

}  // namespace yagura::base
