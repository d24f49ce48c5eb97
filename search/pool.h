#pragma once

#include <immintrin.h>

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <mutex>
#include <vector>

#include "base/pages.h"

namespace yagura::search {

// A cell's number in its pool. 0 is none.
using CellIndex = std::uint32_t;

inline void prefetch(const void* address) { _mm_prefetch(static_cast<const char*>(address), _MM_HINT_T0); }
// Also takes the line from other cores, which an atomic add after a plain prefetch would still have to wait for.
inline void prefetch_to_write(const void* address) { _m_prefetchw(const_cast<void*>(address)); }

// A fixed number of equal cells, so memory neither fragments nor passes its cap. Threads take cells a bundle at a time
// and without a lock; giving back, which playouts never do, takes one. A free cell links to another by its `next`.
template <class Cell>
class Pool {
 public:
  static constexpr CellIndex kBundle = 64;

  // One thread's supply.
  class Purse {
   public:
    explicit Purse(Pool& pool) : pool_(pool) {}
    Purse(const Purse&) = delete;
    Purse& operator=(const Purse&) = delete;
    ~Purse() {
      while (first_ != 0) pool_.give_back(take());
    }

    // 0 when the pool is empty. The cell holds whatever it held before.
    CellIndex take() {
      if (first_ == 0) first_ = pool_.take_bundle();
      const CellIndex index = first_;
      if (index == 0) return 0;
      first_ = pool_[index].next.load(std::memory_order_relaxed);
      for (std::size_t line = 0; line < sizeof(Cell); line += 64) {
        prefetch(reinterpret_cast<const char*>(&pool_[first_]) + line);
      }
      return index;
    }
    // Takes back a cell that no other thread has seen.
    void keep(CellIndex index) {
      pool_[index].next.store(first_, std::memory_order_relaxed);
      first_ = index;
    }

   private:
    Pool& pool_;
    CellIndex first_ = 0;
  };

  explicit Pool(std::size_t bytes)
      : bundles_(bytes / (kBundle * sizeof(Cell) + sizeof(CellIndex))),
        pages_(bundles_ * kBundle * sizeof(Cell)),
        cells_(static_cast<Cell*>(pages_.data())),
        ring_(bundles_) {}

  Cell& operator[](CellIndex index) const { return cells_[index]; }

  void give_back(CellIndex index) {
    const std::lock_guard lock(giving_);
    cells_[index].next.store(loose_, std::memory_order_relaxed);
    loose_ = index;
    if (++loose_count_ < kBundle) return;
    const std::uint64_t tail = tail_.load(std::memory_order_relaxed);
    ring_[tail % bundles_].store(loose_, std::memory_order_relaxed);
    tail_.store(tail + 1, std::memory_order_release);
    loose_ = loose_count_ = 0;
  }

  // The cells that are out, to within a bundle.
  std::size_t used() const {
    const std::uint64_t tail = tail_.load();
    return (head_.load() + std::min<std::uint64_t>(fresh_.load(), bundles_) - 1 - tail) * kBundle;
  }
  std::size_t capacity() const { return (bundles_ - 1) * kBundle; }

 private:
  CellIndex take_bundle() {
    std::uint64_t head = head_.load(std::memory_order_acquire);
    while (head < tail_.load(std::memory_order_acquire)) {
      const CellIndex first = ring_[head % bundles_].load(std::memory_order_relaxed);
      if (head_.compare_exchange_weak(head, head + 1)) return first;
    }
    const std::uint64_t bundle = fresh_.fetch_add(1, std::memory_order_relaxed);
    if (bundle >= bundles_) return 0;
    const auto first = static_cast<CellIndex>(bundle * kBundle);
    touch_ahead(first);
    for (CellIndex i = 0; i < kBundle; ++i) {
      cells_[first + i].next.store(i + 1 < kBundle ? first + i + 1 : 0, std::memory_order_relaxed);
    }
    return first;
  }

  // Every thread that reaches a huge page while the system is clearing it has to wait, and all take their bundles from
  // the same one. So the one thread whose bundle lies a little before the page has it cleared early.
  void touch_ahead(std::size_t first) {
    constexpr std::size_t kHugePage = 2 << 20;
    const std::size_t ahead = first + kHugePage / 8 / sizeof(Cell);
    if (ahead >= bundles_ * kBundle) return;
    if (reinterpret_cast<std::uintptr_t>(&cells_[ahead]) % kHugePage >= kBundle * sizeof(Cell)) return;
    CellIndex none = 0;
    cells_[ahead].next.compare_exchange_strong(none, 0, std::memory_order_relaxed);  // Harmless even if it is in use.
  }

  std::size_t bundles_;
  base::Pages pages_;
  Cell* cells_;
  std::vector<std::atomic<CellIndex>> ring_;  // Bundles that came back. It has room for all, so it never overflows.

  alignas(64) std::atomic<std::uint64_t> fresh_ = 1;  // The first bundle never used. Bundle 0 holds the null cell.
  std::atomic<std::uint64_t> head_ = 0;               // Takers advance it.

  alignas(64) std::atomic<std::uint64_t> tail_ = 0;  // Advanced under giving_.
  std::mutex giving_;                                // Guards the bundle being filled.
  CellIndex loose_ = 0;
  CellIndex loose_count_ = 0;
};

}  // namespace yagura::search
