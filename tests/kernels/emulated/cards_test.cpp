#include "runtime/cuda/cards.h"

#include <gtest/gtest.h>

#include <utility>

#include "tests/emulation/emulator.h"

namespace yagura::runtime {
namespace {

TEST(Cards, AllLeavesOutOneThatIsTooOld) {
  EXPECT_EQ(cards_of("cuda:all"), (std::vector{0, 1}));
  const int usual = std::exchange(emulation::first_capability, 75);
  EXPECT_EQ(cards_of("cuda:all"), std::vector{1});
  emulation::first_capability = usual;
}

}  // namespace
}  // namespace yagura::runtime
