#include "play/selfplay/selfplay.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <set>

#include "play/selfplay/duel.h"
#include "runtime/synthetic.h"
#include "search/searcher.h"
#include "shogi/record_file.h"
#include "shogi/sfen.h"
#include "tests/search/material_evaluator.h"
#include "tests/support/support.h"

namespace yagura::play {
namespace {

using shogi::Ending;
using shogi::Result;
using tests::fails_with;

constexpr const char* kHangingRook = "4k4/9/9/9/4r4/4P4/9/9/4K4 b - 1";  // 5f5e takes it.
constexpr const char* kMateInThree = "3sks3/9/4S4/9/9/8B/9/9/K8 b S 1";
constexpr HallSize kSmallHall{.threads = 1, .batch = 8, .cache_megabytes = 1};

class SelfPlay : public testing::Test {
 protected:
  Choice search(const std::string& position, const Style& style, std::uint64_t seed, int width = 1, int ply = 0) {
    search::Arena arena(1 << 20);
    search::Playouts playouts(arena, nullptr);
    Random random(seed);
    RootSearch root(arena, random);
    const auto batch = material.make_batch(width, runtime::Evaluator::kMostLegalMoves);
    for (root.begin(shogi::parse_usi_game(position), style); root.step(playouts, *batch, width); batch->clear()) {
      batch->wait();
      playouts.apply(*batch);
    }
    return root.choose(ply);
  }

  PlayedGame play_one(const std::string& opening, float resign_below = 0, int mate_nodes = 1000) {
    const Player player{material, {.playouts = 8, .rules = {.move_limit = 10}}};
    PlayedGame played;
    const auto fixture = [&](std::int64_t) {
      return Fixture{.opening = shogi::parse_usi_game(opening), .resign_below = resign_below};
    };
    play_games({&player, 1}, kSmallHall, {1, mate_nodes, fixture, [&](const PlayedGame& game) { played = game; }});
    return played;
  }

  SelfPlayTally play() { return self_play(*synthetic, settings, session, resignation); }
  std::vector<shogi::Hcpe3Game> stored() const {
    std::vector<shogi::Hcpe3Game> games;
    for (const Shard& shard : inspect_shards(session.folder)) {
      shogi::Hcpe3Reader reader(shard.path);
      for (shogi::Hcpe3Game game; reader.next(game);) games.push_back(game);
    }
    return games;
  }

