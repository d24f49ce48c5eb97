#include "play/match/score.h"

#include <gtest/gtest.h>

#include <cmath>
#include <random>

namespace yagura::play {
namespace {

TEST(Score, AgreesWithTheNormalApproximationOnALargeSample) {
  const Score score{.pairs = {500, 2000, 4500, 2300, 700}};
  // The mean is 0.5175, and its standard error 0.0023821.
  const auto elo = [](double rate) { return -400 * std::log10(1 / rate - 1); };
  EXPECT_NEAR(score.elo().value, elo(0.5175), 1e-9);
  EXPECT_NEAR(score.elo().low, elo(0.5175 - 1.96 * 0.0023821), 0.01);
  EXPECT_NEAR(score.elo().high, elo(0.5175 + 1.96 * 0.0023821), 0.01);
}

TEST(Score, ClaimsNoCertaintyFromAFewEqualPairs) {
  const Elo level = Score{.pairs = {0, 0, 3, 0, 0}}.elo();
  EXPECT_EQ(level.value, 0);
  EXPECT_GT(level.high, 100);
  EXPECT_NEAR(level.low, -level.high, 1e-6);
  const Elo sweep = Score{.pairs = {0, 0, 0, 0, 10}}.elo();
  EXPECT_TRUE(std::isinf(sweep.value) && std::isinf(sweep.high));
  EXPECT_NEAR(sweep.low, 269.7, 0.5);  // The rate r with r^10 = exp(-1.92).
  EXPECT_EQ(Sprt{}.verdict(Score{.pairs = {0, 0, 0, 0, 10}}), Sprt::Verdict::kUndecided);
}

TEST(Sprt, ErrsAboutAsOftenAsItPromises) {
  const Sprt sprt{.elo0 = 0, .elo1 = 100};
  std::mt19937 random(1);
  for (const bool stronger : {false, true}) {
    const auto game = [&] { return random() % 1000 < (stronger ? 640U : 500U) ? Points::kWin : Points::kLoss; };
    int errors = 0;
    for (int run = 0; run < 300; ++run) {
      Score score;
      while (sprt.verdict(score) == Sprt::Verdict::kUndecided) score.add_pair(game(), game());
      errors += (sprt.verdict(score) == Sprt::Verdict::kAcceptElo1) != stronger;
    }
    EXPECT_GT(errors, 2);
    EXPECT_LT(errors, 26);
  }
}

}  // namespace
}  // namespace yagura::play
