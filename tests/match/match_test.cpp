#include "play/match/match.h"

#include <algorithm>

#include "play/match/journal.h"
#include "shogi/record_file.h"
#include "shogi/sfen.h"
#include "tests/support/support.h"

namespace yagura::play {
namespace {

using namespace std::chrono_literals;
using tests::fails_with;

class MatchTest : public testing::Test {
 protected:
  MatchTest() {
    for (EngineSpec& engine : settings.engines) engine = {.command = YAGURA_MOCK_ENGINE, .control = {.nodes = 1}};
    settings.rules.move_limit = 12;
    settings.games = 4;
    settings.openings = {"startpos moves 7g7f", "startpos moves 2g2f 8c8d"};
    settings.folder = folder / "対局 1";
  }

  MatchStanding run() {
    games.clear();
    return run_match(
        settings, [&](const GameResult& game, const MatchStanding&) { games.push_back(game); },
        [&](const MatchStanding& standing) { games_at_start = standing.score.game_count(); });
  }
  shogi::Record record(int number) const {
    return shogi::read_records(settings.folder / "games" / ("00000" + std::to_string(number) + ".csa")).front();
  }
  std::string log_of_first() {
    settings.engines[0].options.push_back("Log=" + (folder / "log").string());
    run();
    return base::read_file(folder / "log");
  }
  // The second engine loses every game for this, and is started afresh each time.
  void expect_losses(const std::string& fault, std::string_view ending, std::string_view cause) {
    settings.engines[1].options = {"Fault=" + fault};
    settings.folder.clear();
    const MatchStanding standing = run();
    EXPECT_EQ(standing.score.wins(), settings.games);
    EXPECT_EQ(standing.faults, (std::array{0, settings.games}));
    for (const GameResult& game : games) {
      EXPECT_EQ(game.ending, ending);
      EXPECT_NE(game.fault.find(cause), std::string::npos) << game.fault;
    }
  }

