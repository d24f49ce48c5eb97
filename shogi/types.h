#pragma once

// The small values of shogi: sides, squares, pieces, hands and moves.

#include <cstdint>

namespace yagura::shogi {

enum Color : std::uint8_t { kBlack, kWhite };
constexpr Color operator~(Color side) { return static_cast<Color>(side ^ 1); }
constexpr const char* name_of(Color side) { return side == kBlack ? "Black" : "White"; }

// file * 9 + rank, both counted from 0: 1a is 0, 1i is 8 and 9i is 80.
using Square = int;
constexpr int kSquares = 81;
constexpr Square kNoSquare = 81;  // Where a missing king stands. Attack tables accept it and give nothing.

constexpr Square make_square(int file, int rank) { return file * 9 + rank; }
constexpr int file_of(Square square) { return square / 9; }
constexpr int rank_of(Square square) { return square % 9; }
// The square as `side` sees it from its own seat.
constexpr Square relative_square(Color side, Square square) { return side == kBlack ? square : 80 - square; }
// 0 is the far rank of `side`, and 0 to 2 its promotion zone.
constexpr int relative_rank(Color side, Square square) { return rank_of(relative_square(side, square)); }
constexpr Square mirrored_square(Square square) { return make_square(8 - file_of(square), rank_of(square)); }

// clang-format off
enum Kind : std::uint8_t {
  kNoKind, kPawn, kLance, kKnight, kSilver, kBishop, kRook, kGold,
  kKing, kProPawn, kProLance, kProKnight, kProSilver, kHorse, kDragon
};
// clang-format on
constexpr int kKinds = 15;

// The order of hands in packed positions and input planes; backwards, it is the order of SFEN and KIF.
inline constexpr Kind kHandKinds[] = {kPawn, kLance, kKnight, kSilver, kGold, kBishop, kRook};
inline constexpr const char* kKindNames[] = {"", "pawn", "lance", "knight", "silver", "bishop", "rook", "gold", "king"};
// How many of each unpromoted kind a set has.
inline constexpr int kPiecesInSet[] = {0, 18, 4, 4, 4, 2, 2, 4, 2};

constexpr bool can_promote(Kind kind) { return kind >= kPawn && kind <= kRook; }
constexpr bool is_promoted(Kind kind) { return kind > kKing; }
constexpr Kind promoted(Kind kind) { return static_cast<Kind>(kind + 8); }
constexpr Kind unpromoted(Kind kind) { return is_promoted(kind) ? static_cast<Kind>(kind - 8) : kind; }
// The number of far ranks from which a piece could never move again.
constexpr int dead_ranks(Kind kind) { return kind == kKnight ? 2 : kind == kPawn || kind == kLance ? 1 : 0; }

// A kind, plus 16 if White's.
enum Piece : std::uint8_t { kNoPiece };
constexpr int kPieces = 32;

constexpr Piece make_piece(Color side, Kind kind) { return static_cast<Piece>(side << 4 | kind); }
constexpr Kind kind_of(Piece piece) { return static_cast<Kind>(piece & 15); }
constexpr Color color_of(Piece piece) { return static_cast<Color>(piece >> 4); }

// The pieces that one side holds, kPawn to kGold. Each count has a spare bit above it, which catches the borrow when
// hands are subtracted.
class Hand {
 public:
  constexpr Hand() = default;
  constexpr explicit Hand(std::uint32_t bits) : bits_(bits) {}

  constexpr std::uint32_t bits() const { return bits_; }
  constexpr bool empty() const { return bits_ == 0; }
  constexpr int count(Kind kind) const { return static_cast<int>(bits_ >> shift(kind) & (kind == kPawn ? 31 : 7)); }
  constexpr bool has(Kind kind) const { return count(kind) != 0; }
  // Counts must stay between 0 and 7, or 31 for pawns.
  constexpr void add(Kind kind, int number = 1) { bits_ += static_cast<std::uint32_t>(number) << shift(kind); }
  constexpr void remove(Kind kind, int number = 1) { add(kind, -number); }
  // At least as many of every kind.
  constexpr bool dominates(Hand other) const { return ((bits_ - other.bits_) & kBorrows) == 0; }
  constexpr bool operator==(const Hand&) const = default;

 private:
  static constexpr std::uint32_t kBorrows = 0x88888820;
  static constexpr int shift(Kind kind) { return kind == kPawn ? 0 : 4 * kind; }

  std::uint32_t bits_ = 0;
};

// Apery's 16 bits, as in hcpe files: destination in 0-6, origin (or 80 + the dropped kind) in 7-13, promotion in 14.
class Move {
 public:
  // Trivial, so that move lists cost nothing to make: write `Move{}` or kNoMove for an empty one.
  Move() = default;
  constexpr explicit Move(std::uint16_t bits) : bits_(bits) {}
  constexpr Move(Square from, Square to, bool promotes = false)
      : bits_(static_cast<std::uint16_t>(to | from << 7 | (promotes ? 1 << 14 : 0))) {}
  static constexpr Move drop(Kind kind, Square to) { return {80 + kind, to}; }

  constexpr std::uint16_t bits() const { return bits_; }
  constexpr Square to() const { return bits_ & 127; }
  constexpr Square from() const { return bits_ >> 7 & 127; }
  constexpr bool promotes() const { return (bits_ >> 14 & 1) != 0; }
  constexpr bool is_drop() const { return from() >= kSquares; }
  constexpr Kind dropped() const { return static_cast<Kind>(from() - 80); }
  // Whether every field is in range. Check this, or legality, before using bits that came from a file.
  constexpr bool is_well_formed() const {
    return bits_ < 1 << 15 && to() < kSquares && (is_drop() ? dropped() <= kGold && !promotes() : from() != to());
  }

  constexpr explicit operator bool() const { return bits_ != 0; }
  constexpr bool operator==(const Move&) const = default;

 private:
  std::uint16_t bits_;
};
inline constexpr Move kNoMove{std::uint16_t{0}};

// Left and right exchanged.
constexpr Move mirrored(Move move) {
  return {move.is_drop() ? move.from() : mirrored_square(move.from()), mirrored_square(move.to()), move.promotes()};
}

// The first three have the values that hcpe files use.
enum class Result : std::uint8_t { kDraw, kBlackWins, kWhiteWins, kUnknown };
constexpr Result win_for(Color side) { return side == kBlack ? Result::kBlackWins : Result::kWhiteWins; }

}  // namespace yagura::shogi
