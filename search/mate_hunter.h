#pragma once

#include <atomic>
#include <cstdint>
#include <mutex>
#include <unordered_map>

#include "search/lines.h"
#include "search/mate/solver.h"

namespace yagura::search {

// Spends the mate solver's time on the root and the best line, and writes what it proves into the tree.
class MateHunter {
 public:
  explicit MateHunter(std::size_t table_bytes) : solver_(table_bytes) {}

  // For a new search, which looks for mates of up to so many plies.
  void begin(int most_plies = MateSolver::kLongestMate);
  void clear();

  // Proves a short mate at the root, as playouts do everywhere else.
  static void try_short_mate(const Tree& tree);
  // Works on the position that has had the least of its share, within `limits`. Returns the nodes spent, or 0 if there
  // was nothing to do. `reading` is held while the tree or mating_moves() is touched, and not while solving.
  std::uint64_t hunt(const Tree& tree, const shogi::Game& game, MateLimits limits, std::mutex& reading);

  const MatingMoves& mating_moves() const { return mating_moves_; }

 private:
  void record(const Tree& tree, std::span<const shogi::Move> path, shogi::Position position, const MateSolution& mate);

  MateSolver solver_;
  int most_plies_ = 0;
  std::unordered_map<std::uint64_t, std::uint64_t> spent_;  // Nodes by position, in this search.
  MatingMoves mating_moves_;
};

}  // namespace yagura::search
