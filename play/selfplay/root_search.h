#pragma once

// The search for one move, a step at a time, with the randomness that training games need. That randomness exists only
// here: search::Searcher, which plays real games, has no way to ask for it.

#include <cstdint>
#include <optional>
#include <random>
#include <vector>

#include "search/playouts.h"
#include "shogi/hcpe3.h"

namespace yagura::play {

using Random = std::mt19937_64;

struct Exploration {
  // Sequential halving among moves drawn with Gumbel noise (Danihelka et al., 2022), in place of PUCT at the root.
  bool gumbel = false;
  int gumbel_moves = 16;
  double noise_share = 0.25;  // Of Dirichlet noise in PUCT's priors.
  double noise_alpha = 0.15;
  // The temperature of the move played falls in a straight line from the first to the last.
  double first_temperature = 1;
  double last_temperature = 0;
  int temperature_plies = 30;

  double temperature(int ply) const;
};

// How a player searches.
struct Style {
  int playouts = 400;
  search::TreeRules rules;
  search::Selection selection;
  std::optional<Exploration> exploration;  // Without it, the move is the one that the engine would play.
};

struct Choice {
  shogi::Move move = shogi::kNoMove;
  float win_rate = 0;                     // The mover's.
  std::vector<shogi::MoveVisits> policy;  // What a network should learn here; empty for nothing.
};

class RootSearch {
 public:
  // What the shares of a Gumbel search's policy add up to, near enough.
  static constexpr int kWholePolicy = 1000;

  RootSearch(search::Arena& arena, Random& random) : tree_(arena), random_(random) {}

  // The game must not be over, and the style must outlive the search.
  void begin(const shogi::Game& game, const Style& style);
  // Starts up to `width` playouts, or returns false if the search is over. Those of the last step must have been
  // applied.
  bool step(search::Playouts& playouts, runtime::Batch& batch, int width);
  // Once the search is over. `ply` counts the game's searched moves.
  Choice choose(int ply);

 private:
  struct Arm {
    search::Slot slot;
    float logit;
    float gumbel;
    float value = 0;  // Measured, or else estimated from the other moves'.
    float score = 0;  // The logit of the improved policy.
    bool running = false;
  };

  bool is_gumbel() const { return style_->exploration && style_->exploration->gumbel; }
  void open();
  void add_noise(const Exploration& exploration);
  void step_puct(search::Playouts& playouts, runtime::Batch& batch, int width);
  void step_gumbel(search::Playouts& playouts, runtime::Batch& batch, int width);
  void next_round();
  void rank_arms(double noise);
  Choice choose_by_visits(double temperature);
  Choice choose_by_halving(double temperature);

  search::Tree tree_;
  Random& random_;
  const Style* style_ = nullptr;
  int playouts_left_ = 0;
  bool opened_ = false;

  std::vector<Arm> arms_;  // Those still running come first.
  float network_value_ = 0;
  int running_ = 0;
  int rounds_ = 0;
  int round_left_ = 0;  // Playouts, which go to the running arms in turn.
};

}  // namespace yagura::play
