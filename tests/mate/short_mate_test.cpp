#include "search/mate/short_mate.h"

#include "tests/mate/mate_support.h"

namespace yagura::search {
namespace {

using namespace shogi;

TEST(MateInOne, AgreesWithTheDefinition) {
  int mates = 0;
  for (const Position& position : tests::mate_candidates(600)) {
    const Move move = mate_in_one(position);
    ASSERT_EQ(static_cast<bool>(move), tests::mates_within(position, 1)) << to_sfen(position);
    if (!move) continue;
    ASSERT_TRUE(position.is_legal(move) && is_checkmate(position.after(move))) << to_sfen(position);
    ++mates;
  }
  EXPECT_GT(mates, 1000);
}

TEST(MateInOne, KnowsThatAPawnMayMateByMovingButNotByADrop) {
  EXPECT_EQ(mate_in_one(parse_sfen("7lk/7p1/9/7N1/9/9/9/9/9 b P 1")), kNoMove);
  EXPECT_EQ(to_usi(mate_in_one(parse_sfen("7lk/7p1/8P/7N1/9/9/9/9/9 b - 1"))).substr(0, 4), "1c1b");
}

TEST(ShortMate, FindsEveryMateInThreeAndMostInFiveAndNoFalseOne) {
  std::array<int, 6> there{};
  int fives = 0;
  for (const Position& position : tests::mate_candidates(60)) {
    const int shortest = tests::shortest_mate(position, 5);
    const ShortMate found = find_short_mate(position);
    ++there[shortest];
    if (shortest == 5 && !found) continue;
    ASSERT_EQ(found.plies, shortest) << to_sfen(position);
    if (!found) continue;
    ASSERT_TRUE(position.is_legal(found.move) && tests::check_mates_within(position, found.move, shortest));
    EXPECT_FALSE(find_short_mate(position, shortest - 1));
    fives += shortest == 5;
  }
  EXPECT_GT(there[3], 100);
  EXPECT_GT(fives, there[5] * 9 / 10);
}

TEST(ShortMate, FindsNothingWithoutAKingToMate) {
  EXPECT_FALSE(find_short_mate(parse_sfen("9/9/9/9/9/9/9/9/K8 b RG 1")));
}

TEST(ShortMate, SolvesTheVectors) {
  REQUIRE_SHARED();
  int fives = 0;
  int found_fives = 0;
  for (const tests::MateRow& row : tests::mate_rows()) {
    const int plies = find_short_mate(row.position).plies;
    fives += row.shortest == 5;
    found_fives += row.shortest == 5 && plies == 5;
    if (row.shortest != 5 || plies != 0) {
      EXPECT_EQ(plies, row.shortest <= 5 ? row.shortest : 0) << to_sfen(row.position);
    }
  }
  EXPECT_GE(found_fives * 100, fives * 95);
}

}  // namespace
}  // namespace yagura::search
