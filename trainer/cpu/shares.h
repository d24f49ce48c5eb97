#pragma once

#include "base/thread_pool.h"

namespace yagura::trainer::cpu {

// Calls `body` with the index, the first item and the end of each of the pool's equal shares of `count`.
template <class Body>
void for_shares(base::ThreadPool& pool, int count, Body body) {
  const std::size_t shares = pool.size();
  pool.for_each(shares, [&](std::size_t i, int) {
    body(i, static_cast<int>(count * i / shares), static_cast<int>(count * (i + 1) / shares));
  });
}

}  // namespace yagura::trainer::cpu
