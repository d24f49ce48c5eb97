#pragma once

#include <atomic>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "shogi/position.h"

namespace yagura::search {

enum class MateVerdict : std::uint8_t { kUnknown, kMate, kNoMate };
// "unknown", "mate" or "nomate".
std::string_view name_of(MateVerdict verdict);

struct MateLimits {
  static constexpr std::uint64_t kUnlimited = std::numeric_limits<std::uint64_t>::max();

  std::uint64_t nodes = kUnlimited;
  std::chrono::steady_clock::time_point deadline = std::chrono::steady_clock::time_point::max();
  const std::atomic<bool>* stop = nullptr;
  // Once there is a mate, at most this many more nodes go into finding a shorter one.
  std::uint64_t shortening_nodes = 0;
  // The game is drawn once the move of this number is played, so a mate must come before it. 0 is no limit.
  int move_limit = 0;
};

struct MateSolution {
  MateVerdict verdict = MateVerdict::kUnknown;
  // The rest of the game: legal moves that end in mate, against the most stubborn defence that the solver knows.
  std::vector<shogi::Move> line;
  int plies = 0;          // No defence lasts longer. Unless the mate is the shortest, `line` may be shorter than this.
  bool shortest = false;  // Proved: there is no mate in fewer than `plies`.
  std::uint64_t nodes = 0;
};

// Depth-first proof-number search for a mate by the mover, who checks on every move and need not have a king.
// The table is kept from call to call, whatever the positions and whoever attacks, so a search that was cut short goes
// on where it stopped, and what was proved is answered at once. One thread at a time may use a solver.
class MateSolver {
 public:
  static constexpr int kLongestMate = 2001;

  explicit MateSolver(std::size_t table_bytes = std::size_t{64} << 20);
  MateSolver(const MateSolver&) = delete;
  MateSolver& operator=(const MateSolver&) = delete;
  ~MateSolver();

  // `history` is the game's positions before this one, in any order. The mate avoids a fourth occurrence of any.
  MateSolution solve(const shogi::Position& position, const MateLimits& limits,
                     std::span<const shogi::Position> history = {});
  // Forgets everything. Only a reproducible search needs this.
  void clear();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace yagura::search
