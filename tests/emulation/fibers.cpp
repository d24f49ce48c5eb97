// The scheduler behind emulator.h.

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/asan_interface.h>
#endif

#include <algorithm>
#include <array>
#include <cstdio>
#include <cstdlib>
#include <memory>
#include <utility>

#include "base/error.h"
#include "tests/emulation/emulator.h"

// Saves the callee-saved registers and the stack pointer, and resumes another stack. swapcontext() would make a system
// call at every switch, and a matrix instruction takes 32 switches.
extern "C" void yagura_switch_stack(void** save, void* resume);
asm(R"(
  .pushsection .text
  .globl yagura_switch_stack
yagura_switch_stack:
  push %rbp; push %rbx; push %r12; push %r13; push %r14; push %r15
  mov %rsp, (%rdi)
  mov %rsi, %rsp
  pop %r15; pop %r14; pop %r13; pop %r12; pop %rbx; pop %rbp
  ret
  .popsection
)");

namespace yagura::emulation {
namespace {

using kernels::kWarpSize;
constexpr int kMostThreads = 1024;
constexpr std::size_t kStackBytes = std::size_t{128} * 1024;

struct Rendezvous {
  int arrived = 0;
  unsigned generation = 0;
};

struct Warp {
  Rendezvous rendezvous;
  WarpOperation operation = nullptr;
  std::array<void*, kWarpSize> operands{};
};

struct Fiber {
  void* stack_pointer = nullptr;
  const void* stack = nullptr;
  std::size_t stack_bytes = kStackBytes;
  Index index;
  bool finished = false;
  const unsigned* awaited = nullptr;  // It sleeps while this equals old_value.
  unsigned old_value = 0;
  std::vector<std::function<void()>> deferred;

