#include "trainer/device.h"

#include <algorithm>

#include "base/error.h"
#include "base/hardware.h"
#include "base/thread_pool.h"
#include "kernels/device.h"
#include "runtime/device_name.h"
#include "trainer/cuda/gpu.h"
#include "trainer/ranks.h"

namespace yagura::trainer {

Place place_of(const std::string& name, int threads, const Ranks& ranks) {
  using Kind = runtime::DeviceName::Kind;
  const runtime::DeviceName device = runtime::parse_device(name);
  if (device.kind == Kind::kCpu || (device.kind == Kind::kAuto && !base::has_nvidia_gpu())) {
    return {std::nullopt, threads > 0 ? threads : std::max(1, base::core_count() / ranks.local_count())};
  }
  if (device.all_cards || device.cards.size() > 1) {
    base::fail("--device {}: a process trains on one GPU; to use several, start a rank for each with mpirun", name);
  }
#ifdef YAGURA_CUDA_MAJOR
  // A scheduler may show each rank only its own card.
  return {device.cards.empty() ? ranks.local_index() % kernels::device_count() : device.cards[0] + ranks.local_index()};
#else
  base::fail("this Yagura was built without CUDA; install the CUDA Toolkit and build again, or use --device cpu");
#endif
}

Kernels parse_kernels(std::string_view name) {
  constexpr std::string_view kNames[] = {"auto", "cudnn", "hopper"};
  return static_cast<Kernels>(runtime::choose("kernel", name, kNames));
}

std::unique_ptr<Device> open_device(const std::string& name, [[maybe_unused]] const std::string& kernel, int threads,
                                    Ranks& ranks) {
  const Place place = place_of(name, threads, ranks);
#ifdef YAGURA_CUDA_MAJOR
  if (place.card) return cuda::open_gpu(*place.card, ranks, cuda::find_installed, parse_kernels(kernel));
#endif
  return open_cpu(place.threads, ranks);
}

}  // namespace yagura::trainer
