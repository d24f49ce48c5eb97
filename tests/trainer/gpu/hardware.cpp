#include "base/hardware.h"
#include "base/error.h"
#include "kernels/device.h"
#include "tests/trainer/fixtures.h"
#include "tests/trainer/gpu/card.h"
#include "trainer/cuda/gpu.h"

namespace yagura::trainer {

std::string lack_of_cards(int cards) {
  if (!base::has_nvidia_gpu()) return "there is no GPU";
  return kernels::device_count() < cards ? "there are too few GPUs" : "";
}

void* find_for_tests(cuda::Library library, const char* name) { return cuda::find_installed(library, name); }

// This needs the libraries, but no card.
TEST(Libraries, HaveEveryFunction) {
  try {
    cuda::find_installed(cuda::Library::kCudnn, "cudnnCreate");
    cuda::find_installed(cuda::Library::kNccl, "ncclAllReduce");
  } catch (const base::Error& error) {
    GTEST_SKIP() << error.what();
  }
  EXPECT_STREQ(cuda::Cublas(cuda::find_installed).explain(0), "success");
  EXPECT_STREQ(cuda::Nccl(cuda::find_installed).explain(0), "no error");
  EXPECT_STREQ(cuda::Cudnn(cuda::find_installed).explain(0), "CUDNN_STATUS_SUCCESS");
}

TEST(Gpu, AgreesWithTheCpuAtFullSize) {
  if (const std::string lack = lack_of_cards(1); !lack.empty()) GTEST_SKIP() << lack;
  for (const char* name : {"10x128", "15x192", "20x256_swish_se", "policy13"}) {
    const weights::Network network = weights::initial_network(weights::parse_architecture(name), 1);
    Ranks alone;
    Learner learner(cuda::open_gpu(0, alone), network, {}, 1024);
    EXPECT_NO_THROW(
        check_against_cpu(learner, network.architecture, {}, test_batch(16, 0, network.architecture.family)));
    EXPECT_LT(learner.device().allocated_bytes(), network.architecture.blocks == 20 ? 8e9 : 5e9) << name;
  }
}

}  // namespace yagura::trainer
