#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <string>
#include <vector>

#include "search/clock.h"
#include "shogi/types.h"

namespace yagura::search {

// A move at the root and the play expected to follow it. Scores are for the side to move at the root.
struct Line {
  std::vector<shogi::Move> moves;  // Legal, and never empty.
  std::uint64_t visits = 0;
  float win_rate = 0;
  float prior = 0;
  int mate = 0;  // Plies to a proven win, or to a proven loss if negative; else 0.
};

enum class Decision : std::uint8_t { kMove, kResign, kDeclareWin };

// A snapshot of a search.
struct Report {
  Decision decision = Decision::kResign;
  std::vector<Line> lines;  // Best first. Not empty when the decision is kMove.
  std::string error;        // Why the search failed, if it did. There are then no lines.

  Milliseconds elapsed{0};
  std::uint64_t playouts = 0;     // Made by this search.
  std::uint64_t root_visits = 0;  // With those of a reused tree.
  std::uint64_t evaluations = 0;  // Positions that went through the network.
  std::uint64_t batches = 0;      // That they went in.
  std::uint64_t collisions = 0;   // Playouts given up because their leaf was already being evaluated.
  int deepest = 0;                // In plies.
  std::size_t tree_bytes = 0;
  float memory_full = 0;  // From 0 to 1.
};

// The usual display of a win rate. 756 is dlshogi's scale.
inline int centipawns(float win_rate, int scale = 756) {
  constexpr double kMost = 30000;
  const double rate = std::clamp<double>(win_rate, 1e-30, 1);
  return static_cast<int>(std::clamp(-scale * std::log(std::max(1 / rate - 1, 1e-30)), -kMost, kMost));
}

}  // namespace yagura::search
