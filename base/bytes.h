#pragma once

// Plain values to and from the bytes of binary files, as they lie in memory.

#include <bit>
#include <cstring>
#include <string>
#include <string_view>

#include "base/error.h"

namespace yagura::base {

static_assert(std::endian::native == std::endian::little);

template <class T>
void append_bytes(std::string& out, const T& value) {
  out.append(reinterpret_cast<const char*>(&value), sizeof value);
}

// Removes a value from the front of `bytes`.
template <class T>
T take_bytes(std::string_view& bytes) {
  if (bytes.size() < sizeof(T)) fail("the file is truncated");
  T value{};
  std::memcpy(&value, &bytes.front(), sizeof value);
  bytes.remove_prefix(sizeof value);
  return value;
}

}  // namespace yagura::base
