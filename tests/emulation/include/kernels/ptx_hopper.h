#pragma once

// Stands in for kernels/ptx_hopper.h, which documents these, when kernels are compiled for the host.

#include <cstring>

#include "kernels/ptx.h"

namespace yagura::kernels {

template <int kCount>
void give_up_registers() {}
template <int kCount>
void take_registers() {}

class PhaseBarrier {
 public:
  void reset(int arrivals) {
    parity_ = 0;
    awaited_ = arrivals_ = static_cast<std::int16_t>(arrivals);
  }
  // Whoever waited acts at once, which shows an arrival that came too early.
  void arrive() {
    if (count_arrival()) emulation::let_others_run();
  }
  // The copy lands at once, and so spoils a stage that is still being read.
  void arrive_after_copy(void* shared, const void* global, int bytes) {
    std::memcpy(shared, global, bytes);
    count_arrival();
  }
  void wait(int parity) const { emulation::wait_while_equal(parity_, parity); }

 private:
  bool count_arrival() {
    if (--awaited_ > 0) return false;
    awaited_ = arrivals_;
    parity_ ^= 1;
    return true;
  }

  unsigned parity_;
  std::int16_t awaited_;
  std::int16_t arrivals_;
};

// Products run as late as they may: in end_products().
inline void begin_products() {}
inline void end_products() { emulation::run_deferred(); }
template <class T>
void pin(T& /*value*/) {}

void wgmma(float (&sums)[32], const Bytes16& a, SharedAddress b);
void wgmma(Half2 (&sums)[16], const Bytes16& a, SharedAddress b);
void wgmma(int (&sums)[32], const Bytes16& a, SharedAddress b);

}  // namespace yagura::kernels
