#pragma once

// One of the many games that a thread plays at once.

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "play/selfplay/root_search.h"
#include "search/mate/solver.h"

namespace yagura::play {

// A game to be played.
struct Fixture {
  std::int64_t number = 0;
  shogi::Game opening = shogi::Game();
  std::array<int, 2> players{};  // By colour, as indices of the styles.
  std::uint64_t seed = 0;
  float resign_below = 0;  // A win rate.
};

struct PlayedGame {
  Fixture fixture;
  std::vector<Choice> choices;  // The moves after the opening.
  shogi::Outcome outcome;
};

class Board {
 public:
  // What the boards of one thread share.
  struct Kit {
    std::span<const Style> styles;
    search::Arena& arena;
    search::MateSolver& solver;
    int mate_nodes;  // For the solver, at each move.
  };

  Board(const Kit& kit, Fixture fixture);

  bool is_over() const { return played_.outcome.is_over(); }
  int moves() const { return static_cast<int>(played_.choices.size()); }  // After the opening.
  int player() const { return played_.fixture.players[game_.position().side_to_move()]; }
  // Starts up to `width` playouts for player(). If its search is over, plays the move instead and returns false.
  bool step(search::Playouts& playouts, runtime::Batch& batch, int width);
  PlayedGame take_game() { return std::move(played_); }

 private:
  const Style& style() const { return kit_.styles[player()]; }
  void play(Choice choice);
  bool play_mate();
  void begin_turn();

  const Kit& kit_;
  PlayedGame played_;
  shogi::Game game_;
  Random random_;
  RootSearch search_;
};

}  // namespace yagura::play
