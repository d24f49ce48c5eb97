// What the kernels spend, which only the emulator can count.

#include "runtime/cuda/cuda_batch.h"
#include "tests/emulation/emulator.h"
#include "tests/kernels/fixtures.h"

namespace yagura::runtime {
namespace {

using kernels::Arithmetic;

TEST(Cost, ALayerTakes87TileTapsAndNoBankConflict) {
  const std::vector<Sample> samples = tests::random_samples(1, 1);
  const weights::FoldedNetwork network = tests::calibrated_network("1x64_fcl16", samples);
  for (const Arithmetic arithmetic : {Arithmetic::kHalfSums, Arithmetic::kInt8}) {
    const DeviceNetwork on_device(network, arithmetic, 0);
    for (const KernelFamily family : {KernelFamily::kResident, KernelFamily::kLayered}) {
      CudaBatch batch(on_device, {family}, 1, 1);
      batch.add(samples[0].position, {});
      const auto products = [&](int blocks) {
        emulation::counters = {};
        batch.output_after(2 * blocks);
        EXPECT_EQ(emulation::counters.bank_conflicts, 0);
        return emulation::counters.matrix_products;
      };
      const int per_tile_tap = 64 / 16 * (arithmetic == Arithmetic::kInt8 ? 64 / 32 : 64 / 16);
      EXPECT_EQ(products(1) - products(0), 2 * 87 * per_tile_tap);
    }
  }
}

TEST(Cost, TheHopperTowerGathersWithNoBankConflict) {
  const std::vector<Sample> samples = tests::random_samples(1, 1);
  const weights::FoldedNetwork network = tests::calibrated_network("1x192_fcl16", samples);
  const DeviceNetwork on_device(network, Arithmetic::kInt8, 1, KernelFamily::kHopper);
  ASSERT_EQ(on_device.variants(KernelFamily::kHopper).size(), 4);
  for (const Variant variant : on_device.variants(KernelFamily::kHopper)) {
    CudaBatch batch(on_device, {.variant = variant}, 1, 1);
    batch.add(samples[0].position, {});
    emulation::counters = {};
    batch.output_after(1);
    EXPECT_EQ(emulation::counters.bank_conflicts, 0);
  }
}

TEST(Cost, ALoneBoardIsSpreadAndALargeBatchIsPacked) {
  const weights::FoldedNetwork network = tests::calibrated_network("1x192_fcl16", {});
  const DeviceNetwork hopper(network, Arithmetic::kFloatSums, 1, KernelFamily::kHopper);
  EXPECT_EQ(hopper.choose(KernelFamily::kHopper, 1), hopper.variants(KernelFamily::kHopper).front());
  EXPECT_EQ(hopper.choose(KernelFamily::kHopper, 4 * hopper.wave()), hopper.variants(KernelFamily::kHopper).back());
  const DeviceNetwork ampere(network, Arithmetic::kHalfSums, 0);
  EXPECT_EQ(ampere.choose(KernelFamily::kAuto, 1).family, KernelFamily::kLayered);
  EXPECT_EQ(ampere.choose(KernelFamily::kAuto, ampere.wave()), (Variant{KernelFamily::kResident, 2}));
}

TEST(Cost, CommonWidthsStayResidentWithAtLeastSevenWarps) {
  for (const int channels : {128, 192, 224, 256, 384}) {
    for (const Arithmetic arithmetic : {Arithmetic::kFloatSums, Arithmetic::kHalfSums, Arithmetic::kInt8}) {
      const auto plan = kernels::plan_resident({.channels = channels, .arithmetic = arithmetic});
      EXPECT_GE(plan ? plan->warps_per_board * plan->boards_per_block : 0, 7) << channels;
    }
  }
}

}  // namespace
}  // namespace yagura::runtime
