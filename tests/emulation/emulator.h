#pragma once

// Runs CUDA kernels on the host, each thread a fiber. The blocks of a cluster run together. A warp runs as far ahead of
// the others as barriers let it, and the order of warps and blocks alternates between launches, so a missing barrier
// usually shows as a wrong result. Shared memory starts as NaNs. Streams run nothing until they are waited for, so a
// missing wait shows too.

#include <cstdint>
#include <functional>
#include <span>

#include "kernels/device.h"
#include "kernels/vectors.h"

namespace yagura::emulation {

struct Index {
  unsigned x = 0, y = 0, z = 0;
};
inline thread_local constinit Index threadIdx, blockIdx, blockDim, gridDim;

// What this host thread's kernels have done, for tests to reset and read.
struct Counters {
  std::int64_t launches = 0;
  std::int64_t matrix_products = 0;
  std::int64_t bank_conflicts = 0;  // In load_matrices().
};
inline thread_local constinit Counters counters;

// Of card 0.
inline constinit int first_capability = 86;

// The card that use_device() last chose on this host thread.
kernels::DeviceInfo current_device();

// Queues host work on a Stream::native(), or records it into the graph that the stream is capturing.
void enqueue(void* stream, std::function<void()> work);

// Runs `thread` for every thread of the grid. Throws on a shape that the current card refuses, and on a deadlock.
void run_grid(const kernels::LaunchShape& shape, const std::function<void()>& thread);

// The rest is for the wrappers, inside a kernel.

std::span<std::byte> shared_memory();
int block_rank();
// The same place in another block of the cluster. Traps if that block has ended.
void* in_block(int rank, const void* shared);
// Asynchronous instructions run as late as they may: when this thread waits for them.
enum class Unit { kCopies, kProducts };
void defer(Unit unit, std::function<void()> instruction);
// An empty instruction ends a group, and the last few groups may be left.
void run_deferred(Unit unit, int groups_left = 0);
void wait_while_equal(const unsigned& word, unsigned value);
// Gives every other warp a turn before this thread goes on.
void let_others_run();
void arrive_and_wait(int barrier, int threads);
void wait_for_warp();
void wait_for_cluster();

// Waits for the whole warp, then calls `operation` once, on every lane's operands. It must touch no other memory.
using WarpOperation = void (*)(std::span<void* const, kernels::kWarpSize> operands);
void run_as_warp(WarpOperation operation, void* operands);

[[noreturn]] void trap(const char* cause);

}  // namespace yagura::emulation
