#include "search/searcher.h"

#include <future>
#include <thread>

#include "runtime/synthetic.h"
#include "search/benchmark.h"
#include "shogi/labels.h"
#include "shogi/sfen.h"
#include "tests/search/material_evaluator.h"
#include "tests/shogi/random_play.h"
#include "tests/support/support.h"

namespace yagura::search {
namespace {

using namespace std::chrono_literals;

// No check mates at once.
constexpr std::string_view kMateInThree = "sfen 3sks3/9/4S4/9/9/8B/9/9/K8 b S 1";
// The pawn must enter unpromoted on the way to this mate in nine.
constexpr std::string_view kMateInNine = "sfen 7nk/9/7Gp/6+RP1/9/9/1+p7/9/K8 b Pr2b3g4s3n4l14p 1";

Options small_options() {
  return {.resources = {.threads = 1, .tree_bytes = 32 << 20, .cache_bytes = 1 << 20, .mate_bytes = 1 << 20},
          .report_interval = 1ms};
}

std::string first_move(const Report& report) { return shogi::to_usi(report.lines.at(0).moves.at(0)); }

shogi::Game played_out(shogi::Game game, const Line& line) {
  for (const shogi::Move move : line.moves) game.play(move);
  return game;
}

class SearcherTest : public testing::Test {
 protected:
  Report search(std::string_view game, std::uint64_t playouts) {
    searcher_.set_options(options_);
    return searcher_.search({shogi::parse_usi_game(game), {.playouts = playouts}});
  }
  // Starts a search whose progress is counted in reports_.
  std::future<Report> start(Request request) {
    const auto result = std::make_shared<std::promise<Report>>();
    const auto progress = [this](const Report&) {
      ++reports_;
      reports_.notify_all();
    };
    searcher_.start(std::move(request), {progress, [result](const Report& report) { result->set_value(report); }});
    return result->get_future();
  }
  void wait_for_reports(int count) {
    for (const int goal = reports_ + count; reports_ < goal;) std::this_thread::sleep_for(1ms);
  }

