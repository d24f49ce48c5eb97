#pragma once

// The input planes and move labels of policy13. Both follow from a BoardView, so it shares the ResNets' data path.

#include "shogi/planes.h"

namespace yagura::shogi {

constexpr int kPiecePlanes = 105;
constexpr int kPieceLabels = 14 * 81;
constexpr int kNoPieceLabel = -1;

// Calls `set` with each plane that is 1 at a square. A side has 14 planes of piece kinds, then 18 + 4 + 4 + 4 + 4 + 2 +
// 2 for its hand, of which holding n sets a group's first n; the mover comes first, and plane 104 marks empty squares.
template <class Set>
constexpr void for_piece_planes(const BoardView& view, int square, Set set) {
  constexpr int kSidePlanes = 52;
  const int piece = view.squares[square];
  set(piece == 0 ? 2 * kSidePlanes : planes::side_of(piece) * kSidePlanes + planes::kind_of(piece) - 1);
  for (int side = 0; side < 2; ++side) {
    int first = side * kSidePlanes + 14;
    for (int i = 0; i < 7; ++i) {
      const int most = i == 0 ? 18 : i < 5 ? 4 : 2;
      for (int held = 0; held < view.hands[side][i] && held < most; ++held) set(first + held);
      first += most;
    }
  }
}

// (the piece's kind after the move - 1) * 81 + destination, for the move that has dlshogi's `label`. Two pieces of a
// kind that can reach one square share it. kNoPieceLabel if the mover has no piece there to move or promote.
constexpr int piece_label(const BoardView& view, int label) {
  constexpr int kDirections = 10;
  constexpr int kFirstKnightJump = 8;
  constexpr int kLastPromotingKind = 6;
  constexpr int kPromotion = 8;
  // The step from the destination back toward the origin, by direction.
  constexpr int kBackFiles[kDirections] = {0, -1, 1, -1, 1, 0, -1, 1, -1, 1};
  constexpr int kBackRanks[kDirections] = {1, 1, 1, 0, 0, -1, -1, -1, 2, 2};
  const int type = label / 81;
  const int to = label % 81;
  if (type >= 2 * kDirections) return (type - 2 * kDirections) * 81 + to;
  const int direction = type % kDirections;
  for (int step = 1; step == 1 || direction < kFirstKnightJump; ++step) {
    const int file = to / 9 + step * kBackFiles[direction];
    const int rank = to % 9 + step * kBackRanks[direction];
    if (!planes::on_board(file, rank)) break;
    const int piece = view.squares[file * 9 + rank];
    if (piece == 0) continue;
    const bool promotes = type >= kDirections;
    if (planes::side_of(piece) != 0 || (promotes && piece > kLastPromotingKind)) break;
    return (piece + (promotes ? kPromotion : 0) - 1) * 81 + to;
  }
  return kNoPieceLabel;
}

}  // namespace yagura::shogi
