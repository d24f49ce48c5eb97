#pragma once

// What each piece attacks. Sliders use one multiplication a line and small tables, and no PEXT, which is slow on AMD
// processors before Zen 3. Every function accepts kNoSquare and gives the empty set for it.

#include <cstdint>

#include "shogi/bitboard.h"

namespace yagura::shogi {

struct AttackTables {
  static constexpr int kEntries = kSquares + 1;

  // A rank or diagonal through a square. Only its pieces on files 2 to 8 can block, and those files fit in one word.
  struct Line {
    Bitboard squares;
    std::uint64_t blockers = 0;
    std::uint64_t gather = 0;  // Multiplies the blockers into the top seven bits, in the order of their files.
  };

  Bitboard square[kEntries];
  Bitboard steps[kPieces][kEntries];  // Attacks of one step or jump.
  Bitboard ahead[2][kEntries];        // A lance's, on an empty board.
  Bitboard diagonals[kEntries];       // A bishop's.
  Bitboard straights[kEntries];       // A rook's.
  Bitboard file[kEntries];
  Bitboard files_around[kEntries];      // Its own and both neighbours.
  Bitboard diagonals_around[kEntries];  // From where a bishop could reach a square next to it.
  Bitboard straights_around[kEntries];  // And a rook.
  Bitboard nearby[kEntries];            // Within two steps of a king.
  Bitboard besiegers[2][kEntries];      // From where an enemy's step or jump lands next to this side's king.
  Line lines[kEntries][3];              // The rank, then both diagonals.
  // By the slider's place on its line and the seven inner blockers: the whole files, or ranks, that it reaches.
  Bitboard files_reached[9][128];
  Bitboard ranks_reached[9][128];
  std::uint8_t file_index[kEntries];
  std::uint8_t rank_index[kEntries];
  // From one square toward another, as an index of `rays`; 8, whose rays are empty, if they are not in line.
  std::uint8_t direction[kEntries][kEntries];
  Bitboard rays[kEntries][9];  // Directions d and 7 - d are opposite.
};
extern const AttackTables kAttackTables;

inline Bitboard square_bb(Square square) { return kAttackTables.square[square]; }

// All the attacks of a piece that does not slide; the extra steps of a horse or dragon, and nothing for other sliders.
inline Bitboard step_attacks(Piece piece, Square from) { return kAttackTables.steps[piece][from]; }
inline Bitboard pawn_attacks(Color side, Square from) { return step_attacks(make_piece(side, kPawn), from); }
inline Bitboard knight_attacks(Color side, Square from) { return step_attacks(make_piece(side, kKnight), from); }
inline Bitboard silver_attacks(Color side, Square from) { return step_attacks(make_piece(side, kSilver), from); }
inline Bitboard gold_attacks(Color side, Square from) { return step_attacks(make_piece(side, kGold), from); }
inline Bitboard king_attacks(Square from) { return step_attacks(make_piece(kBlack, kKing), from); }

// On an empty board.
inline Bitboard lance_rays(Color side, Square from) { return kAttackTables.ahead[side][from]; }
inline Bitboard bishop_rays(Square from) { return kAttackTables.diagonals[from]; }
inline Bitboard rook_rays(Square from) { return kAttackTables.straights[from]; }

inline Bitboard line_attacks(int line_number, Square from, Bitboard occupied) {
  const AttackTables::Line& line = kAttackTables.lines[from][line_number];
  const std::uint64_t inner_files = occupied.low() >> 9 | occupied.high() << 54;
  const std::uint64_t blockers = (inner_files & line.blockers) * line.gather >> 57;
  return kAttackTables.files_reached[kAttackTables.file_index[from]][blockers] & line.squares;
}

// The whole ranks that a slider reaches along its file.
inline Bitboard ranks_reached(Square from, Bitboard occupied) {
  const int rank = kAttackTables.rank_index[from];
  const bool low = from < Bitboard::kLowSquares;
  const int second_rank = from - rank + 1 - (low ? 0 : Bitboard::kLowSquares);
  return kAttackTables.ranks_reached[rank][(low ? occupied.low() : occupied.high()) >> second_rank & 127];
}

// Each includes the first occupied square in every direction.
inline Bitboard lance_attacks(Color side, Square from, Bitboard occupied) {
  return ranks_reached(from, occupied) & lance_rays(side, from);
}
inline Bitboard bishop_attacks(Square from, Bitboard occupied) {
  return line_attacks(1, from, occupied) | line_attacks(2, from, occupied);
}
inline Bitboard rook_attacks(Square from, Bitboard occupied) {
  return line_attacks(0, from, occupied) | (ranks_reached(from, occupied) & kAttackTables.file[from]);
}

// For a kind that is known when compiling.
template <Kind kKind>
Bitboard attacks(Color side, Square from, Bitboard occupied) {
  if constexpr (kKind == kLance) return lance_attacks(side, from, occupied);
  if constexpr (kKind == kBishop) return bishop_attacks(from, occupied);
  if constexpr (kKind == kRook) return rook_attacks(from, occupied);
  if constexpr (kKind == kHorse) return bishop_attacks(from, occupied) | king_attacks(from);
  if constexpr (kKind == kDragon) return rook_attacks(from, occupied) | king_attacks(from);
  return step_attacks(make_piece(side, kKind), from);
}

inline Bitboard attacks(Piece piece, Square from, Bitboard occupied) {
  switch (kind_of(piece)) {
    case kLance: return lance_attacks(color_of(piece), from, occupied);
    case kBishop:
    case kHorse: return bishop_attacks(from, occupied) | step_attacks(piece, from);
    case kRook:
    case kDragon: return rook_attacks(from, occupied) | step_attacks(piece, from);
    default: return step_attacks(piece, from);
  }
}

// The squares from `origin`, which is left out, through `toward` to the edge. Empty unless the two are in line.
inline Bitboard ray(Square origin, Square toward) {
  return kAttackTables.rays[origin][kAttackTables.direction[origin][toward]];
}
// The squares strictly between two that are in line.
inline Bitboard between(Square a, Square b) { return ray(a, b) & ray(b, a); }
// Whether `a` and `b` lie in one direction from `origin`: a piece pinned to a king there may move from one to the
// other.
inline bool on_same_ray(Square origin, Square a, Square b) {
  const auto& directions = kAttackTables.direction[origin];
  return directions[a] == directions[b] && directions[a] != 8;
}

}  // namespace yagura::shogi