  std::atomic<int> reports_ = 0;
  tests::EvaluatorControls controls_;
  tests::MaterialEvaluator evaluator_{controls_};
  Options options_ = small_options();
  Searcher searcher_{evaluator_, options_};
};

TEST_F(SearcherTest, TakesAFreePieceAndNotADefendedOne) {
  EXPECT_EQ(first_move(search("sfen k8/9/9/4r4/9/9/4R4/9/8K b - 1", 2000)), "5g5d");
  EXPECT_NE(first_move(search("sfen k8/9/4g4/4p4/9/9/4R4/9/8K b - 1", 5000)), "5g5d");
}

TEST_F(SearcherTest, MakesExactlyThePlayoutsAskedFor) {
  for (const int threads : {1, 3}) {
    options_.resources.threads = threads;
    for (const std::uint64_t playouts : {1, 2, 777, 5000}) {
      searcher_.clear();
      const Report report = search("startpos", playouts);
      EXPECT_EQ(report.playouts, playouts);
      EXPECT_EQ(report.root_visits, playouts);
      EXPECT_EQ(report.decision, Decision::kMove);
    }
  }
}

TEST_F(SearcherTest, TranspositionsComeFromTheCache) {
  constexpr std::string_view kKings = "sfen k8/9/9/9/9/9/9/9/8K b - 1";
  const Report cached = search(kKings, 3000);
  options_.resources.cache_bytes = 0;
  EXPECT_LT(cached.evaluations * 2, search(kKings, 3000).evaluations);
}

TEST_F(SearcherTest, BacksUpAMateWithNoSolverAtAll) {
  options_.long_mate_plies = 0;
  options_.rules.leaf_mate_plies = 0;
  const Report report = search(kMateInThree, 300'000);
  EXPECT_GE(report.lines[0].mate, 3);
  EXPECT_LT(report.playouts, 300'000);
  EXPECT_TRUE(shogi::is_checkmate(played_out(shogi::parse_usi_game(kMateInThree), report.lines[0]).position()));
}

TEST_F(SearcherTest, PlaysALongMateToTheEndAndNeverLengthensIt) {
  shogi::Game game = shogi::parse_usi_game(kMateInNine);
  for (int plies = 11; shogi::has_legal_move(game.position());) {
    const Line line = searcher_.search({game, {.playouts = 20'000}}).lines.at(0);
    if (game.position().side_to_move() == shogi::kBlack) {
      ASSERT_GT(line.mate, 0);
      ASSERT_LE(line.mate, plies - 2);
      ASSERT_TRUE(shogi::is_checkmate(played_out(game, line).position()));
      plies = line.mate;
    }
    game.play(line.moves[0]);
  }
  EXPECT_EQ(game.outcome().result, shogi::Result::kBlackWins);
}

TEST_F(SearcherTest, TheSolverKeepsToItsLength) {
  options_.rules.leaf_mate_plies = 0;
  options_.long_mate_plies = 2;
  EXPECT_EQ(search(kMateInThree, 1).lines[0].mate, 0);
  options_.long_mate_plies = 3;
  EXPECT_EQ(search(kMateInThree, 1).lines[0].mate, 3);
}

TEST_F(SearcherTest, OnlyAReproducibleSearchPaysForWipingTheProofs) {
  // The first look at the root is too brief for this mate, unless the table has it.
  const shogi::Game game =
      shogi::parse_usi_game("lr5nl/6k2/6bpp/p1p1S1R2/1P1np2P1/P1P1P3P/3K5/1S3G3/LN5NL b 2G6Pbg2sp 95");
  const auto mate = [&](const Limits& limits) {
    searcher_.clear();
    return searcher_.search({game, limits}).lines.at(0).mate;
  };
  EXPECT_GT(mate({.playouts = 1'000'000}), 0);
  EXPECT_GT(mate({.move_time = 1h, .playouts = 1}), 0);
  EXPECT_EQ(mate({.playouts = 1}), 0);
}

TEST_F(SearcherTest, AShortSearchIsTheSameWithAnyNumberOfThreads) {
  const auto line = [&](int threads) {
    options_.resources.threads = threads;
    const Report report = search("startpos", 200);
    return std::tuple(report.lines.at(0).moves, report.lines[0].visits, report.batches);
  };
  EXPECT_EQ(line(16), line(1));
}

TEST_F(SearcherTest, AShortSearchKeepsItsBatchesSmallHoweverLargeTheyMayBe) {
  options_.resources.batch_size = 512;
  const Report report = search("startpos", 10'000);
  // Two batches hold a 128th of the playouts, once the tree has a quarter of them.
  EXPECT_GT(report.batches, 400);
  EXPECT_LT(report.batches, 700);
}

TEST_F(SearcherTest, PlaysAMateThatWasPassedOverThoughItRepeatsAPosition) {
  const Report report = search("sfen 8k/6G2/8p/9/5+R3/9/9/9/K8 b - 1 moves 4e4a 1a1b 4a4e 1b1a", 100);
  EXPECT_EQ(first_move(report), "4e4a");
  EXPECT_EQ(report.lines[0].mate, 3);
}

TEST_F(SearcherTest, FeedsTheOpponentsLongMateIntoTheTree) {
  // White's tokin has just moved, and the only move that White may consider leaves the mate in nine on the board.
  const shogi::Game game = shogi::parse_usi_game("sfen 7nk/9/7Gp/6+RP1/9/1+p7/9/9/K8 w Pr2b3g4s3n4l14p 1");
  options_.rules.leaf_mate_plies = 0;
  searcher_.set_options(options_);
  const Report report = searcher_.search({game, {.playouts = 1000}, false, {shogi::move_from_usi("8f8g")}});
  EXPECT_LE(report.lines[0].mate, -10);
  EXPECT_TRUE(shogi::is_checkmate(played_out(game, report.lines[0]).position()));
}

TEST_F(SearcherTest, EveryProofInRandomGamesHolds) {
  options_.multi_pv = 5;
  searcher_.set_options(options_);
  int proofs = 0;
  for (unsigned seed = 0; seed < 50; ++seed) {
    shogi::Game game = tests::random_game(seed, 500);
    for (int i = 0; i < 3; ++i) game.undo();
    for (const Line& line : searcher_.search({game, {.playouts = 300}}).lines) {
      const shogi::Game end = played_out(game, line);
      if (line.mate == 0) continue;
      ++proofs;
      EXPECT_TRUE(end.outcome().is_over()) << shogi::to_usi(end);
      EXPECT_LE(std::ssize(line.moves), std::abs(line.mate));
      EXPECT_EQ(line.moves.size() % 2 == 1, line.mate > 0);
    }
  }
  EXPECT_GT(proofs, 10);
}

TEST_F(SearcherTest, AMateMustComeBeforeTheMoveLimit) {
  options_.rules.move_limit = 4;
  EXPECT_EQ(search(kMateInThree, 500).lines[0].mate, 3);
  options_.rules.move_limit = 3;
  EXPECT_EQ(search(kMateInThree, 500).lines[0].mate, 0);
  options_.rules.move_limit = 1;
  options_.rules.draw_values = {0.25F, 0.5F};
  EXPECT_EQ(search(kMateInThree, 500).lines[0].win_rate, 0.25F);
}

TEST_F(SearcherTest, DrawValuesDecideWhetherToRepeat) {
  constexpr std::string_view kWhiteMayRepeat = "startpos moves 2h3h 8b7b 3h2h";
  options_.rules.draw_values = {0.5F, 0.9F};
  const Report keen = search(kWhiteMayRepeat, 2000);
  EXPECT_EQ(first_move(keen), "7b8b");
  EXPECT_NEAR(keen.lines[0].win_rate, 0.9, 1e-6);
  options_.rules.draw_values = {0.9F, 0.1F};
  EXPECT_NE(first_move(search(kWhiteMayRepeat, 2000)), "7b8b");
}

TEST_F(SearcherTest, NeverCompletesAPerpetualCheckEvenWithoutSearching) {
  controls_.favourite_label = shogi::label_of(shogi::move_from_usi("2e1e"), shogi::kBlack);
  EXPECT_EQ(first_move(search("sfen 8k/9/9/9/7R1/9/9/9/K8 b - 1", 1)), "2e1e");
  const std::string chase = " 1a2a 1e2e 2a1a 2e1e";
  EXPECT_NE(first_move(search("sfen 8k/9/9/9/8R/9/9/9/K8 w - 1 moves" + chase + chase + " 1a2a 1e2e 2a1a", 1)), "2e1e");
}

TEST_F(SearcherTest, DeclaresAndSeesADeclarationComing) {
  const std::string camp = "sfen +R+R+B+BGGGG1/SS5K1/9/9/9/9/9/9/k8 ";
  EXPECT_EQ(search(camp + "b 2P 1", 100).decision, Decision::kDeclareWin);
  EXPECT_EQ(search(camp + "b P 1", 100).decision, Decision::kMove);
  EXPECT_EQ(search(camp + "w 2P 1", 100).lines[0].mate, -2);
}

TEST_F(SearcherTest, ResignsOnlyWhenAskedToOrOutOfMoves) {
  constexpr std::string_view kHopeless = "sfen k8/9/9/9/9/9/9/9/8K b 2r2b4g4s4n4l 1";
  EXPECT_EQ(search(kHopeless, 200).decision, Decision::kMove);
  options_.resign_below = 0.01F;
  EXPECT_EQ(search(kHopeless, 200).decision, Decision::kResign);
  searcher_.clear();
  const Report unsearched = search(kHopeless, 1);
  EXPECT_LT(unsearched.lines.at(0).win_rate, options_.resign_below);
  EXPECT_EQ(unsearched.decision, Decision::kMove);
  EXPECT_TRUE(search("sfen 4k4/4G4/4P4/9/9/9/9/9/K8 w - 1", 200).lines.empty());
}

TEST_F(SearcherTest, TakesADrawThatIsWorthNothingRatherThanResign) {
  options_.resign_below = 0.01F;
  options_.rules.move_limit = 1;
  options_.rules.draw_values = {0, 0};
  EXPECT_EQ(search("startpos", 1000).decision, Decision::kMove);
}

TEST_F(SearcherTest, NoShortMateRunsThroughAFourthOccurrence) {
  // 8d6f 7f8e would mate in three, but for the history.
  const std::string game =
      "sfen ln2n4/2G2+R+P2/pp2p3p/2gp3p1/Pk6P/3+BPS1b1/1P1P1s1+n+s/2S1g1+p1l/LNK5R b 4Pglp 131 moves 6f7f 8e8d 7f6f "
      "8d8e 6f7f 8e8d 7f6f 8d8e 6f8d 8e7f";
  for (const int long_mate_plies : {0, 99}) {
    options_.long_mate_plies = long_mate_plies;
    searcher_.clear();
    EXPECT_NE(first_move(search(game, 3000)), "8d6f");
  }
  EXPECT_EQ(search(game, 3000).lines.at(0).mate, 5);
  EXPECT_EQ(search("sfen " + to_sfen(shogi::parse_usi_game(game).position()), 100).lines.at(0).mate, 3);
}

TEST_F(SearcherTest, ARepetitionIsNoDrawIfTheOpponentCanMateThere) {
  // Black passed over G*1b. It is a draw once the game cannot go on.
  const std::string start = "sfen 8k/9/7+P1/9/9/9/9/9/K8 b G 1 moves ";
  const std::string round = "9i9h 1a2a 9h9i 2a1a ";
  const auto mate_after_returning = [&](const std::string& rounds) {
    const Request request{shogi::parse_usi_game(start + rounds + "9i9h 1a2a 9h9i"),
                          {.playouts = 50},
                          false,
                          {shogi::move_from_usi("2a1a")}};
    return searcher_.search(request).lines.at(0).mate;
  };
  EXPECT_EQ(mate_after_returning(""), -2);
  EXPECT_EQ(mate_after_returning(round), -2);
  EXPECT_EQ(mate_after_returning(round + round), 0);
}

TEST_F(SearcherTest, TheSolverLooksBehindARepetition) {
  const auto mate_after = [&](std::string_view game, const char* move) {
    return searcher_.search({shogi::parse_usi_game(game), {.playouts = 3000}, false, {shogi::move_from_usi(move)}})
        .lines.at(0)
        .mate;
  };
  // Too long for the short search.
  EXPECT_LE(mate_after("sfen l3rg3/b3p1k2/p5np1/6+R2/1p1P5/P1P1g1Gn1/1PN2+p1P1/3SS1P1+l/5GK2 w B2SN2P2l5p 15 moves "
                       "1h1g 3d4d 1g1h 4d3d",
                       "1h1g"),
            -8);
  // Too near a third occurrence for it.
  EXPECT_EQ(mate_after("sfen l7l/3G+S1B1k/pp3+R+Sn1/3P3rp/1P7/P3+s2P1/2N2n2P/3KG2p1/L6sL w N8Pb2gp 180 moves "
                       "2i3h 6h7i 3h2i 7i6h 2i3h 6h7i 3h2i 7i6h",
                       "2i3h"),
            -4);
}

TEST_F(SearcherTest, SearchMovesBindOneSearchOnly) {
  options_.multi_pv = 100;
  searcher_.set_options(options_);
  const std::vector moves{shogi::move_from_usi("1g1f"), shogi::move_from_usi("9g9f"), shogi::move_from_usi("1a1b")};
  const Report bound = searcher_.search({shogi::Game(), {.playouts = 500}, false, moves});
  ASSERT_EQ(bound.lines.size(), 2);
  EXPECT_EQ(bound.lines[0].visits + bound.lines[1].visits, 499);
  const Report free = search("startpos", 500);
  EXPECT_EQ(free.lines.size(), 30);
  EXPECT_EQ(free.root_visits, 1000);
  EXPECT_TRUE(std::ranges::is_sorted(free.lines, std::greater(), &Line::visits));
}

TEST_F(SearcherTest, APolicyOnlyNetworkPlaysItsFavouriteAtOnce) {
  controls_.policy_only = true;
  controls_.favourite_label = shogi::label_of(shogi::move_from_usi("5g5f"), shogi::kBlack);
  Searcher searcher(evaluator_, options_);
  EXPECT_EQ(first_move(searcher.search({.limits = {.move_time = 1h}})), "5g5f");
  EXPECT_EQ(controls_.evaluated, 1);
}

TEST_F(SearcherTest, AnswersAStopWhileTheNetworkIsStuck) {
  std::future<Report> result = start({});
  wait_for_reports(1);
  controls_.blocked = true;
  while (controls_.waiting == 0) std::this_thread::sleep_for(1ms);
  searcher_.stop();
  EXPECT_EQ(result.get().decision, Decision::kMove);
  // That batch now fails, too late for its own search.
  controls_.failing = true;
  controls_.release();
  searcher_.wait();
  controls_.failing = false;
  EXPECT_TRUE(tests::fails_with([&] { search("startpos", 10); }, "fell off the bus"));
  EXPECT_EQ(search("startpos", 10).root_visits, 10);
}

TEST_F(SearcherTest, AFailureIsReportedAndIsNoMove) {
  options_.resources.threads = 3;
  searcher_.set_options(options_);
  std::future<Report> result = start({.limits = {.move_time = 1h}});
  wait_for_reports(2);
  controls_.failing = true;
  const Report report = result.get();
  EXPECT_EQ(report.error, "the device fell off the bus");
  EXPECT_TRUE(report.lines.empty());
  EXPECT_TRUE(tests::fails_with([&] { search("startpos", 10); }, "fell off the bus"));
  controls_.failing = false;
  EXPECT_EQ(search("startpos", 500).root_visits, 500);
}

TEST_F(SearcherTest, PonderingOutlastsItsLimitsUntilTheHit) {
  std::future<Report> result = start({shogi::Game(), {.move_time = 1ms}, true});
  wait_for_reports(3);
  EXPECT_EQ(result.wait_for(0s), std::future_status::timeout);
  searcher_.ponder_hit();
  EXPECT_EQ(result.get().decision, Decision::kMove);
}

TEST(Searcher, PrunesAtTheMemoryCapAndGoesOn) {
  const auto evaluator = runtime::open_synthetic_evaluator();
  for (const int threads : {1, 3}) {
    Options options = small_options();
    options.resources.threads = threads;
    options.resources.tree_bytes = 600 << 10;
    options.report_interval = 0ms;
    Searcher searcher(*evaluator, options);
    shogi::Game game;
    for (int move = 0; move < 3; ++move) {
      const Report report = searcher.search({game, {.playouts = 15'000}});
      EXPECT_EQ(report.playouts, 15'000);
      EXPECT_GT(report.evaluations + report.lines.at(0).visits, 5'000);
      EXPECT_LE(report.tree_bytes, options.resources.tree_bytes);
      game.play(played_out(game, report.lines[0]).moves()[move]);
    }
  }
  EXPECT_TRUE(tests::fails_with([&] { Searcher(*evaluator, {.resources = {.tree_bytes = 1000}}); }, "search tree"));
}

TEST(Searcher, OneThreadIsReproducible) {
  const auto evaluator = runtime::open_synthetic_evaluator();
  for (const BenchPosition& position : bench_positions()) {
    const shogi::Game game = shogi::parse_usi_game(position.sfen);
    const auto signature = [&](int playouts) {
      return measure_search(*evaluator, small_options(), game, playouts).signature;
    };
    const std::uint32_t first = signature(2000);
    EXPECT_EQ(signature(2000), first) << position.name;
    EXPECT_NE(signature(1000), first) << position.name;
  }
  // So is the long mate search, and a searcher that has been cleared.
  Searcher searcher(*evaluator, small_options());
  const Request request{shogi::parse_usi_game(bench_positions()[2].sfen), {.playouts = 6000}};
  const Report first = searcher.search(request);
  searcher.clear();
  const Report second = searcher.search(request);
  EXPECT_EQ(second.lines[0].moves, first.lines[0].moves);
  EXPECT_EQ(second.lines[0].win_rate, first.lines[0].win_rate);
  EXPECT_EQ(second.evaluations, first.evaluations);
}

}  // namespace
}  // namespace yagura::search
