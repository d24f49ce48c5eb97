#pragma once

// The first AlphaGo's fast policy: a softmax over moves, linear in local features, that plays games to their end.

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "shogi/position.h"

namespace yagura::search {

// The features of the moves of one position. Stored policies depend on their numbering.
class MoveFeatures {
 public:
  static constexpr int kPerMove = 13;
  using Indices = std::array<int, kPerMove>;

  // Every index is below this.
  static int count();

  // `last` is the move that led here, or kNoMove if that is not known.
  MoveFeatures(const shogi::Position& position, shogi::Move last);
  Indices of(shogi::Move move) const;

 private:
  const shogi::Position& position_;
  shogi::Color us_;
  // The board as the mover sees it, with the mover as Black, inside a margin for looking ahead and aside.
  std::array<std::uint8_t, std::size_t{11} * 11> around_;
  shogi::Bitboard attacked_;
  shogi::Bitboard covered_;  // By the mover.
  shogi::Bitboard covered_twice_;
  shogi::Square own_king_;  // These three are as the mover sees them, or kNoSquare.
  shogi::Square enemy_king_;
  shogi::Square last_to_;
};

class RolloutPolicy {
 public:
  // Within this, the product of a move's factors cannot overflow.
  static constexpr float kLargestWeight = 6;
  // A rollout that has not ended by then is a draw. Repetition is not looked for.
  static constexpr int kMostPlies = 512;

  // Throws a base::Error unless there is a weight for each feature, within the bound.
  explicit RolloutPolicy(std::span<const float> weights);

  struct Ending {
    shogi::Result result;
    int plies;
  };
  // Plays on to a mate, a declaration or the move limit, where 0 is none. The same arguments give the same game.
  Ending play_out(shogi::Position position, shogi::Move last, int move_limit, std::uint64_t seed) const;

 private:
  std::vector<float> factors_;  // The weights' exponentials.
};

}  // namespace yagura::search
