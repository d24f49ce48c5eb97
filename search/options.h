#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>

#include "search/clock.h"
#include "search/mate/solver.h"

namespace yagura::search {

class RolloutPolicy;

// A move's score is its value plus (init + log((visits + base + 1) / base)) * prior * sqrt(visits) / (1 + its visits).
struct Puct {
  float init = 1;
  float base = 28288;
  // An untried move is worth its position's value, less this times the square root of the priors already tried.
  float fpu_reduction = 0.2F;
};

// What the numbers in a tree depend on. A tree is reused only under the same rules.
struct TreeRules {
  float temperature = 1.74F;                     // Divides the network's logits.
  int leaf_mate_plies = 5;                       // The longest mate looked for at every new position; 0 for none.
  int move_limit = 0;                            // The game is drawn once this move number is played; 0 for never.
  std::array<float, 2> draw_values{0.5F, 0.5F};  // What a draw is worth when searching for Black, and for White.
  // Trying a bad move says little about a position, since nobody has to play it. So on its way up, a result is raised
  // by this share of what its move's mean lacks of the most visited move's. At 0 a node's value is the mean of its
  // leaves.
  float minimax_share = 0.4F;
  // A leaf is worth this share of a rollout's result, and the rest of the network's value. Above 0 it needs a policy.
  float rollout_share = 0;
  const RolloutPolicy* rollout_policy = nullptr;

  bool operator==(const TreeRules&) const = default;
};

struct Selection {
  Puct root{1, 28288, 0};
  Puct inner;
  float virtual_loss = 0.25F;  // The share of a loss that a playout counts as while it is in flight.
};

// Playouts in flight are blind to each other's results, so the fewer there are, the more each is worth. A young tree
// may have a larger part in flight, since the rest of the search will outweigh it. So may a search on the clock, where
// small batches would cost playouts.
constexpr std::uint64_t most_in_flight(std::uint64_t visits, std::uint64_t most_visits) {
  return std::min(visits / 32, most_visits / 128);
}

// What a searcher allocates.
struct Resources {
  // What a node takes in a position with many moves; most take less.
  static constexpr std::size_t kBytesANode = 224;

  int threads = 0;                                    // 0 takes the evaluator's wish.
  int batch_size = 0;                                 // Likewise.
  std::size_t tree_bytes = 10'000'000 * kBytesANode;  // Never passed. Memory is touched only as the tree grows.
  std::size_t cache_bytes = std::size_t{64} << 20;    // Evaluations kept for transpositions; 0 for none.
  std::size_t mate_bytes = std::size_t{64} << 20;     // The table of the long mate search.

  bool operator==(const Resources&) const = default;
};

struct Options {
  Resources resources;
  TreeRules rules;
  Selection selection;
  Margins margins;
  // The longest mate that the solver looks for, at the root and along the best line; 0 for none.
  int long_mate_plies = MateSolver::kLongestMate;
  int multi_pv = 1;        // The number of lines in a report.
  float resign_below = 0;  // A win rate.
  bool reuse_tree = true;
  Milliseconds report_interval{500};  // 0 for no progress reports.
};

}  // namespace yagura::search
