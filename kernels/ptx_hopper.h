#pragma once

// The wrappers for sm_90a alone. See kernels/ptx.h.

#include "kernels/ptx.h"

namespace yagura::kernels {

// ---- Registers. All four warps of a warpgroup must call these.

template <int kCount>
YAGURA_DEVICE void give_up_registers() {
  asm volatile("setmaxnreg.dec.sync.aligned.u32 %0;" ::"n"(kCount));
}
template <int kCount>
YAGURA_DEVICE void take_registers() {
  asm volatile("setmaxnreg.inc.sync.aligned.u32 %0;" ::"n"(kCount));
}

// ---- A barrier in shared memory that is passed again and again. Its phases have the parities 0, 1, 0 and so on.

class PhaseBarrier {
 public:
  // A block barrier must follow.
  YAGURA_DEVICE void reset(int arrivals) {
    asm volatile("mbarrier.init.shared::cta.b64 [%0], %1;" ::"r"(shared_address(this)), "r"(arrivals) : "memory");
    asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
  }
  YAGURA_DEVICE void arrive() {
    asm volatile("mbarrier.arrive.shared::cta.b64 _, [%0];" ::"r"(shared_address(this)) : "memory");
  }
  // Starts a copy from global to shared memory, which arrives when it is complete.
  YAGURA_DEVICE void arrive_after_copy(void* shared, const void* global, int bytes) {
    const SharedAddress self = shared_address(this);
    asm volatile("mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;" ::"r"(self), "r"(bytes) : "memory");
    asm volatile("cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1], %2, [%3];" ::"r"(
                     shared_address(shared)),
                 "l"(global), "r"(bytes), "r"(self)
                 : "memory");
  }
  // Waits until the open phase no longer has this parity.
  YAGURA_DEVICE void wait(int parity) {
    asm volatile(
        "{\n.reg .pred passed;\nagain:\nmbarrier.try_wait.parity.shared::cta.b64 passed, [%0], %1;\n@!passed bra "
        "again;\n}" ::"r"(shared_address(this)),
        "r"(parity)
        : "memory");
  }

 private:
  std::uint64_t state_;
};

// ---- Tensor cores. All four warps of a warpgroup must call these.

// Between this and end_products(), nothing but wgmma() may touch its operands.
YAGURA_DEVICE void begin_products() { asm volatile("wgmma.fence.sync.aligned;" ::: "memory"); }
YAGURA_DEVICE void end_products() {
  asm volatile("wgmma.commit_group.sync.aligned;\nwgmma.wait_group.sync.aligned 0;" ::: "memory");
}

// Keeps the compiler from moving a use of the value across this point.
YAGURA_DEVICE void pin(float& value) { asm volatile("" : "+f"(value)::"memory"); }
YAGURA_DEVICE void pin(int& value) { asm volatile("" : "+r"(value)::"memory"); }
YAGURA_DEVICE void pin(Half2& value) { asm volatile("" : "+r"(value)::"memory"); }

// Unswizzled: blocks of 8 rows by 16 bytes, the two of a row 128 bytes apart, and the next 8 rows 256 bytes on.
YAGURA_DEVICE std::uint64_t matrix_descriptor(SharedAddress start) {
  return (start & 0x3FFFF) >> 4 | std::uint64_t{128 >> 4} << 16 | std::uint64_t{256 >> 4} << 32;
}

#define YAGURA_SUMS_4(kind, i) kind(sums[i]), kind(sums[(i) + 1]), kind(sums[(i) + 2]), kind(sums[(i) + 3])
#define YAGURA_SUMS_16(kind, i) \
  YAGURA_SUMS_4(kind, i), YAGURA_SUMS_4(kind, (i) + 4), YAGURA_SUMS_4(kind, (i) + 8), YAGURA_SUMS_4(kind, (i) + 12)
#define YAGURA_FACTORS "r"(a.word[0]), "r"(a.word[1]), "r"(a.word[2]), "r"(a.word[3]), "l"(matrix_descriptor(b))
#define YAGURA_FIRST_16 "%0, %1, %2, %3, %4, %5, %6, %7, %8, %9, %10, %11, %12, %13, %14, %15"
#define YAGURA_OPERANDS_32 \
  "{" YAGURA_FIRST_16      \
  ", %16, %17, %18, %19, %20, %21, %22, %23, %24, %25, %26, %27, %28, %29, %30, %31}, {%32, %33, %34, %35}, %36"

// For each warp, sums[16][64] += a[16][32 bytes] x b[64][32 bytes]: eight of mma()'s products side by side, laid out as
// there, with b in shared memory.
YAGURA_DEVICE void wgmma(float (&sums)[32], const Bytes16& a, SharedAddress b) {
  asm volatile("wgmma.mma_async.sync.aligned.m64n64k16.f32.f16.f16 " YAGURA_OPERANDS_32 ", 1, 1, 1, 0;"
               : YAGURA_SUMS_16("+f", 0), YAGURA_SUMS_16("+f", 16)
               : YAGURA_FACTORS);
}

YAGURA_DEVICE void wgmma(Half2 (&sums)[16], const Bytes16& a, SharedAddress b) {
  asm volatile("wgmma.mma_async.sync.aligned.m64n64k16.f16.f16.f16 {" YAGURA_FIRST_16
               "}, {%16, %17, %18, %19}, %20, 1, 1, 1, 0;"
               : YAGURA_SUMS_16("+r", 0)
               : YAGURA_FACTORS);
}

// Unsigned bytes in a, signed bytes in b.
YAGURA_DEVICE void wgmma(int (&sums)[32], const Bytes16& a, SharedAddress b) {
  asm volatile("wgmma.mma_async.sync.aligned.m64n64k32.s32.u8.s8 " YAGURA_OPERANDS_32 ", 1;"
               : YAGURA_SUMS_16("+r", 0), YAGURA_SUMS_16("+r", 16)
               : YAGURA_FACTORS);
}

#undef YAGURA_SUMS_4
#undef YAGURA_SUMS_16
#undef YAGURA_FACTORS
#undef YAGURA_FIRST_16
#undef YAGURA_OPERANDS_32

}  // namespace yagura::kernels
