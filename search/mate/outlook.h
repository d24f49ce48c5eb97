#pragma once

#include <cstddef>

#include "search/mate/proof_table.h"
#include "shogi/position.h"

namespace yagura::search {

// First guesses of the work to prove and to disprove a mate after each check, or each defence, of one position.
class Outlook {
 public:
  Outlook() = default;
  // The position must outlive it, unchanged.
  Outlook(const shogi::Position& position, bool attacking, std::size_t moves);

  Standing after(shogi::Move move) const;

  // The logarithms of the two guesses, in sixteenths of a doubling.
  struct Costs {
    int proof = 0;
    int disproof = 0;
  };

 private:
  // The squares that one side's pieces attack.
  struct Cover {
    shogi::Bitboard once;
    shogi::Bitboard twice;

    void add(shogi::Bitboard reach) {
      twice |= once & reach;
      once |= reach;
    }
    // Three attacks on a square count as two.
    void remove(shogi::Bitboard reach) {
      once = twice | once.without(reach);
      twice = twice.without(reach);
    }
    int count(shogi::Square square) const { return once.test(square) + twice.test(square); }
  };

  Cover cover_of(shogi::Color side) const;
  template <bool kAttacking>
  Costs costs_after(shogi::Move move) const;

  const shogi::Position* position_ = nullptr;
  bool attacking_ = true;
  shogi::Color attacker_ = shogi::kBlack;
  shogi::Square king_ = shogi::kNoSquare;
  shogi::Bitboard occupied_;  // But for the king, which hides nothing behind it.
  Cover attack_;
  Cover defence_;  // The king's own steps aside.
  Costs shared_;   // What no move changes.
};

}  // namespace yagura::search
