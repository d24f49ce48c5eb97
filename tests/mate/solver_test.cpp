#include "search/mate/solver.h"

#include <nlohmann/json.hpp>

#include "tests/mate/mate_support.h"

namespace yagura::search {
namespace {

using namespace shogi;

constexpr MateLimits kToTheEnd{.nodes = 2'000'000, .shortening_nodes = MateLimits::kUnlimited};
constexpr std::string_view kMateInThree = "3sks3/9/4S4/9/9/B8/9/9/9 b S2rb4g4n4l18p 1";

testing::AssertionResult is_mating_line(Position position, const MateSolution& solution) {
  const std::string start = to_sfen(position) + ": " + to_usi(solution.line);
  for (std::size_t i = 0; i < solution.line.size(); ++i) {
    if (!position.is_legal(solution.line[i])) return testing::AssertionFailure() << start << " is not legal";
    position.play(solution.line[i]);
    if (i % 2 == 0 && !position.in_check()) return testing::AssertionFailure() << start << " has a quiet move";
  }
  const int length = static_cast<int>(solution.line.size());
  const bool fits = solution.shortest ? length == solution.plies : length <= solution.plies;
  if (length % 2 == 1 && is_checkmate(position) && fits) return testing::AssertionSuccess();
  return testing::AssertionFailure() << start << " is not a mate in " << solution.plies;
}

// One solver serves all positions, so whatever it wrongly generalises from one shows up in another.
void expect_exact_short_mates(MateSolver& solver, unsigned games) {
  int mates = 0;
  for (const Position& position : tests::mate_candidates(games)) {
    MateLimits limits = kToTheEnd;
    limits.move_limit = position.move_number() + 5;
    const MateSolution solution = solver.solve(position, limits);
    const int shortest = tests::shortest_mate(position, 5);
    ASSERT_EQ(solution.verdict, shortest == 0 ? MateVerdict::kNoMate : MateVerdict::kMate) << to_sfen(position);
    if (shortest == 0) continue;
    ASSERT_EQ(solution.plies, shortest) << to_sfen(position);
    ASSERT_TRUE(solution.shortest);
    ASSERT_TRUE(is_mating_line(position, solution));
    ++mates;
  }
  EXPECT_GT(mates, 100);
}

TEST(MateSolver, AgreesWithTheDefinition) {
  MateSolver solver(8 << 20);
  expect_exact_short_mates(solver, 20);
}

TEST(MateSolver, IsRightWithATableThatKeepsOverflowing) {
  MateSolver solver(0);
  expect_exact_short_mates(solver, 10);
}

// The same board under many ways of sharing out the pieces in hand, which is what proof and disproof hands are for.
TEST(MateSolver, GeneralisesOverHandsSoundly) {
  MateSolver warm(8 << 20);
  MateSolver cold(1 << 17);
  std::mt19937 random(1);
  std::array<int, 3> verdicts{};
  const std::vector<Position> positions = tests::random_positions(25);
  for (std::size_t i = 0; i < positions.size(); i += 23) {
    for (int deal = 0; deal < 6; ++deal) {
      shogi::Setup setup = positions[i].setup();
      for (const Kind kind : kHandKinds) {
        const int total = setup.hands[kBlack][kind] + setup.hands[kWhite][kind];
        setup.hands[kBlack][kind] = static_cast<int>(random() % (total + 1));
        setup.hands[kWhite][kind] = total - setup.hands[kBlack][kind];
      }
      const Position position(setup);
      const MateLimits limits{.nodes = 1000, .shortening_nodes = 1000};
      cold.clear();
      const MateSolution expected = cold.solve(position, limits);
      const MateSolution found = warm.solve(position, limits);
      if (expected.verdict == MateVerdict::kUnknown || found.verdict == MateVerdict::kUnknown) continue;
      ASSERT_EQ(found.verdict, expected.verdict) << to_sfen(position);
      ASSERT_TRUE(!expected.shortest || found.plies >= expected.plies) << to_sfen(position);
      ASSERT_TRUE(!found.shortest || found.plies <= expected.plies) << to_sfen(position);
      ++verdicts[static_cast<int>(found.verdict)];
    }
  }
  EXPECT_GT(std::min(verdicts[1], verdicts[2]), 50);
}

TEST(MateSolver, SeesThatEndlessChecksAreNoMate) {
  EXPECT_EQ(MateSolver(1 << 20).solve(parse_sfen("4k4/9/9/9/9/9/9/9/+R8 b - 1"), kToTheEnd).verdict,
            MateVerdict::kNoMate);
}

TEST(MateSolver, AMateMustComeBeforeTheMoveLimit) {
  MateSolver solver(1 << 20);
  const auto verdict = [&](int limit) { return solver.solve(parse_sfen(kMateInThree), {.move_limit = limit}).verdict; };
  EXPECT_EQ(verdict(4), MateVerdict::kMate);
  EXPECT_EQ(verdict(3), MateVerdict::kNoMate);
  EXPECT_EQ(verdict(1), MateVerdict::kNoMate);
  EXPECT_EQ(verdict(0), MateVerdict::kMate);
}

TEST(MateSolver, AvoidsAFourthRepetitionAndForgetsItAfterwards) {
  MateSolver solver(1 << 20);
  const Position root = parse_sfen(kMateInThree);
  const MateSolution plain = solver.solve(root, kToTheEnd);
  ASSERT_EQ(plain.plies, 3);
  std::vector<Position> history(2, root.after(plain.line[0]));
  EXPECT_EQ(solver.solve(root, kToTheEnd, history).plies, 3);
  history.push_back(history[0]);
  EXPECT_EQ(solver.solve(root, {.move_limit = 4}, history).verdict, MateVerdict::kNoMate);
  EXPECT_EQ(solver.solve(root, kToTheEnd).plies, 3);
}

TEST(MateSolver, StopsAtEachLimitAndGoesOnFromThere) {
  MateSolver solver(1 << 20);
  const Position root = parse_sfen(kMateInThree);
  const std::atomic<bool> stop = true;
  EXPECT_EQ(solver.solve(root, {.stop = &stop}).verdict, MateVerdict::kUnknown);
  EXPECT_EQ(solver.solve(root, {.deadline = std::chrono::steady_clock::now()}).verdict, MateVerdict::kUnknown);
  int calls = 1;
  while (solver.solve(root, {.nodes = 16}).verdict == MateVerdict::kUnknown) ASSERT_LT(++calls, 500);
  EXPECT_GT(calls, 1);
  EXPECT_EQ(solver.solve(root, {.nodes = 1}).verdict, MateVerdict::kMate);
}

TEST(MateSolver, SolvesTheVectors) {
  REQUIRE_SHARED();
  MateSolver solver;
  for (const tests::MateRow& row : tests::mate_rows()) {
    if (row.origin.starts_with("composed")) continue;
    const MateSolution solution = solver.solve(row.position, {.nodes = 2'000'000, .shortening_nodes = 2000});
    ASSERT_EQ(name_of(solution.verdict), row.verdict) << to_sfen(row.position);
    if (row.verdict != "mate") continue;
    EXPECT_TRUE(is_mating_line(row.position, solution));
    EXPECT_GE(solution.plies, row.shortest);
    EXPECT_TRUE(!solution.shortest || row.shortest == 0 || solution.plies == row.shortest) << to_sfen(row.position);
  }
}

TEST(MateSolver, SolvesThePositionsThatBrokeOtherSolvers) {
  REQUIRE_SHARED();
  MateSolver solver;
  std::istringstream file(base::read_file(tests::shared_path("cases/cases.jsonl")));
  int count = 0;
  for (std::string line; std::getline(file, line);) {
    const auto row = nlohmann::json::parse(line);
    if (row["kind"] != "mate") continue;
    const Position position = parse_usi_game(row["position"].get<std::string>()).position();
    const MateSolution solution = solver.solve(position, {.nodes = 2'000'000, .shortening_nodes = 50'000});
    ASSERT_EQ(name_of(solution.verdict), row["verdict"].get<std::string>()) << row["id"];
    EXPECT_TRUE(solution.verdict != MateVerdict::kMate || is_mating_line(position, solution)) << row["id"];
    EXPECT_TRUE(!solution.shortest || row["shortest"] == solution.plies) << row["id"];
    ++count;
  }
  EXPECT_GT(count, 0);
}

}  // namespace
}  // namespace yagura::search
