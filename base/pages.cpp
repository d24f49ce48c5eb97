#include "base/pages.h"

#include <sys/mman.h>

#include <cstring>

#include "base/error.h"

namespace yagura::base {

Pages::Pages(std::size_t bytes)
    : address_(::mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)), bytes_(bytes) {
  if (address_ == MAP_FAILED) fail("cannot reserve {} MB of memory", bytes >> 20);
  ::madvise(address_, bytes, MADV_HUGEPAGE);
}

Pages::~Pages() { ::munmap(address_, bytes_); }

void Pages::touch() { std::memset(address_, 0, bytes_); }

}  // namespace yagura::base
