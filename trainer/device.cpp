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

std::unique_ptr<Device> open_device(const std::string& name, int threads, Ranks& ranks) {
  if (name == "cpu" || (name == "auto" && !base::has_nvidia_gpu())) {
    return open_cpu(threads > 0 ? threads : std::max(1, base::core_count() / ranks.local_count()), ranks);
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
  return cuda::open_gpu(card ? *card + ranks.local_index() : ranks.local_index() % kernels::device_count(), ranks);
#else
  base::fail("this Yagura was built without CUDA; install the CUDA Toolkit and build again, or use --device cpu");
#endif
}

}  // namespace yagura::trainer
