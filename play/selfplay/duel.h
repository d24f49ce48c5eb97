#pragma once

// A match between two networks in this process, with all its games sharing batches.

#include <array>
#include <string>
#include <vector>

#include "play/match/score.h"
#include "play/selfplay/hall.h"

namespace yagura::play {

// Both sides search as the engine does with its default options: there is no noise or temperature to set.
struct Duel {
  std::array<int, 2> playouts{400, 400};
  int max_moves = 320;
  int mate_nodes = 500;
  // Games 2n and 2n + 1 share an opening: the next of these from a place that the seed picks, or with none, four random
  // moves. Once all have been used, two random moves follow each. The first network has Black in the even games.
  std::span<const std::string> openings;
  std::uint64_t seed = 1;
  HallSize size;
};

// Plays the games of these numbers. `finished` is told what each gave the first network.
void play_duel(runtime::Evaluator& first, runtime::Evaluator& second, const Duel& duel, std::span<const int> games,
               const std::function<void(int game, Points)>& finished, const Steward& steward = {});

// Games 2n and 2n + 1 are a pair.
Score score_of(std::span<const Points> games);

}  // namespace yagura::play
