#pragma once

#include <array>
#include <cstdint>

#include "shogi/position.h"

namespace yagura::search {

// How the mover's pieces bear on the enemy king, which must be on the board.
class KingSiege {
 public:
  explicit KingSiege(const shogi::Position& position);

  // A move that mates, or kNoMove if there is none.
  shogi::Move mate() const;

  // The king's neighbours: those that it could step to, and those that are attacked at least once and twice.
  shogi::Bitboard flights() const { return flights_; }
  shogi::Bitboard attacked() const { return ring_ & once_; }
  shogi::Bitboard attacked_twice() const { return ring_ & twice_; }

 private:
  // Plain words, so that the array below costs nothing to construct.
  struct Attacker {
    std::uint64_t low;
    std::uint64_t high;
    shogi::Square from;
  };

  shogi::Move mating_drop() const;
  template <class Reach>
  shogi::Move mating_drop(shogi::Kind kind, shogi::Bitboard targets, Reach reach) const;
  shogi::Move mating_move(shogi::Square from, shogi::Bitboard reach) const;
  bool surely_captured(shogi::Square to, shogi::Bitboard occupied) const;
  bool mates(shogi::Move move) const;

  const shogi::Position& position_;
  shogi::Color us_;
  shogi::Square king_;
  shogi::Bitboard ring_;
  shogi::Bitboard flights_;
  shogi::Bitboard once_;  // These two are complete only on the ring.
  shogi::Bitboard twice_;
  shogi::Bitboard slid_;         // What our sliders attack.
  shogi::Bitboard screens_;      // Every piece between one of them and the king: no other can be pinned by a move.
  shogi::Bitboard discoverers_;  // Ours that give check by stepping aside.
  bool can_always_block_;        // The defender holds a piece that may be dropped anywhere.
  int attacker_count_ = 0;
  std::array<Attacker, 40> attackers_;
};

}  // namespace yagura::search
