#include "search/rollout.h"

#include <algorithm>
#include <cmath>

#include "play/usi/session.h"
#include "shogi/hcpe3.h"
#include "shogi/sfen.h"
#include "tests/search/material_evaluator.h"
#include "tests/shogi/random_play.h"
#include "tests/support/support.h"
#include "trainer/rollout/train.h"
#include "weights/network.h"
#include "weights/rollout.h"

namespace yagura::trainer {
namespace {

using search::MoveFeatures;
using search::RolloutPolicy;
using shogi::kNoMove;
using shogi::Move;
using shogi::Position;
using shogi::Result;
using tests::fails_with;

std::vector<float> even_weights() { return std::vector<float>(MoveFeatures::count()); }

// The board turned round and the colours swapped.
Position turned(const Position& position) {
  const shogi::Setup from = position.setup();
  shogi::Setup to{.hands = {from.hands[1], from.hands[0]}, .side_to_move = ~from.side_to_move};
  for (shogi::Square square = 0; square < shogi::kSquares; ++square) {
    const shogi::Piece piece = from.board[square];
    if (piece != shogi::kNoPiece) to.board[80 - square] = make_piece(~color_of(piece), kind_of(piece));
  }
  return Position(to);
}
Move turned(Move move) { return {move.is_drop() ? move.from() : 80 - move.from(), 80 - move.to(), move.promotes()}; }

// Random games, of which only the moves that take the piece that has just moved are to be learnt.
void write_recaptures(const base::Path& path, unsigned first_seed, unsigned games) {
  std::string bytes;
  for (unsigned seed = first_seed; seed < first_seed + games; ++seed) {
    shogi::Hcpe3Game packed{to_hcp(Position())};
    const shogi::Game game = tests::random_game(seed, 200);
    for (const Move move : game.moves()) {
      const Position& position = game.positions()[packed.moves.size()];
      const bool answers = !packed.moves.empty() && packed.moves.back().move.to() == move.to();
      const bool alone = std::ranges::count(legal_moves(position), move.to(), &Move::to) == 1;
      packed.moves.push_back({move});
      if (answers && alone) packed.moves.back().candidates = {{move, 1}};
    }
    append_hcpe3(bytes, packed);
  }
  base::write_file(path, bytes);
}

TEST(Rollouts, FeaturesAreTheSameForBothSidesAndInSeparateRanges) {
  for (unsigned seed = 0; seed < 4; ++seed) {
    const shogi::Game game = tests::random_game(seed, 200);
    for (std::size_t ply = 1; ply < game.moves().size(); ++ply) {
      const Position& position = game.positions()[ply];
      const Position other = turned(position);
      const MoveFeatures ours(position, game.moves()[ply - 1]);
      const MoveFeatures theirs(other, turned(game.moves()[ply - 1]));
      for (const Move move : legal_moves(position)) {
        const MoveFeatures::Indices indices = ours.of(move);
        ASSERT_EQ(indices, theirs.of(turned(move)));
        ASSERT_EQ(std::ranges::adjacent_find(indices, std::greater_equal()), indices.end());
        ASSERT_TRUE(indices.front() >= 0 && indices.back() < MoveFeatures::count());
      }
    }
  }
}

TEST(Rollouts, TheNumberingOfStoredPoliciesHolds) {
  const shogi::Game game = shogi::parse_usi_game("startpos moves 7g7f 3c3d");
  EXPECT_EQ(
      MoveFeatures(game.position(), game.moves()[1]).of(shogi::move_from_usi("8h2b+")),
      (MoveFeatures::Indices{1711, 4384, 10896, 13224, 14256, 27596, 40702, 47243, 52245, 55225, 56577, 57606, 58625}));
}

TEST(Rollouts, EndByTheRules) {
  const RolloutPolicy policy(even_weights());
  const Position drop = turned(shogi::parse_sfen("4k4/9/4P4/9/9/9/9/9/4K4 b G 1"));
  EXPECT_EQ(policy.play_out(drop, kNoMove, 0, 1).result, Result::kWhiteWins);
  EXPECT_EQ(policy.play_out(drop, kNoMove, 0, 1).plies, 1);
  EXPECT_EQ(policy.play_out(drop, kNoMove, 1, 1).result, Result::kDraw);
  EXPECT_EQ(policy.play_out(shogi::parse_sfen("+R+R+B+B5/GGGGSS3/8K/9/9/9/9/9/k8 b 2P 1"), kNoMove, 0, 1).result,
            Result::kBlackWins);
  EXPECT_EQ(policy.play_out(shogi::parse_sfen("4k4/9/9/9/9/9/9/9/K8 b - 1"), kNoMove, 0, 1).plies,
            RolloutPolicy::kMostPlies);
  int wins = 0;
  for (int seed = 0; seed < 40; ++seed) {
    const Position ahead = shogi::parse_sfen("4k4/9/9/9/9/9/PPPPPPPPP/1B5R1/LNSGKGSNL b RB2G2S 1");
    wins += policy.play_out(ahead, kNoMove, 0, seed).result == Result::kBlackWins ? 1 : 0;
  }
  EXPECT_GE(wins, 36);
}

TEST(Rollouts, TrainingLearnsWhatNeedsTheLastMove) {
  const tests::TemporaryFolder folder;
  write_recaptures(folder / "train.hcpe3", 0, 100);
  write_recaptures(folder / "test.hcpe3", 100, 10);
  Settings settings{{(folder / "train.hcpe3").string()}, {(folder / "test.hcpe3").string()}, kRolloutNet};
  settings.epochs = 3;
  const Session session{.folder = folder / "run", .quiet = true};
  const RolloutOutcome outcome = train_rollout(settings, session);
  EXPECT_GT(outcome.policy_accuracy, 0.9);
  EXPECT_EQ(outcome.after_a_move, 1);
  EXPECT_EQ(std::ssize(weights::load_rollout(outcome.model)), MoveFeatures::count());
  EXPECT_TRUE(fails_with([&] { train_rollout(settings, session); }, "would be overwritten"));
  base::write_file(session.folder / "checkpoint.safetensors", "another run's");
  EXPECT_TRUE(fails_with([&] { train_rollout(settings, session); }, "would be overwritten"));
  std::filesystem::remove(outcome.model);
  EXPECT_TRUE(fails_with([&] { train_rollout(settings, session); }, "would be overwritten"));
  settings.optimizer = "muon";
  EXPECT_TRUE(fails_with([&] { train_rollout(settings, session); }, "takes only"));
}

TEST(Rollouts, ForeignAndDamagedFilesAreRefused) {
  const tests::TemporaryFolder folder;
  const base::Path path = folder / "policy.safetensors";
  weights::save(weights::initial_network(weights::parse_architecture("resnet1x8_fcl8"), 1), path);
  EXPECT_TRUE(fails_with([&] { weights::load_rollout(path); }, "not a rollout policy"));
  weights::write_safetensors(path, {}, {{"yagura.rollout", "2"}});
  EXPECT_TRUE(fails_with([&] { weights::load_rollout(path); }, "newer Yagura"));
  std::vector<float> weights = even_weights();
  weights[7] = 1e9F;
  EXPECT_TRUE(fails_with([&] { RolloutPolicy{weights}; }, "damaged"));
  weights.pop_back();
  EXPECT_TRUE(fails_with([&] { RolloutPolicy{weights}; }, "weights, not"));
}

TEST(Rollouts, LambdaMixesThemIntoTheEnginesValue) {
  tests::EvaluatorControls controls;
  std::string said;
  play::usi::Session engine(
      [&](std::string_view line) { said.append(line) += '\n'; },
      [&](const auto& /*choice*/) { return std::make_unique<tests::MaterialEvaluator>(controls); },
      [](const std::string& /*path*/) { return even_weights(); });
  for (const char* option : {"UCT_NodeLimit value 10000", "Eval_Hash value 1", "DfPn_Hash value 1",
                             "Mate_Root_Search value 0", "Rollout_Lambda value 50"}) {
    engine.handle(std::string("setoption name ") + option);
  }
  engine.handle("isready");
  EXPECT_EQ(said, "info string error: Rollout_Lambda is above 0, but Rollout_Model names no file\n");
  engine.handle("setoption name Rollout_Model value even");
  // The network sees a rook's lead, and every rollout is drawn at the limit.
  engine.handle("setoption name Draw_Ply value 6");
  const auto win_rate = [&](const std::string& lambda) {
    engine.handle("setoption name Rollout_Lambda value " + lambda);
    engine.handle("position sfen lnsgkgsnl/7b1/ppppppppp/9/9/9/PPPPPPPPP/1B5R1/LNSGKGSNL b - 1");
    engine.handle("go nodes 20");
    engine.finish();
    return 1 / (1 + std::exp(-std::stod(said.substr(said.rfind("score cp ") + 9)) / 756));
  };
  const double network = 1 / (1 + std::exp(-10.0 / 16));
  EXPECT_NEAR(win_rate("0"), network, 1e-3);
  EXPECT_NEAR(win_rate("50"), (network + 0.5) / 2, 1e-3);
  EXPECT_NEAR(win_rate("100"), 0.5, 1e-3);
}

}  // namespace
}  // namespace yagura::trainer
