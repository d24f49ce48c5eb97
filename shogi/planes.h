#pragma once

// dlshogi's input planes, as constant expressions so that the CPU and the GPU build them from one source.

#include <cstdint>

#include "shogi/board_view.h"

namespace yagura::shogi {

constexpr int kBoardPlanes = 62;
constexpr int kHandPlanes = 57;
constexpr int kHandPlanesWithDeclaration = 119;

namespace planes {

constexpr int kSidePlanes = 31;
constexpr int kAttackPlane = 14;
constexpr int kCountPlane = 28;
constexpr int kSideHandPlanes = 28;
constexpr int kCheckPlane = 56;
constexpr int kDeclarationPlanes = 31;

// Sets of piece kinds, a bit a kind.
constexpr unsigned kPawnBit = 1U << 1, kLanceBit = 1U << 2, kKnightBit = 1U << 3, kSilverBit = 1U << 4,
                   kKingBit = 1U << 8;
constexpr unsigned kGolds = 1U << 7 | 0xFU << 9, kHorseBit = 1U << 13, kDragonBit = 1U << 14;
constexpr unsigned kBishops = 1U << 5 | kHorseBit, kRooks = 1U << 6 | kDragonBit;

// The kinds that attack along a line, from next to the target or from further off. `forward` is the attack's step
// toward the owner's far rank: 1, 0 or -1.
constexpr unsigned attackers(int forward, bool diagonal, bool adjacent) {
  const unsigned sliders = diagonal ? kBishops : kRooks | (forward > 0 ? kLanceBit : 0);
  if (!adjacent) return sliders;
  const unsigned straight = kGolds | (forward > 0 ? kPawnBit | kSilverBit : 0);
  return sliders | kKingBit | kHorseBit | kDragonBit | (diagonal ? kSilverBit | (forward > 0 ? kGolds : 0) : straight);
}

constexpr bool on_board(int file, int rank) {
  return static_cast<unsigned>(file) < 9 && static_cast<unsigned>(rank) < 9;
}
constexpr int side_of(int piece) { return piece / BoardView::kOpponent; }
constexpr int kind_of(int piece) { return piece % BoardView::kOpponent; }

constexpr std::uint64_t with_attacker(std::uint64_t bits, int piece) {
  const int first = side_of(piece) * kSidePlanes;
  const std::uint64_t counts = (bits >> (first + kCountPlane) << 1 | 1) & 7;
  return bits | counts << (first + kCountPlane) | std::uint64_t{1} << (first + kAttackPlane + kind_of(piece) - 1);
}

// One side's 31 planes on how near it is to a declaration. Passing a target sets no plane, as in dlshogi.
constexpr std::uint32_t declaration(const BoardView& view, int side) {
  std::uint32_t bits = 0;
  int pieces = 0;
  int points = 0;
  for (int i = 0; i < 7; ++i) points += view.hands[side][i] * (i >= 5 ? 5 : 1);
  for (int i = 0; i < 27; ++i) {
    const int piece = view.squares[i / 3 * 9 + i % 3 + side * 6];
    if (piece == 0 || side_of(piece) != side) continue;
    const unsigned kind = 1U << kind_of(piece);
    if (kind == kKingBit) {
      bits = 1;
    } else {
      ++pieces;
      points += (kind & (kBishops | kRooks)) != 0 ? 5 : 1;
    }
  }
  const bool white = ((view.flags & BoardView::kWhiteMoves) != 0) == (side == 0);
  const int missing = (white ? 27 : 28) - points;
  if (pieces >= 1 && pieces <= 10) bits |= 1U << (11 - pieces);
  if (missing >= 0 && missing <= 19) bits |= 1U << (11 + missing);
  return bits;
}

}  // namespace planes

// The 62 board planes at one square, a bit a plane.
constexpr std::uint64_t board_planes(const BoardView& view, int square) {
  using namespace planes;
  const int file = square / 9;
  const int rank = square % 9;
  const int here = view.squares[square];
  std::uint64_t bits = here == 0 ? 0 : std::uint64_t{1} << (side_of(here) * kSidePlanes + kind_of(here) - 1);
  for (int ray = 0; ray < 9; ++ray) {
    const int across = ray / 3 - 1;
    const int down = ray % 3 - 1;
    if (across == 0 && down == 0) continue;
    for (int step = 1; on_board(file + step * across, rank + step * down); ++step) {
      const int piece = view.squares[square + step * (across * 9 + down)];
      if (piece == 0) continue;
      const unsigned kinds = attackers(side_of(piece) == 0 ? down : -down, across != 0 && down != 0, step == 1);
      if ((kinds >> kind_of(piece) & 1) != 0) bits = with_attacker(bits, piece);
      break;
    }
  }
  for (int jump = 0; jump < 4; ++jump) {
    const int side = jump / 2;
    const int across = jump % 2 * 2 - 1;
    const int down = side == 0 ? 2 : -2;
    if (!on_board(file + across, rank + down)) continue;
    const int piece = view.squares[square + across * 9 + down];
    if (side_of(piece) == side && 1U << kind_of(piece) == kKnightBit) bits = with_attacker(bits, piece);
  }
  return bits;
}

// The hand planes, each all ones or all zeros, a bit a plane. The first 57 are the same in both layouts.
struct HandPlanes {
  std::uint64_t held = 0;         // Planes 0 to 56.
  std::uint64_t declaration = 0;  // Planes 57 to 118.

  constexpr bool operator[](int plane) const {
    return ((plane < kHandPlanes ? held >> plane : declaration >> (plane - kHandPlanes)) & 1) != 0;
  }
};

// `count` is the network's number of hand planes: kHandPlanes or kHandPlanesWithDeclaration.
constexpr HandPlanes hand_planes(const BoardView& view, int count) {
  using namespace planes;
  HandPlanes bits;
  for (int side = 0; side < 2; ++side) {
    int first = side * kSideHandPlanes;
    for (int i = 0; i < 7; ++i) {
      const int cap = i == 0 ? 8 : i < 5 ? 4 : 2;
      const int held = view.hands[side][i] < cap ? view.hands[side][i] : cap;
      bits.held |= ((std::uint64_t{1} << held) - 1) << first;
      first += cap;
    }
    if (count > kHandPlanes) bits.declaration |= std::uint64_t{declaration(view, side)} << (side * kDeclarationPlanes);
  }
  if ((view.flags & BoardView::kInCheck) != 0) bits.held |= std::uint64_t{1} << kCheckPlane;
  return bits;
}

}  // namespace yagura::shogi
