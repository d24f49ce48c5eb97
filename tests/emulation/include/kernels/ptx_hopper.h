#pragma once

// Stands in for kernels/ptx_hopper.h, which documents these, when kernels are compiled for the host.

#include <cstring>

#include "kernels/ptx.h"

namespace yagura::kernels {

template <int kCount>
void give_up_registers() {}
template <int kCount>
void take_registers() {}

inline void sync_cluster() { emulation::wait_for_cluster(); }
inline void publish_to_copies() {}

class PhaseBarrier {
 public:
  void reset(int arrivals) {
    parity_ = awaited_bytes_ = 0;
    awaited_ = arrivals_ = arrivals;
  }
  // Whoever waited acts at once, which shows an arrival that came too early.
  void arrive() {
    if (count(1, 0)) emulation::let_others_run();
  }
  void arrive_in_block(int rank) { twin(rank).arrive(); }
  void arrive_and_expect(int bytes) { count(1, -bytes); }
  // Copies land at once, and so spoil what is still being read.
  void copy_in(void* shared, const void* source, int bytes) {
    const auto bits = reinterpret_cast<std::uintptr_t>(shared) | reinterpret_cast<std::uintptr_t>(source) | bytes;
    if (bits % 16 != 0) emulation::trap("a bulk copy is misaligned");
    std::memcpy(shared, source, bytes);
    count(0, bytes);
  }
  void copy_to_block(int rank, const void* shared, int bytes) {
    twin(rank).copy_in(emulation::in_block(rank, shared), shared, bytes);
  }
  void wait(int parity) const { emulation::wait_while_equal(parity_, parity); }

 private:
  PhaseBarrier& twin(int rank) const { return *static_cast<PhaseBarrier*>(emulation::in_block(rank, this)); }

  // Returns whether the phase ends.
  bool count(int arrivals, int bytes) {
    awaited_ -= arrivals;
    awaited_bytes_ -= bytes;
    if (awaited_ < 0) emulation::trap("a barrier is not ready for another arrival");
    if (awaited_ > 0 || awaited_bytes_ != 0) return false;
    awaited_ = arrivals_;
    parity_ ^= 1;
    return true;
  }

  unsigned parity_;
  int awaited_;
  int arrivals_;
  int awaited_bytes_;
};

// Products run as late as they may: in end_products().
inline void begin_products() {}
inline void end_products() { emulation::run_deferred(); }
template <class T>
void pin(T& /*value*/) {}

inline std::uint64_t matrix_descriptor(SharedAddress start) { return start / 16; }
void wgmma(std::span<float> sums, const Bytes16& a, std::uint64_t b);
void wgmma(std::span<int> sums, const Bytes16& a, std::uint64_t b);

}  // namespace yagura::kernels
