#include <gtest/gtest.h>

#include <algorithm>
#include <random>
#include <set>
#include <thread>

#include "search/cache.h"
#include "search/clock.h"
#include "search/repetition.h"
#include "search/report.h"
#include "shogi/sfen.h"

namespace yagura::search {
namespace {

using namespace std::chrono_literals;

std::vector<float> random_priors(std::uint64_t seed) {
  std::mt19937_64 random(seed);
  std::vector<float> priors(1 + random() % shogi::kMaxLegalMoves);
  for (float& prior : priors) prior = random() % 8 == 0 ? 0 : std::exp(-static_cast<float>(random() % 1000) / 100);
  return priors;
}

TEST(Priors, RanksListEveryMoveOnceInOrderAndCloseToItsPrior) {
  for (unsigned seed = 0; seed < 100; ++seed) {
    const std::vector<float> priors = random_priors(seed);
    const PriorCodes codes(priors);
    std::vector<Rank> ranks;
    for (Rank ceiling = kTopRank; ceiling != 0;) {
      const auto best = best_ranks(codes, ceiling);
      ranks.insert(ranks.end(), best.begin(), best.end() - 1);
      ceiling = best.back();
    }
    std::erase(ranks, 0);
    ASSERT_EQ(ranks.size(), priors.size());
    EXPECT_EQ(std::ranges::adjacent_find(ranks, std::less_equal()), ranks.end());
    for (const Rank rank : ranks) {
      const float prior = priors.at(index_of(rank));
      EXPECT_GT(prior_of(rank), 0);
      EXPECT_NEAR(prior_of(rank), prior, prior > 0.01 ? prior * 0.03 : 3e-4);
    }
  }
}

TEST(Pool, NeverHandsOutACellTwiceNorPassesItsSize) {
  constexpr std::size_t kBytes = 1 << 18;
  Pool<Priors> pool(kBytes);
  for (int round = 0; round < 3; ++round) {
    std::array<std::vector<CellIndex>, 4> taken;
    {
      std::vector<std::jthread> threads;
      threads.reserve(taken.size());
      for (std::vector<CellIndex>& cells : taken) {
        threads.emplace_back([&] {
          Pool<Priors>::Purse purse(pool);
          while (const CellIndex cell = purse.take()) cells.push_back(cell);
        });
      }
    }
    std::set<CellIndex> all;
    for (const std::vector<CellIndex>& cells : taken) {
      for (const CellIndex cell : cells) EXPECT_TRUE(all.insert(cell).second);
    }
    EXPECT_EQ(all.size(), pool.capacity());
    EXPECT_LT(*all.rbegin() * sizeof(Priors), kBytes);
    for (const CellIndex cell : all) pool.give_back(cell);
    EXPECT_EQ(pool.used(), 0);
  }
}

TEST(Cache, ReturnsWholeEntriesOrNothingWhileThreadsOverwriteIt) {
  EvaluationCache cache(1 << 14);
  std::vector<PriorCodes> entries;
  entries.reserve(200);
  for (unsigned i = 0; i < 200; ++i) entries.emplace_back(random_priors(i));
  const auto key_of = [](std::size_t i) { return (i + 1) * 0x9E3779B97F4A7C15; };
  std::atomic<int> hits = 0;
  {
    std::vector<std::jthread> threads;
    threads.reserve(3);
    for (unsigned seed = 0; seed < 3; ++seed) {
      threads.emplace_back([&, seed] {
        std::mt19937 random(seed);
        for (int n = 0; n < 5000; ++n) {
          const std::size_t i = random() % entries.size();
          PriorCodes codes;
          if (const auto value = cache.find(key_of(i), codes)) {
            ++hits;
            ASSERT_EQ(*value, static_cast<float>(i));
            ASSERT_EQ(codes.count, entries[i].count);
            ASSERT_TRUE(std::equal(codes.bytes.begin(), codes.bytes.begin() + codes.count, entries[i].bytes.begin()));
          }
          cache.store(key_of(i), static_cast<float>(i), entries[i]);
        }
      });
    }
  }
  EXPECT_GT(hits, 100);
  PriorCodes codes;
  cache.store(key_of(0), 0, entries[0]);
  cache.clear();
  EXPECT_FALSE(cache.find(key_of(0), codes));
}

Verdict::Kind judged(std::string_view text, std::size_t root = 0) {
  const shogi::Game game = shogi::parse_usi_game(text);
  const std::vector<Imprint> all(game.positions().begin(), game.positions().end());
  return judge_repetition(std::span(all).first(root), std::span(all).subspan(root)).kind();
}

TEST(Repetition, ASecondOccurrenceIsADraw) {
  EXPECT_EQ(judged("startpos moves 2h3h 8b7b 3h2h"), Verdict::kNone);
  EXPECT_EQ(judged("startpos moves 2h3h 8b7b 3h2h 7b8b", 3), Verdict::kDraw);
}

TEST(Repetition, PerpetualCheckIsProvenOnlyAtTheFourthOccurrence) {
  const std::string start = "sfen 8k/9/9/9/7R1/9/9/9/K8 b - 1 moves";
  const std::string cycle = " 2e1e 1a2a 1e2e 2a1a";
  EXPECT_EQ(judged(start + cycle), Verdict::kNone);
  EXPECT_EQ(judged(start + cycle + " 2e1e"), Verdict::kWaste);
  EXPECT_EQ(judged(start + cycle + cycle + cycle), Verdict::kWin);
  const std::string checked = "sfen 8k/9/9/9/8R/9/9/9/K8 w - 1 moves";
  const std::string chase = " 1a2a 1e2e 2a1a 2e1e";
  EXPECT_EQ(judged(checked + chase + chase), Verdict::kWaste);
  EXPECT_EQ(judged(checked + chase + chase + chase), Verdict::kLoss);
}

TEST(Repetition, HandsAreComparedOnlyInsideTheSearch) {
  // Black throws a pawn away, and the board comes back.
  const std::string game = "sfen 8k/9/9/9/9/9/9/9/K8 b P 1 moves P*1b 1a1b 9i9h 1b2a 9h9i 2a1a";
  EXPECT_EQ(judged(game), Verdict::kGain);
  EXPECT_EQ(judged(game, 1), Verdict::kNone);
  EXPECT_EQ(judged("sfen 8k/9/9/9/9/9/9/8K/9 w P 1 moves 1a2a P*2b 2a2b 1h1i 2b1a 1i1h"), Verdict::kWaste);
}

TEST(Clock, NeverPlansPastTheTimeThatThereIs) {
  std::mt19937 random(1);
  const auto time = [&] { return Milliseconds(random() % 3 == 0 ? 0 : random() % (1U << random() % 24)); };
  for (int i = 0; i < 20000; ++i) {
    const Clock clock{time() - time() / 8, time(), time()};
    const Margins margins{time(), time()};
    const Milliseconds available = std::max(clock.remaining + clock.increment, 0ms) + clock.byoyomi;
    const Milliseconds margin = clock.byoyomi > 0ms ? margins.byoyomi : margins.main_time;
    const TimeBudget budget =
        plan_time(clock, margins, static_cast<int>(1 + random() % 300), random() % 2 == 0 ? 256 : 0);
    ASSERT_LE(0ms, budget.target);
    ASSERT_LE(budget.target, budget.most);
    ASSERT_LE(budget.most, available - std::min(margin, available * 3 / 4));
  }
}

TEST(Clock, SpendsByoyomiAndSavesMainTime) {
  EXPECT_EQ(plan_time({0ms, 0ms, 100ms}, {}, 50, 0).target, 50ms);
  EXPECT_EQ(plan_time({0ms, 0ms, 10s}, {500ms, 0ms}, 50, 0).most, 9500ms);
  const TimeBudget fischer = plan_time({300s, 10s, 0s}, {}, 50, 0);
  EXPECT_GT(fischer.target, 10s);
  EXPECT_LT(fischer.most, 100s);
  EXPECT_GT(plan_time({300s, 10s, 0s}, {}, 250, 256).target, fischer.target);

  // Sudden death lasts a long game even if every move runs half over its target and loses 5 ms on the way.
  Milliseconds left = 60s;
  for (int move = 1; move < 400; move += 2) left -= plan_time({left, 0ms, 0ms}, {}, move, 0).target * 3 / 2 + 5ms;
  EXPECT_GT(left, 0ms);
}

TEST(Clock, StopsEarlyForAClearLeaderAndLateForACloseRace) {
  const TimeBudget budget{1000ms, 3000ms};
  EXPECT_FALSE(time_is_up(budget, 400ms, {3000, 500, 0.6F, 0.5F, 10}));
  EXPECT_TRUE(time_is_up(budget, 700ms, {6000, 500, 0.6F, 0.5F, 10}));
  EXPECT_FALSE(time_is_up(budget, 1500ms, {7000, 6500, 0.6F, 0.5F, 10}));
  EXPECT_FALSE(time_is_up(budget, 1500ms, {9000, 3000, 0.5F, 0.6F, 10}));
  EXPECT_TRUE(time_is_up(budget, 3000ms, {7000, 7000, 0.5F, 0.6F, 10}));
}

TEST(Report, CentipawnsFollowTheUsualScale) {
  EXPECT_EQ(centipawns(0.5F), 0);
  EXPECT_EQ(centipawns(0.75F), 830);
  EXPECT_EQ(centipawns(0.25F, 600), -659);
  EXPECT_EQ(centipawns(1), 30000);
  EXPECT_EQ(centipawns(0), -30000);
}

}  // namespace
}  // namespace yagura::search