  tests::EvaluatorControls controls;
  tests::MaterialEvaluator material{controls};
  std::unique_ptr<runtime::Evaluator> synthetic = runtime::open_synthetic_evaluator();
  tests::TemporaryFolder folder;
  SelfPlaySettings settings{.games = 12, .playouts = 6, .max_moves = 30, .shard_games = 5, .seed = 1};
  SelfPlaySession session{.folder = folder / "shards", .size = kSmallHall};
  Resignation resignation;
};

int total_of(const Choice& choice) {
  int total = 0;
  for (const shogi::MoveVisits& entry : choice.policy) total += entry.visits;
  return total;
}

TEST_F(SelfPlay, WithoutExplorationTheSearchIsTheEnginesWhateverTheSeed) {
  const Choice choice = search(kHangingRook, {.playouts = 60}, 1);
  EXPECT_EQ(choice.policy, search(kHangingRook, {.playouts = 60}, 2).policy);
  EXPECT_EQ(total_of(choice), 60);
  search::Searcher engine(material, {.resources = {1, 1, 1 << 20, 0, 1 << 16}, .long_mate_plies = 0});
  const search::Report report = engine.search({shogi::parse_usi_game(kHangingRook), {.playouts = 61}});
  EXPECT_EQ(choice.move, report.lines[0].moves[0]);
  EXPECT_NEAR(choice.win_rate, report.lines[0].win_rate, 0.02);
}

TEST_F(SelfPlay, NoiseChangesTheVisitsAndNotTheirTotal) {
  const Style noisy{.playouts = 60, .exploration = Exploration{}};
  EXPECT_NE(search("startpos", noisy, 1).policy, search("startpos", noisy, 2).policy);
  EXPECT_EQ(total_of(search("startpos", noisy, 1, 8)), 60);
  const Style calm{.playouts = 60, .exploration = Exploration{.noise_share = 0}};
  EXPECT_EQ(search("startpos", calm, 1).policy, search("startpos", calm, 2).policy);
}

TEST_F(SelfPlay, MovesFollowTheVisitsUntilTheTemperatureHasFallen) {
  const Style style{.playouts = 30, .exploration = Exploration{.noise_share = 0, .temperature_plies = 10}};
  EXPECT_DOUBLE_EQ(style.exploration.value_or(Exploration()).temperature(4), 0.6);
  const Choice cold = search(kHangingRook, style, 0, 1, 10);
  int best = 0;
  for (int seed = 0; seed < 300; ++seed) {
    best += search(kHangingRook, style, seed).move == cold.move ? 1 : 0;
    ASSERT_EQ(search(kHangingRook, style, seed, 1, 10).move, cold.move);
  }
  ASSERT_LT(cold.policy[0].visits, 26);
  EXPECT_NEAR(best / 300.0, cold.policy[0].visits / 30.0, 0.08);
}

TEST_F(SelfPlay, GumbelImprovesOnThePolicyWithinItsBudget) {
  for (const int width : {1, 8}) {
    controls.evaluated = 0;
    const Choice choice = search(kHangingRook, {.playouts = 16, .exploration = Exploration{.gumbel = true}}, 3, width);
    EXPECT_EQ(to_usi(choice.move), "5f5e");
    EXPECT_EQ(choice.policy[0].move, choice.move);
    EXPECT_GT(choice.policy[0].visits, 900);
    EXPECT_NEAR(total_of(choice), RootSearch::kWholePolicy, 5);
    EXPECT_LE(controls.evaluated, 17);
  }
}

TEST_F(SelfPlay, GumbelSamplesThePolicyWhereValuesAreEqual) {
  std::map<std::string, int> counts;
  const Style style{.playouts = 2, .exploration = Exploration{.gumbel = true}};
  for (int seed = 0; seed < 500; ++seed) ++counts[to_usi(search("4k4/9/9/9/9/9/9/9/4K4 b - 1", style, seed).move)];
  ASSERT_EQ(counts.size(), 5U);
  for (const auto& [move, count] : counts) EXPECT_NEAR(count, 100, 35) << move;
}

TEST_F(SelfPlay, ProvenLossesAreNeitherPlayedNorTaught) {
  // Unless the king moves, a gold dropped on 1h mates.
  const char* position = "4k4/9/9/9/9/9/8p/P8/8K b g 1";
  for (const bool gumbel : {false, true}) {
    for (int seed = 0; seed < 10; ++seed) {
      const Style style{.playouts = 30, .rules = {.leaf_mate_plies = 1}, .exploration = Exploration{.gumbel = gumbel}};
      const Choice choice = search(position, style, seed);
      EXPECT_NE(to_usi(choice.move), "9h9g");
      for (const shogi::MoveVisits& entry : choice.policy) EXPECT_NE(to_usi(entry.move), "9h9g");
    }
  }
}

TEST_F(SelfPlay, GamesEndByEveryRule) {
  for (const int mate_nodes : {0, 1000}) {
    const PlayedGame mated = play_one(kMateInThree, 0, mate_nodes);
    EXPECT_EQ(mated.outcome, (shogi::Outcome{Ending::kMate, Result::kBlackWins}));
    EXPECT_EQ(to_hcpe3(mated).moves.at(0).eval, 30000);
  }
  const PlayedGame declared = play_one("+R+R+B+B5/GGGGSS3/8K/9/9/9/9/9/k8 b 2P 1");
  EXPECT_EQ(declared.outcome, (shogi::Outcome{Ending::kDeclaration, Result::kBlackWins}));
  EXPECT_EQ(to_hcpe3(declared).flags, shogi::Hcpe3Game::kDeclaration);
  const PlayedGame drawn = play_one("startpos moves 7g7f 3c3d");
  EXPECT_EQ(to_hcpe3(drawn).flags, shogi::Hcpe3Game::kMoveLimit);
  EXPECT_EQ(to_hcpe3(drawn).moves.size(), 10U);
  EXPECT_TRUE(to_hcpe3(drawn).moves.at(1).candidates.empty());
  EXPECT_EQ(play_one("rr2k2bb/9/9/9/9/9/9/9/4K4 b - 1", 0.2F).outcome,
            (shogi::Outcome{Ending::kResignation, Result::kWhiteWins}));
}

TEST_F(SelfPlay, ResignationSparesAllButTheGivenShareOfComebacks) {
  for (int i = 1; i <= 101; ++i) {
    EXPECT_EQ(resignation.threshold(0.05) == 0, i <= 40);
    const float low = static_cast<float>(i) / 500;
    // The loser's lower win rate must not count.
    resignation.observe({{}, {{.win_rate = 0}, {.win_rate = low}}, {Ending::kMate, Result::kWhiteWins}});
  }
  EXPECT_FLOAT_EQ(resignation.threshold(0.05), 6.0F / 500);
  EXPECT_FLOAT_EQ(resignation.threshold(0.5), Resignation::kHighest);
}

TEST_F(SelfPlay, ResignsOnceCalibratedAndStillPlaysSomeGamesOut) {
  const std::vector<std::string> lost{"rrbbkgg2/9/9/9/9/9/PPPPPPPPP/9/4K4 b 2g4s4n4l 1"};
  for (int i = 0; i < 100; ++i) resignation.observe({{}, {{.win_rate = 0.5F}}, {Ending::kMate, Result::kBlackWins}});
  session.openings = lost;
  settings = {.games = 40, .playouts = 4, .max_moves = 6, .played_out = 0.5, .wrong_resignations = 0.5, .seed = 1};
  EXPECT_NEAR(self_play(material, settings, session, resignation).resigned, 20, 9);
  for (const shogi::Hcpe3Game& game : stored()) EXPECT_FALSE(game.moves.empty());
}

TEST_F(SelfPlay, WritesEveryGameToShardsAndRecords) {
  session.records = folder / "records";
  session.size.threads = 2;
  const std::vector<std::string> openings{"startpos moves 7g7f", "startpos moves 2g2f"};
  session.openings = openings;
  const SelfPlayTally tally = play();
  EXPECT_EQ(tally.games, 12);
  EXPECT_EQ(inspect_shards(session.folder).size(), 3U);
  std::set<std::string> from_shards, from_records, first_moves;
  for (const shogi::Hcpe3Game& packed : stored()) {
    shogi::Game game(unpack(packed.start));
    for (const shogi::Hcpe3Move& move : packed.moves) game.play(move.move);
    EXPECT_EQ(game.outcome(30).result, packed.result);
    from_shards.insert(to_usi(game));
    first_moves.insert(to_usi(game.moves()[0]));
  }
  for (const auto& file : std::filesystem::directory_iterator(session.records)) {
    from_records.insert(to_usi(shogi::read_records(file.path()).at(0).game()));
  }
  EXPECT_EQ(from_shards.size(), 12U);
  EXPECT_EQ(from_shards, from_records);
  EXPECT_EQ(first_moves, (std::set<std::string>{"2g2f", "7g7f"}));
}

TEST_F(SelfPlay, ASeedRepeatsARunAndNoSeedDoesNot) {
  settings.games = 3;
  const auto run = [&](const char* name, std::uint64_t seed) {
    session.folder = folder / name;
    settings.seed = seed;
    play();
    return stored();
  };
  EXPECT_EQ(run("a", 5), run("b", 5));
  EXPECT_NE(run("c", 0), run("d", 0));
}

TEST_F(SelfPlay, BatchesAreFullWhileThereAreGamesEnough) {
  settings.games = 200;
  settings.max_moves = 6;
  const HallUsage usage = play().usage;
  EXPECT_GT(static_cast<double>(usage.evaluations), 0.85 * static_cast<double>(usage.batch_room));
}

TEST_F(SelfPlay, ADeadWorkerCostsOnlyItsUnfinishedGames) {
  std::string log;
  const auto recover = [&] { recover_shards(session.folder, [&](std::string_view line) { log += line; }); };
  session.size.games = 1;
  session.steward.progress = [&](double games) {
    if (games == std::floor(games)) recover();  // Must leave a living worker's shard alone.
    if (games >= 8) base::fail("power cut");
  };
  EXPECT_TRUE(fails_with([&] { play(); }, "power cut"));
  EXPECT_EQ(log, "");
  EXPECT_EQ(stored().size(), 5U);
  for (const auto& file : std::filesystem::directory_iterator(session.folder)) {
    if (file.path().extension() == ".part") base::LockedFile(file.path()).append("half a game");
  }
  recover();
  EXPECT_EQ(stored().size(), 8U);
  EXPECT_NE(log.find("the last 11 bytes are dropped"), std::string::npos) << log;
}

TEST_F(SelfPlay, StoppingSealsWhatIsFinished) {
  double played = 0;
  session.size.games = 2;
  session.steward = {[&] { return played >= 3; }, [&](double games) { played = games; }};
  const std::int64_t finished = play().games;
  EXPECT_GE(finished, 2);
  EXPECT_LT(finished, 5);
  EXPECT_EQ(std::ssize(stored()), finished);
}

TEST_F(SelfPlay, ProgressRisesWithEveryMoveAndEndsAtTheGames) {
  settings.games = session.size.games = 4;
  settings.max_moves = 10;
  std::vector<double> seen;
  session.steward.progress = [&](double games) { seen.push_back(games); };
  play();
  EXPECT_TRUE(std::ranges::is_sorted(seen));
  EXPECT_GE(std::set(seen.begin(), seen.end()).size(), 10U);
  EXPECT_EQ(seen.front(), 0);
  EXPECT_EQ(seen.back(), 4);
}

TEST_F(SelfPlay, RefusesWhatCannotWork) {
  const std::vector<std::string> kingless{"4k4/9/9/9/9/9/9/9/4G4 b - 1"};
  EXPECT_TRUE(fails_with([&] { check(settings, kingless); }, "cannot be used"));
  EXPECT_TRUE(fails_with([&] { check({.root = "alpha"}, {}); }, "auto, puct or gumbel"));
  EXPECT_TRUE(fails_with([&] { check({.max_moves = 600}, {}); }, "--max-moves runs from 1 to 512"));
  controls.failing = true;
  session.size.threads = 2;
  EXPECT_TRUE(fails_with([&] { self_play(material, settings, session, resignation); }, "fell off the bus"));
  controls.policy_only = true;
  EXPECT_TRUE(fails_with([&] { self_play(material, settings, session, resignation); }, "no value head"));
}

TEST_F(SelfPlay, ADuelVariesOpeningsThatComeAgain) {
  // Whoever has Black mates at once, unless random moves have come between.
  const std::vector<std::string> openings(10, "sfen 4k4/9/4P4/9/9/9/9/9/4K4 b G 1");
  std::vector<int> games(20);
  std::ranges::iota(games, 0);
  std::vector<Points> points(games.size());
  play_duel(*synthetic, *synthetic, {.playouts = {2, 2}, .max_moves = 4, .openings = openings, .size = {1, 1, 8, 0}},
            games, [&](int game, Points result) { points[game] = result; });
  EXPECT_EQ(points[0], Points::kWin);
  EXPECT_EQ(points[1], Points::kLoss);
  EXPECT_GT(score_of(points).draws(), 10);
}

TEST_F(SelfPlay, ADuelCreditsTheStrongerSideAndHasNoNoise) {
  std::vector<int> games(8);
  std::ranges::iota(games, 0);
  const auto duel = [&](runtime::Evaluator& first, runtime::Evaluator& second, int second_playouts = 100) {
    std::vector<Points> points(games.size());
    play_duel(first, second,
              {.playouts = {100, second_playouts}, .max_moves = 200, .mate_nodes = 0, .size = {1, 1, 8, 0}}, games,
              [&](int game, Points result) { points[game] = result; });
    return score_of(points);
  };
  const Score uneven = duel(material, *synthetic);
  EXPECT_GE(uneven.wins() - uneven.losses(), 4) << uneven.summary();
  const Score hurried = duel(material, material, 2);
  EXPECT_GE(hurried.wins() - hurried.losses(), 4) << hurried.summary();
  games.resize(4);
  EXPECT_EQ(duel(*synthetic, *synthetic).pairs[2], 2);
}

}  // namespace
}  // namespace yagura::play