  tests::TemporaryFolder folder;
  MatchSettings settings;
  std::vector<GameResult> games;
  int games_at_start = -1;
};

TEST_F(MatchTest, PlaysEachOpeningWithBothColoursAndKeepsTheRecords) {
  settings.concurrency = 2;
  EXPECT_EQ(run().score.pairs, (std::array{0, 0, 2, 0, 0}));
  EXPECT_EQ(record(1).names[shogi::kBlack], "Mock engine (1)");
  EXPECT_EQ(record(2).names[shogi::kWhite], "Mock engine (1)");
  EXPECT_EQ(to_usi(record(2).moves[0].move), "7g7f");
  EXPECT_EQ(to_usi(record(3).moves[0].move), "2g2f");
  const shogi::Record first = record(1);
  ASSERT_EQ(first.moves.size(), 12U);
  EXPECT_EQ(first.outcome.result, shogi::Result::kDraw);
  EXPECT_EQ(first.moves[1].eval, -42);
  EXPECT_EQ(first.moves[2].eval, 42);
  EXPECT_EQ(first.moves[2].pv.size(), 7U);  // The reply, without the illegal move after it.
}

TEST_F(MatchTest, AnEngineThatCrashesLoses) { expect_losses("crash", "forfeit", "exited"); }

TEST_F(MatchTest, AnEngineThatCheatsLoses) {
  expect_losses("5e5d", "illegal move", "no piece on 5e");
  expect_losses("\xFF\x01", "illegal move", "not a move");
  expect_losses("win", "illegal move", "declared");
}

TEST_F(MatchTest, AnEngineThatHangsOrBabblesLoses) {
  settings.games = 2;
  settings.concurrency = 2;
  // It may also be late with its first move, on a busy machine, and loses in the same way.
  settings.engines[1].control = {.byoyomi = 30ms};
  expect_losses("hang", "time up", "no move in 130 ms");
  expect_losses("babble", "time up", "no move in 130 ms");
}

TEST_F(MatchTest, AnEngineThatExitsBetweenGamesIsStartedAgain) {
  settings.engines[1].options = {"Fault=leave"};
  EXPECT_EQ(run().score.draws(), 4);
}

TEST_F(MatchTest, AnEngineThatCannotStartAgainEndsTheMatchAndLosesNoMore) {
  const base::Path program = folder / "engine";
  std::filesystem::create_symlink(YAGURA_MOCK_ENGINE, program);
  settings.engines[1].command = program.string();
  settings.engines[1].options = {"Fault=crash"};
  const auto remove_it = [&](const GameResult&, const MatchStanding&) { std::filesystem::remove(program); };
  EXPECT_TRUE(fails_with([&] { run_match(settings, remove_it); }, "cannot start"));
  EXPECT_EQ(std::ranges::count(base::read_file(settings.folder / "results.jsonl"), '\n'), 1);
}

TEST_F(MatchTest, AFolderHasOneMatchAtATime) {
  Journal late(settings);
  MatchSettings again = settings;
  again.resume = true;
  run_match(settings, [&](const GameResult&, const MatchStanding&) {
    EXPECT_TRUE(fails_with([&] { const Journal journal(again); }, "at work"));
  });
  EXPECT_TRUE(fails_with([&] { late.add({}, record(1)); }, "another match has begun"));
}

TEST_F(MatchTest, RefusesAValueThatTheEngineDoesNotDeclare) {
  for (const auto& [option, cause] : {std::pair("Draw_Ply=12O", "a whole number"),
                                      {"Draw_Ply=1.2", "a whole number"},
                                      {"Draw_Ply=-1", "0 to 999"},
                                      {"Draw_Ply=1000", "0 to 999"},
                                      {"OwnBook=1", "true or false"}}) {
    settings.engines[1].options = {option};
    EXPECT_TRUE(fails_with([&] { run(); }, cause));
  }
  settings.engines[1].options = {"Draw_Ply=999", "OwnBook=True"};
  EXPECT_EQ(run().score.draws(), 4);

  // A match that was begun with such a value can be finished.
  settings.engines[1].options = {"Draw_Ply=1000"};
  settings.folder = folder / "begun";
  Journal(settings).add({.points = Points::kDraw}, shogi::Record());
  settings.resume = true;
  EXPECT_EQ(run().score.draws(), 4);
}

TEST_F(MatchTest, AcceptsATrueDeclaration) {
  settings.openings = {"sfen +R+R+B+BK+P+P+P+P/+P+P7/9/9/9/9/9/9/4k4 b 4G4S 1"};
  settings.engines[0].options = settings.engines[1].options = {"Fault=win"};
  settings.games = 2;
  const MatchStanding standing = run();
  EXPECT_EQ(games[0].ending, "declaration");
  EXPECT_EQ(standing.score.wins(), 1);
}

TEST_F(MatchTest, PondersWithHitsAndMissesAndPlaysTheSameGames) {
  run();
  const std::string plain = to_usi(record(1).game());
  settings.folder = folder / "pondering";
  settings.rules.ponder = true;
  const std::string log = log_of_first();
  EXPECT_NE(log.find("\nponderhit\n"), std::string::npos);
  EXPECT_NE(log.find("\nstop\nposition"), std::string::npos);
  EXPECT_EQ(to_usi(record(1).game()), plain);
}

TEST_F(MatchTest, TellsTheEngineItsClock) {
  settings.engines[0].control = {.time = 60s, .increment = 2s};
  settings.engines[1].control = {.time = 30s, .increment = 1s};
  const std::string log = log_of_first();
  EXPECT_NE(log.find("usinewgame\nposition startpos moves 7g7f\ngo btime 30000 wtime 60000 binc 1000 winc 2000\n"),
            std::string::npos)
      << log;
  EXPECT_NE(log.find("gameover draw"), std::string::npos);
}

TEST(GameClock, SpendsMainTimeBeforeByoyomiAndBanksTheIncrement) {
  GameClock clock({.time = 1s, .byoyomi = 3s}, {.time = 1s, .increment = 2s});
  clock.spend(shogi::kBlack, 2s);
  clock.spend(shogi::kWhite, 500ms);
  EXPECT_EQ(clock.allowance(shogi::kBlack), 3s);
  EXPECT_EQ(clock.allowance(shogi::kWhite), 4500ms);
  EXPECT_EQ(clock.usi_limits(shogi::kBlack), "btime 0 wtime 2500 byoyomi 3000");
}

TEST_F(MatchTest, StopsAtTheVerdictOfTheTest) {
  settings.engines[1].options = {"Fault=resign"};
  settings.games = 1000;
  settings.sprt = Sprt{0, 200};
  const MatchStanding standing = run();
  EXPECT_EQ(standing.verdict, Sprt::Verdict::kAcceptElo1);
  EXPECT_LT(standing.score.game_count(), 30);
  settings.resume = true;
  EXPECT_EQ(run().verdict, Sprt::Verdict::kAcceptElo1);
  EXPECT_TRUE(games.empty());
}

TEST_F(MatchTest, ResumesOnlyWhenAskedAndOnlyTheSameMatch) {
  run();
  EXPECT_TRUE(fails_with([&] { run(); }, "already holds a match"));
  const base::Path results = settings.folder / "results.jsonl";
  const std::string lines = base::read_file(results);
  base::write_file(results, lines.substr(0, lines.size() - 9));
  settings.resume = true;
  settings.games = 6;
  EXPECT_EQ(run().score.pairs[2], 3);
  EXPECT_EQ(games_at_start, 3);
  ASSERT_EQ(games.size(), 3U);
  EXPECT_EQ(games[0].index, 3);
  EXPECT_EQ(run().score.game_count(), 6);
  EXPECT_TRUE(games.empty());
  base::write_file(results, "{}\n" + lines);
  EXPECT_TRUE(fails_with([&] { run(); }, "results.jsonl:1"));
  settings.engines[1].control.nodes = 2;
  EXPECT_TRUE(fails_with([&] { run(); }, "was started with engine2"));
}

TEST_F(MatchTest, RefusesAWrongSetUpAndLeavesNothingBehind) {
  const auto refuses = [&](const EngineSpec& second, std::string_view cause) {
    settings.engines[1] = second;
    return fails_with([&] { run(); }, cause);
  };
  EXPECT_TRUE(refuses({.command = "./absent", .control = {.nodes = 1}}, "cannot start ./absent"));
  EXPECT_TRUE(refuses({.command = "true", .control = {.nodes = 1}}, "exited without answering `usi`"));
  EXPECT_TRUE(
      refuses({.command = YAGURA_MOCK_ENGINE, .options = {"Falt=1"}, .control = {.nodes = 1}}, "no option Falt"));
  EXPECT_TRUE(
      refuses({.command = YAGURA_MOCK_ENGINE, .options = {"Fault=a\nquit"}, .control = {.nodes = 1}}, "line break"));
  EXPECT_TRUE(
      refuses({.command = YAGURA_MOCK_ENGINE, .options = {"Fault=unready"}, .control = {.nodes = 1}}, "no network"));
  EXPECT_TRUE(refuses({.command = YAGURA_MOCK_ENGINE}, "either --nodes or a clock"));
  EXPECT_FALSE(std::filesystem::exists(settings.folder));
}

}  // namespace
}  // namespace yagura::play
