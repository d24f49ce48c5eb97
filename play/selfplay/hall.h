#pragma once

// Many games at once, whose playouts share batches.

#include <cstdint>
#include <functional>
#include <span>

#include "play/selfplay/board.h"

namespace yagura::play {

struct Player {
  runtime::Evaluator& evaluator;
  Style style;
};

// A 0 is chosen to keep the evaluator busy.
struct HallSize {
  int threads = 0;
  int batch = 0;
  int games = 0;              // At a time, over all threads.
  int cache_megabytes = 256;  // For each player. Here 0 is none.
};

// Either function may be empty. They are called between batches.
struct Steward {
  std::function<bool()> stop;  // True drops the unfinished games.
  // The games played so far. An unfinished one counts as the share of the move limit that it has played.
  std::function<void(double games)> progress;
};

// The functions are called one at a time, on any thread.
struct Programme {
  std::int64_t games = 0;
  int mate_nodes = 0;
  std::function<Fixture(std::int64_t index)> fixture;  // Asked as each game starts.
  std::function<void(const PlayedGame&)> finished;
  Steward steward;
};

struct HallUsage {
  std::uint64_t evaluations = 0;
  std::uint64_t batch_room = 0;  // What the batches submitted could have held.
};

// Throws a base::Error if a network cannot search, or fails.
HallUsage play_games(std::span<const Player> players, const HallSize& size, const Programme& programme);

}  // namespace yagura::play