  bool runnable() const { return !finished && (awaited == nullptr || *awaited != old_value); }
};

struct Block {
  const std::function<void()>* body = nullptr;
  bool backwards = false;
  std::span<std::byte> shared;
  std::vector<Fiber> fibers;
  std::vector<Warp> warps;
  std::array<Rendezvous, 16> barriers;
  Fiber host;
  int current = 0;
};

thread_local constinit Block* block = nullptr;

void arrive_on_stack([[maybe_unused]] void* fake_stack) {
#ifdef __SANITIZE_ADDRESS__
  const bool from_host = block->host.stack == nullptr;
  __sanitizer_finish_switch_fiber(fake_stack, from_host ? &block->host.stack : nullptr,
                                  from_host ? &block->host.stack_bytes : nullptr);
#endif
}

void switch_to(Fiber& from, const Fiber& to) {
  threadIdx = to.index;
  void* fake_stack = nullptr;
#ifdef __SANITIZE_ADDRESS__
  __sanitizer_start_switch_fiber(from.finished ? nullptr : &fake_stack, to.stack, to.stack_bytes);
#endif
  yagura_switch_stack(&from.stack_pointer, to.stack_pointer);
  arrive_on_stack(fake_stack);
}

// Passes to a lane of this warp if one can run, else to the next warp that can, else back to the host.
void yield(bool own_warp_last = false) {
  Fiber& self = block->fibers[block->current];
  const int threads = static_cast<int>(block->fibers.size());
  const int warps = static_cast<int>(block->warps.size());
  const int stride = block->backwards ? warps - 1 : 1;
  for (int i = 0; i < warps; ++i) {
    const int warp = (block->current / kWarpSize + (own_warp_last ? i + 1 : i) * stride) % warps;
    for (int step = 1; step <= kWarpSize; ++step) {
      const int next = warp * kWarpSize + (block->current + step) % kWarpSize;
      if (next >= threads || !block->fibers[next].runnable()) continue;
      if (std::exchange(block->current, next) != next) switch_to(self, block->fibers[next]);
      return;
    }
  }
  switch_to(self, block->host);
}

void wait_for(const Rendezvous& rendezvous) { wait_while_equal(rendezvous.generation, rendezvous.generation); }

void release(Rendezvous& rendezvous) { rendezvous = {0, rendezvous.generation + 1}; }

void fiber_main() {
  arrive_on_stack(nullptr);
  (*block->body)();
  block->fibers[block->current].finished = true;
  yield();
}

void run_block(Block& state) {
  thread_local const auto stacks = std::make_unique_for_overwrite<std::byte[]>(kMostThreads * kStackBytes);
  const unsigned threads = blockDim.x * blockDim.y;
  state.fibers.assign(threads, {});
  state.warps.assign(kernels::divide_up(static_cast<int>(threads), kWarpSize), {});
  state.barriers = {};
  std::ranges::fill(state.shared, std::byte{0xFF});
  for (unsigned i = 0; i < threads; ++i) {
    std::byte* stack = stacks.get() + i * kStackBytes;
    // Stacks are staggered so that their tops do not share cache sets. A finished fiber leaves its last frames
    // poisoned.
    auto** top = reinterpret_cast<void**>(stack + kStackBytes - std::size_t{i} % kWarpSize * 320);

#ifdef __SANITIZE_ADDRESS__
    __asan_unpoison_memory_region(top - 512, 512 * sizeof(void*));
#endif

    std::fill(top - 8, top, nullptr);
    top[-2] = reinterpret_cast<void*>(fiber_main);
    state.fibers[i].stack_pointer = static_cast<void*>(top - 8);
    state.fibers[i].stack = stack;
    state.fibers[i].index = {i % blockDim.x, i / blockDim.x};
  }
  block = &state;
  state.current = state.backwards ? static_cast<int>(threads) - 1 : 0;
  switch_to(state.host, state.fibers[state.current]);
  block = nullptr;
  for (const Fiber& fiber : state.fibers) {
    if (!fiber.finished) base::fail("deadlock: thread {} waits for threads that never come", fiber.index.x);
  }
}

}  // namespace

void run_grid(const kernels::LaunchShape& shape, const std::function<void()>& thread) {
  const int threads = shape.threads.x * shape.threads.y;
  const bool hopper = current_device().capability == kernels::kHopperCapability;
  if (threads < 1 || threads > kMostThreads || shape.blocks.x < 1 || shape.blocks.y < 1 || shape.blocks.y > 65535 ||
      shape.shared_bytes > (hopper ? kernels::kMostHopperSharedBytes : kernels::kMostSharedBytes)) {
    base::fail("invalid launch: {} x {} blocks of {} threads with {} bytes", shape.blocks.x, shape.blocks.y, threads,
               shape.shared_bytes);
  }
  const auto to_index = [](kernels::Extent e) {
    return Index{static_cast<unsigned>(e.x), static_cast<unsigned>(e.y), 1};
  };
  gridDim = to_index(shape.blocks);
  blockDim = to_index(shape.threads);
  const kernels::DeviceArray<std::byte> shared(static_cast<std::size_t>(shape.shared_bytes));
  Block state{.body = &thread, .backwards = counters.launches++ % 2 == 1, .shared = shared.span()};
  const unsigned blocks = gridDim.x * gridDim.y;
  for (unsigned i = 0; i < blocks; ++i) {
    const unsigned index = state.backwards ? blocks - 1 - i : i;
    blockIdx = {index % gridDim.x, index / gridDim.x};
    run_block(state);
  }
}

std::span<std::byte> shared_memory() { return block->shared; }

void defer(std::function<void()> instruction) {
  block->fibers[block->current].deferred.push_back(std::move(instruction));
}

void run_deferred() {
  auto& deferred = block->fibers[block->current].deferred;
  for (const auto& instruction : deferred) instruction();
  deferred.clear();
}

void wait_while_equal(const unsigned& word, unsigned value) {
  Fiber& self = block->fibers[block->current];
  self.awaited = &word;
  self.old_value = value;
  while (!self.runnable()) yield();
  self.awaited = nullptr;
}

void let_others_run() { yield(true); }

void arrive_and_wait(int barrier, int threads) {
  Rendezvous& rendezvous = block->barriers.at(barrier);
  if (++rendezvous.arrived < threads) {
    wait_for(rendezvous);
  } else {
    release(rendezvous);
  }
}

void run_as_warp(WarpOperation operation, void* operands) {
  Warp& warp = block->warps[block->current / kWarpSize];
  if (warp.rendezvous.arrived > 0 && warp.operation != operation) trap("a warp's lanes are at different instructions");
  warp.operation = operation;
  warp.operands[block->current % kWarpSize] = operands;
  if (++warp.rendezvous.arrived < kWarpSize) {
    wait_for(warp.rendezvous);
  } else {
    operation(warp.operands);
    release(warp.rendezvous);
  }
}

void trap(const char* cause) {
  fmt::print(stderr, "emulated GPU, block {}, thread {}: {}\n", blockIdx.x, threadIdx.x, cause);
  std::abort();
}

}  // namespace yagura::emulation
