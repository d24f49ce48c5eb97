#pragma once

// Read by host and device code alike, so this header includes nothing of the rules.

#include <cstdint>

namespace yagura::shogi {

constexpr int kLabelClasses = 27;
constexpr int kLabels = kLabelClasses * 81;

// All that a network sees of a position, turned so that the mover plays up the board. Planes are built from it.
struct alignas(16) BoardView {
  static constexpr std::uint8_t kOpponent = 16;   // Added to the kind of an opponent's piece.
  static constexpr std::uint8_t kInCheck = 1;     // flags: the mover's king is attacked.
  static constexpr std::uint8_t kWhiteMoves = 2;  // flags: the mover is really White, who declares with 27 points.

  std::uint8_t squares[81];  // 0, or a kind from 1 to 14, by (file - 1) * 9 + (rank - 1).
  std::uint8_t hands[2][7];  // The mover's counts, then the opponent's, in the order P L N S G B R.
  std::uint8_t flags;
};
static_assert(sizeof(BoardView) == 96);

}  // namespace yagura::shogi
