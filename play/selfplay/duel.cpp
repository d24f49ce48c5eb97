#include "play/selfplay/duel.h"

#include "base/scramble.h"
#include "shogi/movegen.h"
#include "shogi/sfen.h"

namespace yagura::play {
namespace {

constexpr int kRandomPlies = 4;

shogi::Game opening_of(const Duel& duel, int pair) {
  if (!duel.openings.empty()) {
    return shogi::parse_usi_game(duel.openings[(duel.seed % duel.openings.size() + pair) % duel.openings.size()]);
  }
  shogi::Game game;
  for (int ply = 0; ply < kRandomPlies; ++ply) {
    const shogi::MoveList moves = useful_moves(game.position());
    game.play(moves[base::scramble(base::scramble(duel.seed, pair), ply) % moves.size()]);
  }
  return game;
}

}  // namespace

void play_duel(runtime::Evaluator& first, runtime::Evaluator& second, const Duel& duel, std::span<const int> games,
               const std::function<void(int, Points)>& finished, const std::function<bool()>& stop) {
  const search::TreeRules rules{.move_limit = duel.max_moves};
  const Player players[] = {{first, {duel.playouts[0], rules}}, {second, {duel.playouts[1], rules}}};
  const auto fixture = [&](std::int64_t index) {
    const int game = games[index];
    return Fixture{game, opening_of(duel, game / 2), {game % 2, 1 - game % 2}};
  };
  const auto score = [&](const PlayedGame& game) {
    const auto number = static_cast<int>(game.fixture.number);
    const float points = score_for(number % 2 == 0 ? shogi::kBlack : shogi::kWhite, game.outcome.result);
    finished(number, static_cast<Points>(static_cast<int>(2 * points)));
  };
  play_games(players, duel.size, {std::ssize(games), duel.mate_nodes, fixture, score, stop});
}

Score score_of(std::span<const Points> games) {
  Score score;
  for (std::size_t i = 0; i < games.size(); ++i) {
    score.add_game(games[i]);
    if (i % 2 == 1) score.add_pair(games[i - 1], games[i]);
  }
  return score;
}

}  // namespace yagura::play
