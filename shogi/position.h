#pragma once

#include <array>
#include <cstdint>
#include <string>

#include "shogi/attacks.h"

namespace yagura::shogi {

// A position as a diagram gives it, not yet checked.
struct Setup {
  std::array<Piece, kSquares> board{};
  std::array<std::array<int, kKing>, 2> hands{};  // Counts by side and kind.
  Color side_to_move = kBlack;
  int move_number = 1;

  bool operator==(const Setup&) const = default;
};

// Composers sometimes draw two pawns on a file, or a piece that could never move. Game records may start so.
enum class Diagram : std::uint8_t { kPlayable, kComposed };

// A possible position, with no history. It is small: to take a move back, keep a copy.
// Either king may be missing, as in mate problems.
class Position {
 public:
  // The start of an even game.
  Position();
  // Throws a base::Error that names what is impossible: too many pieces, two pawns on a file, a piece that could never
  // move, or a king that can be captured.
  explicit Position(const Setup& setup, Diagram diagram = Diagram::kPlayable);
  Setup setup() const;

  Color side_to_move() const { return side_; }
  // SFEN's count: 1 before the first move, and one more each ply.
  int move_number() const { return move_number_; }
  Piece piece_on(Square square) const { return board_[square]; }
  const std::array<Piece, kSquares>& board() const { return board_; }
  Hand hand(Color side) const { return hands_[side]; }
  // kNoSquare if it is missing.
  Square king_square(Color side) const { return kings_[side]; }

  // A hash of the board and the side to move. With one side's hand, it identifies a position within a game.
  std::uint64_t board_key() const { return board_key_; }
  // A hash of the board, the side to move and both hands.
  std::uint64_t key() const {
    const std::uint64_t hands = (std::uint64_t{hands_[kBlack].bits()} << 32 | hands_[kWhite].bits()) * kHandMixer;
    return board_key_ ^ (hands ^ hands >> 32) * kHandMixer;
  }
  // The board_key() that a legal move leads to, for a table look-up without playing it.
  std::uint64_t board_key_after(Move move) const;

  Bitboard occupied() const { return sides_[kBlack] | sides_[kWhite]; }
  Bitboard pieces(Color side) const { return sides_[side]; }
  // Both sides' pieces, by how they move.
  Bitboard pawns() const { return movers_[kPawn]; }
  Bitboard lances() const { return movers_[kLance]; }
  Bitboard knights() const { return movers_[kKnight]; }
  Bitboard silvers() const { return movers_[kSilver]; }
  Bitboard golds() const { return movers_[kGold]; }            // With promoted pawns, lances, knights and silvers.
  Bitboard bishops() const { return movers_[kBishop]; }        // With horses.
  Bitboard rooks() const { return movers_[kRook]; }            // With dragons.
  Bitboard king_movers() const { return movers_[kKingLike]; }  // Kings, horses and dragons.

  // The pieces of `side` that attack a square, if sliders were stopped by `occupancy`.
  Bitboard attackers_to(Color side, Square square, Bitboard occupancy) const;
  Bitboard attackers_to(Color side, Square square) const { return attackers_to(side, square, occupied()); }
  Bitboard checkers() const { return checkers_; }
  bool in_check() const { return checkers_.any(); }
  // Pieces of either side that alone shield the king of `side` from a slider. Computed on each call.
  Bitboard king_blockers(Color side) const;
  Bitboard pinned(Color side) const { return king_blockers(side) & pieces(side); }

  // Any 16 bits may be asked about.
  bool is_legal(Move move) const;
  // The cause in a few words, such as "no piece on 7g", or nothing if the move is legal.
  std::string why_illegal(Move move) const;
  // Throws a base::Error with the move and that cause.
  void require_legal(Move move) const;
  // Whether the mover's pawn, dropped on this empty square in front of the enemy king, would mate.
  bool is_pawn_drop_mate(Square to) const;

  // The rest take legal moves only.
  Kind moved_kind(Move move) const { return move.is_drop() ? move.dropped() : kind_of(board_[move.from()]); }
  bool is_capture(Move move) const { return board_[move.to()] != kNoPiece; }
  bool gives_check(Move move) const;
  // A pawn, bishop or rook that could promote and does not, or a lance that stays one on the second rank. Such a move
  // is only ever better as a way around the ban on pawn-drop mate.
  bool is_useless_non_promotion(Move move) const;
  void play(Move move);
  [[nodiscard]] Position after(Move move) const {
    Position next = *this;
    next.play(move);
    return next;
  }

  int squares_unlike(const Position& other) const {
    int differences = 0;
    for (Square square = 0; square < kSquares; ++square) differences += board_[square] != other.board_[square] ? 1 : 0;
    return differences;
  }
  // False if the boards differ in more squares than so many plies can change.
  bool may_reach(const Position& other, int plies) const { return squares_unlike(other) <= 2 * plies; }

  // The same board, hands and side to move; move numbers may differ.
  bool operator==(const Position& other) const {
    return board_ == other.board_ && hands_ == other.hands_ && side_ == other.side_;
  }

 private:
  static constexpr int kKingLike = 0;
  static constexpr std::uint64_t kHandMixer = 0x9E3779B97F4A7C15;

  enum class Fault : std::uint8_t;

  // Makes copies go member by member, in vector registers. GCC copies a plain block of this size with `rep movs`,
  // which takes as long as playing a move.
  struct CopyByMember {
    CopyByMember() = default;
    CopyByMember(const CopyByMember& /*other*/) noexcept {}                            // NOLINT
    CopyByMember& operator=(const CopyByMember& /*other*/) noexcept { return *this; }  // NOLINT
  };

  Fault fault_of(Move move) const;
  Fault fault_of_drop(Move move) const;
  bool exposes_king(Move move) const;
  void toggle(Piece piece, Square square);
  void check_playable() const;

  std::array<Bitboard, 2> sides_;
  std::array<Bitboard, kKing> movers_;
  Bitboard checkers_;
  std::uint64_t board_key_ = 0;
  std::array<Hand, 2> hands_;
  std::array<Piece, kSquares> board_{};
  std::array<std::uint8_t, 2> kings_{kNoSquare, kNoSquare};
  Color side_ = kBlack;
  int move_number_ = 1;
  CopyByMember copy_by_member_;
};
static_assert(sizeof(Position) == 288);

inline Bitboard Position::attackers_to(Color side, Square square, Bitboard occupancy) const {
  // A piece attacks the square from wherever its opposite number on that square would attack.
  const Color other = ~side;
  Bitboard found = (pawn_attacks(other, square) & pawns()) | (knight_attacks(other, square) & knights()) |
                   (silver_attacks(other, square) & silvers()) | (gold_attacks(other, square) & golds()) |
                   (king_attacks(square) & king_movers());
  const Bitboard own = pieces(side);
  if (bishop_rays(square) & bishops() & own) found |= bishop_attacks(square, occupancy) & bishops();
  const Bitboard straight = ((rook_rays(square) & rooks()) | (lance_rays(other, square) & lances())) & own;
  if (straight) found |= rook_attacks(square, occupancy) & straight;
  return found & own;
}

inline Bitboard Position::king_blockers(Color side) const {
  const Square king = king_square(side);
  const Bitboard sliders =
      (bishop_rays(king) & bishops()) | (rook_rays(king) & rooks()) | (lance_rays(side, king) & lances());
  Bitboard blockers;
  for (const Square slider : pieces(~side) & sliders) {
    const Bitboard shield = between(king, slider) & occupied();
    if (!shield.several()) blockers |= shield;
  }
  return blockers;
}

}  // namespace yagura::shogi
