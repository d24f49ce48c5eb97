#include "play/selfplay/duel.h"

#include <algorithm>
#include <unordered_set>
#include <utility>

#include "base/scramble.h"
#include "shogi/movegen.h"
#include "shogi/sfen.h"

namespace yagura::play {
namespace {

// The search has no randomness, so an opening that came again would only repeat its games.
class Openings {
 public:
  explicit Openings(const Duel& duel) : duel_(duel) {
    std::unordered_set<std::string_view> seen;
    std::ranges::copy_if(duel.openings, std::back_inserter(distinct_),
                         [&](std::string_view opening) { return seen.insert(opening).second; });
  }

  shogi::Game of(int pair) const {
    constexpr int kRandomPlies = 4;
    constexpr int kPliesToVary = 2;
    const std::size_t count = distinct_.size();
    shogi::Game game =
        count > 0 ? shogi::parse_usi_game(distinct_[(duel_.seed % count + pair) % count]) : shogi::Game();
    const int plies = count == 0 ? kRandomPlies : std::cmp_less(pair, count) ? 0 : kPliesToVary;
    for (int ply = 0; ply < plies; ++ply) {
      const shogi::MoveList moves = useful_moves(game.position());
      if (moves.empty()) break;
      game.play(moves[base::scramble(base::scramble(duel_.seed, pair), ply) % moves.size()]);
      if (game.outcome(duel_.max_moves).is_over()) game.undo();
    }
    return game;
  }

 private:
  const Duel& duel_;
  std::vector<std::string_view> distinct_;
};

}  // namespace

void play_duel(runtime::Evaluator& first, runtime::Evaluator& second, const Duel& duel, std::span<const int> games,
               const std::function<void(int, Points)>& finished, const Steward& steward) {
  const search::TreeRules rules{.move_limit = duel.max_moves};
  const Player players[] = {{first, {duel.playouts[0], rules}}, {second, {duel.playouts[1], rules}}};
  const Openings openings(duel);
  const auto fixture = [&](std::int64_t index) {
    const int game = games[index];
    return Fixture{game, openings.of(game / 2), {game % 2, 1 - game % 2}};
  };
  const auto score = [&](const PlayedGame& game) {
    const auto number = static_cast<int>(game.fixture.number);
    const float points = score_for(number % 2 == 0 ? shogi::kBlack : shogi::kWhite, game.outcome.result);
    finished(number, static_cast<Points>(static_cast<int>(2 * points)));
  };
  play_games(players, duel.size, {std::ssize(games), duel.mate_nodes, fixture, score, steward});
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
