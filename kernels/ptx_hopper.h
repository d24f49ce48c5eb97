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

// ---- Clusters

// Every thread of every block in the cluster.
YAGURA_DEVICE void sync_cluster() { asm volatile("barrier.cluster.arrive;\nbarrier.cluster.wait;" ::: "memory"); }

// The same place in the shared memory of another block of the cluster.
YAGURA_DEVICE SharedAddress address_in_block(int rank, const void* shared) {
  SharedAddress address;
  asm("mapa.shared::cluster.u32 %0, %1, %2;" : "=r"(address) : "r"(shared_address(shared)), "r"(rank));
  return address;
}

// Lets bulk copies see what this thread has written to shared memory, once a barrier has followed.
YAGURA_DEVICE void publish_to_copies() { asm volatile("fence.proxy.async.shared::cta;" ::: "memory"); }

// ---- A barrier in shared memory that is passed again and again. Its phases have the parities 0, 1, 0 and so on.

class PhaseBarrier {
 public:
  // A barrier of the block, or of the cluster if there is one, must follow.
  YAGURA_DEVICE void reset(int arrivals) {
    asm volatile("mbarrier.init.shared::cta.b64 [%0], %1;" ::"r"(shared_address(this)), "r"(arrivals) : "memory");
    asm volatile("fence.mbarrier_init.release.cluster;" ::: "memory");
    publish_to_copies();
  }
  YAGURA_DEVICE void arrive() {
    asm volatile("mbarrier.arrive.shared::cta.b64 _, [%0];" ::"r"(shared_address(this)) : "memory");
  }
  // Arrives at this barrier's twin in a block of the cluster.
  YAGURA_DEVICE void arrive_in_block(int rank) {
    asm volatile("mbarrier.arrive.shared::cluster.b64 _, [%0];" ::"r"(address_in_block(rank, this)) : "memory");
  }
  // The phase also stays open until copies have brought this many bytes. They may have landed already.
  YAGURA_DEVICE void arrive_and_expect(int bytes) {
    asm volatile("mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;" ::"r"(shared_address(this)), "r"(bytes)
                 : "memory");
  }
  // Starts a copy from global to shared memory, which this barrier counts. All three are multiples of 16.
  YAGURA_DEVICE void copy_in(void* shared, const void* global, int bytes) {
    asm volatile("cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1], %2, [%3];" ::"r"(
                     shared_address(shared)),
                 "l"(global), "r"(bytes), "r"(shared_address(this))
                 : "memory");
  }
  // Starts a copy of shared memory to the same place in another block, which this barrier's twin there counts.
  YAGURA_DEVICE void copy_to_block(int rank, const void* shared, int bytes) {
    asm volatile("cp.async.bulk.shared::cluster.shared::cta.mbarrier::complete_tx::bytes [%0], [%1], %2, [%3];" ::"r"(
                     address_in_block(rank, shared)),
                 "r"(shared_address(shared)), "r"(bytes), "r"(address_in_block(rank, this))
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

// Unswizzled: blocks of 8 rows by 16 bytes, the two of a row 128 bytes apart, and the next 8 rows 256 bytes on.
// Adding 1 to it moves the start by 16 bytes.
YAGURA_DEVICE std::uint64_t matrix_descriptor(SharedAddress start) {
  return (start & 0x3FFFF) >> 4 | std::uint64_t{128 >> 4} << 16 | std::uint64_t{256 >> 4} << 32;
}

// An instruction names each of its registers, so these lists grow by eight sums at a time.
// clang-format off
#define YAGURA_EIGHT(kind, i) kind(sums[i]), kind(sums[i + 1]), kind(sums[i + 2]), kind(sums[i + 3]), \
                              kind(sums[i + 4]), kind(sums[i + 5]), kind(sums[i + 6]), kind(sums[i + 7])
#define YAGURA_SUMS_16(kind) YAGURA_EIGHT(kind, 0), YAGURA_EIGHT(kind, 8)
#define YAGURA_SUMS_24(kind) YAGURA_SUMS_16(kind), YAGURA_EIGHT(kind, 16)
#define YAGURA_SUMS_32(kind) YAGURA_SUMS_24(kind), YAGURA_EIGHT(kind, 24)
#define YAGURA_SUMS_48(kind) YAGURA_SUMS_32(kind), YAGURA_EIGHT(kind, 32), YAGURA_EIGHT(kind, 40)
#define YAGURA_SUMS_56(kind) YAGURA_SUMS_48(kind), YAGURA_EIGHT(kind, 48)
#define YAGURA_SUMS_64(kind) YAGURA_SUMS_56(kind), YAGURA_EIGHT(kind, 56)
#define YAGURA_SUMS_96(kind) YAGURA_SUMS_64(kind), YAGURA_EIGHT(kind, 64), YAGURA_EIGHT(kind, 72), \
                             YAGURA_EIGHT(kind, 80), YAGURA_EIGHT(kind, 88)
#define YAGURA_NAMES_16 "%0, %1, %2, %3, %4, %5, %6, %7, %8, %9, %10, %11, %12, %13, %14, %15"
#define YAGURA_NAMES_24 YAGURA_NAMES_16 ", %16, %17, %18, %19, %20, %21, %22, %23"
#define YAGURA_NAMES_32 YAGURA_NAMES_24 ", %24, %25, %26, %27, %28, %29, %30, %31"
#define YAGURA_NAMES_48 YAGURA_NAMES_32 ", %32, %33, %34, %35, %36, %37, %38, %39, %40, %41, %42, %43, %44, %45, %46, %47"
#define YAGURA_NAMES_56 YAGURA_NAMES_48 ", %48, %49, %50, %51, %52, %53, %54, %55"
#define YAGURA_NAMES_64 YAGURA_NAMES_56 ", %56, %57, %58, %59, %60, %61, %62, %63"
#define YAGURA_NAMES_96 YAGURA_NAMES_64 ", %64, %65, %66, %67, %68, %69, %70, %71, %72, %73, %74, %75, %76, %77, %78, %79" \
                                        ", %80, %81, %82, %83, %84, %85, %86, %87, %88, %89, %90, %91, %92, %93, %94, %95"
#define YAGURA_FACTORS "r"(a.word[0]), "r"(a.word[1]), "r"(a.word[2]), "r"(a.word[3]), "l"(b)

// For each warp, sums[16][n] += a[16][32 bytes] x b[n][32 bytes]: n / 8 of mma()'s products side by side, laid out as
// there, with b a matrix_descriptor(). The operands are fp16, or unsigned bytes in a and signed bytes in b.
#define YAGURA_WGMMA(n, count, factors)                                                                              \
  YAGURA_DEVICE void wgmma(float (&sums)[count], const Bytes16& a, std::uint64_t b) {                                \
    asm volatile("wgmma.mma_async.sync.aligned.m64n" #n "k16.f32.f16.f16 {" YAGURA_NAMES_##count "}, " factors       \
                 ", 1, 1, 1, 0;" : YAGURA_SUMS_##count("+f") : YAGURA_FACTORS);                                      \
  }                                                                                                                  \
  YAGURA_DEVICE void wgmma(int (&sums)[count], const Bytes16& a, std::uint64_t b) {                                  \
    asm volatile("wgmma.mma_async.sync.aligned.m64n" #n "k32.s32.u8.s8 {" YAGURA_NAMES_##count "}, " factors ", 1;"  \
                 : YAGURA_SUMS_##count("+r") : YAGURA_FACTORS);                                                      \
  }
YAGURA_WGMMA(32, 16, "{%16, %17, %18, %19}, %20")
YAGURA_WGMMA(48, 24, "{%24, %25, %26, %27}, %28")
YAGURA_WGMMA(64, 32, "{%32, %33, %34, %35}, %36")
YAGURA_WGMMA(96, 48, "{%48, %49, %50, %51}, %52")
YAGURA_WGMMA(112, 56, "{%56, %57, %58, %59}, %60")
YAGURA_WGMMA(128, 64, "{%64, %65, %66, %67}, %68")
YAGURA_WGMMA(192, 96, "{%96, %97, %98, %99}, %100")
// clang-format on

}  // namespace yagura::kernels
