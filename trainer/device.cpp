#include "trainer/device.h"

#include <algorithm>

#include "base/error.h"
#include "base/hardware.h"
#include "base/text.h"
#include "base/thread_pool.h"
#include "kernels/device.h"
#include "trainer/cuda/gpu.h"
#include "trainer/ranks.h"

namespace yagura::trainer {

Place place_of(const std::string& name, int threads, const Ranks& ranks) {
  if (name == "cpu" || (name == "auto" && !base::has_nvidia_gpu())) {
    return {std::nullopt, threads > 0 ? threads : std::max(1, base::core_count() / ranks.local_count())};
  }
  std::string_view number = name;
  const std::optional<int> card = base::take_prefix(number, "cuda:") ? base::parse_number<int>(number) : std::nullopt;
  if (name != "auto" && name != "cuda" && !card) {
    base::fail(
        "--device {}: give auto, cpu, cuda or cuda:N; to train on several GPUs, start a rank for each with mpirun",
        name);
  }
#ifdef YAGURA_CUDA_MAJOR
  // A scheduler may show each rank only its own card.
  return {card ? *card + ranks.local_index() : ranks.local_index() % kernels::device_count()};
#else
  base::fail("this Yagura was built without CUDA; install the CUDA Toolkit and build again, or use --device cpu");
#endif
}

std::unique_ptr<Device> open_device(const std::string& name, int threads, Ranks& ranks) {
  const Place place = place_of(name, threads, ranks);
#ifdef YAGURA_CUDA_MAJOR
  if (place.card) return cuda::open_gpu(*place.card, ranks);
#endif
  return open_cpu(place.threads, ranks);
}

}  // namespace yagura::trainer
