// What happens when a network loads on a GPU.

#include "runtime/check_samples.h"
#include "runtime/cuda/cards.h"
#include "runtime/cuda/cuda_evaluator.h"
#include "tests/kernels/fixtures.h"
#include "tests/support/support.h"

namespace yagura::runtime {
namespace {

using tests::fails_with;

// The smallest network, on one family of kernels: loading runs every check sample through the emulator twice.
weights::FoldedNetwork small_network() { return tests::calibrated_network("1x32_fcl16", check_samples()); }

TEST(CudaEvaluator, AutoTakesInt8OnlyWhileItPassesTheGate) {
  REQUIRE_DEVICE();
  weights::FoldedNetwork network = small_network();
  EXPECT_TRUE(
      open_cuda_evaluator(network, "net", {.kernel = "resident"})->description().ends_with(", int8, resident kernels"));
  for (auto& range : network.int8_ranges) range.high /= 100;
  const std::string description = open_cuda_evaluator(network, "net", {.kernel = "resident"})->description();
  EXPECT_NE(description.find(", fp16-sums, resident kernels; not int8: the resident kernels"), std::string::npos)
      << description;
}

TEST(CudaEvaluator, APrecisionThatCannotRunIsAnError) {
  REQUIRE_DEVICE();
  weights::FoldedNetwork network = tests::calibrated_network("1x32_fcl16", {});
  network.int8_ranges.clear();
  EXPECT_TRUE(fails_with([&] { open_cuda_evaluator(network, "net", {.precision = "int8"}); }, "yagura quantize"));
  EXPECT_TRUE(fails_with([&] { open_cuda_evaluator(network, "net", {.precision = "fp16-sums", .kernel = "hopper"}); },
                         "choose the kernel auto"));
  EXPECT_TRUE(
      fails_with([&] { open_cuda_evaluator(network, "net", {.precision = "fp8"}); }, "unknown precision 'fp8'"));
  EXPECT_TRUE(fails_with([&] { open_cuda_evaluator(network, "net", {.device = "cuda:99"}); }, "no GPU 99"));
}

TEST(CudaEvaluator, OutputsThatDifferFromTheCpusAreAnError) {
  REQUIRE_DEVICE();
  // The same function in fp32, but the stem's weights vanish in fp16.
  weights::FoldedNetwork network = tests::calibrated_network("1x32_fcl16", {});
  for (weights::Layer* layer : {&network.stem_board, &network.stem_hand}) {
    for (float& weight : layer->weights) weight *= 1e-8F;
  }
  std::ranges::fill(network.stem_board.bias, 0);
  for (weights::Layer* layer : {&network.blocks[0].first, &network.blocks[0].second}) {
    for (float& weight : layer->weights) weight *= 1e4F;
    std::ranges::fill(layer->bias, 0);
  }
  EXPECT_TRUE(fails_with([&] { open_cuda_evaluator(network, "net", {}); }, "failed its self-check"));
}

TEST(CudaEvaluator, DeviceListsParse) {
  EXPECT_EQ(cards_of("cuda"), std::vector{0});
  EXPECT_EQ(cards_of("cuda:3,1"), (std::vector{3, 1}));
  EXPECT_EQ(cards_of("auto"), std::vector{0});
  for (const char* text : {"gpu", "cuda:", "cuda:1,", "cuda:x", "cuda:1;2"}) {
    EXPECT_TRUE(fails_with([&] { cards_of(text); }, "unknown device")) << text;
  }
}

}  // namespace
}  // namespace yagura::runtime
