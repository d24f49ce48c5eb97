#include "shogi/position.h"

#include "base/error.h"
#include "base/scramble.h"
#include "shogi/sfen.h"

namespace yagura::shogi {
namespace {

// From a fixed seed, so that keys are the same in every run.
constexpr auto kPieceKeys = [] {
  std::array<std::array<std::uint64_t, kSquares>, kPieces> keys{};
  std::uint64_t index = 0;
  for (int piece = 1; piece < kPieces; ++piece) {
    for (std::uint64_t& key : keys[piece]) key = base::scramble(0, index++);
  }
  return keys;
}();
constexpr std::uint64_t kWhiteKey = 0xD1B54A32D192ED03;

constexpr Piece landed(Piece piece, Move move) { return static_cast<Piece>(piece + (move.promotes() ? 8 : 0)); }

const Position& start_position() {
  static const Position start = parse_sfen(kStartSfen);
  return start;
}

void check_piece_counts(const Setup& setup) {
  std::array<std::int64_t, kKing + 1> counts{};
  std::array<int, 2> kings{};
  for (const Piece piece : setup.board) {
    if (piece == kNoPiece) continue;
    if (piece >= kPieces || kind_of(piece) == kNoKind || kind_of(piece) > kDragon) base::fail("an unknown piece");
    ++counts[unpromoted(kind_of(piece))];
    if (kind_of(piece) == kKing && ++kings[color_of(piece)] > 1)
      base::fail("{} has two kings", name_of(color_of(piece)));
  }
  for (const Kind kind : kHandKinds) {
    for (const auto& hand : setup.hands) {
      if (hand[kind] < 0) base::fail("a negative number of {}s in hand", kKindNames[kind]);
      counts[kind] += hand[kind];
    }
    if (counts[kind] > kPiecesInSet[kind]) {
      base::fail("there are {} {}s, and a set has {}", counts[kind], kKindNames[kind], kPiecesInSet[kind]);
    }
  }
}

}  // namespace

Position::Position() : Position(start_position()) {}

Position::Position(const Setup& setup, Diagram diagram)
    : board_key_(setup.side_to_move == kWhite ? kWhiteKey : 0),
      board_(setup.board),
      side_(setup.side_to_move),
      move_number_(setup.move_number) {
  check_piece_counts(setup);
  for (Square square = 0; square < kSquares; ++square) {
    const Piece piece = board_[square];
    if (piece == kNoPiece) continue;
    toggle(piece, square);
    if (kind_of(piece) == kKing) kings_[color_of(piece)] = static_cast<std::uint8_t>(square);
  }
  for (const Color side : {kBlack, kWhite}) {
    for (const Kind kind : kHandKinds) hands_[side].add(kind, setup.hands[side][kind]);
  }
  checkers_ = attackers_to(~side_, king_square(side_));
  if (attackers_to(side_, king_square(~side_))) {
    base::fail("{} is in check, but it is {}'s turn", name_of(~side_), name_of(side_));
  }
  if (diagram == Diagram::kPlayable) check_playable();
}

void Position::check_playable() const {
  for (const Color side : {kBlack, kWhite}) {
    const Bitboard dead = ((pawns() | lances()) & far_ranks(side, 1)) | (knights() & far_ranks(side, 2));
    if (const Bitboard stuck = dead & pieces(side)) {
      base::fail("{}'s {} on {} could never move", name_of(side), kKindNames[kind_of(board_[stuck.first()])],
                 square_name(stuck.first()));
    }
    for (int file = 0; file < 9; ++file) {
      if ((pawns() & pieces(side) & file_bb(file)).several()) {
        base::fail("{} has two pawns on file {}", name_of(side), file + 1);
      }
    }
  }
}

Setup Position::setup() const {
  Setup setup{.board = board_, .side_to_move = side_, .move_number = move_number_};
  for (const Color side : {kBlack, kWhite}) {
    for (const Kind kind : kHandKinds) setup.hands[side][kind] = hands_[side].count(kind);
  }
  return setup;
}

inline void Position::toggle(Piece piece, Square square) {
  static constexpr std::uint8_t kMovers[16] = {kKingLike, kPawn, kLance, kKnight, kSilver, kBishop, kRook, kGold,
                                               kKingLike, kGold, kGold,  kGold,   kGold,   kBishop, kRook};
  const Bitboard bit = square_bb(square);
  sides_[color_of(piece)] ^= bit;
  movers_[kMovers[kind_of(piece)]] ^= bit;
  if (kind_of(piece) >= kHorse) movers_[kKingLike] ^= bit;
  board_key_ ^= kPieceKeys[piece][square];
}

void Position::play(Move move) {
  const Color us = side_;
  const Square to = move.to();
  const Square their_king = king_square(~us);
  Piece piece = kNoPiece;
  bool may_discover = false;
  if (move.is_drop()) {
    piece = make_piece(us, move.dropped());
    hands_[us].remove(move.dropped());
  } else {
    const Square from = move.from();
    if (const Piece captured = board_[to]; captured != kNoPiece) {
      toggle(captured, to);
      hands_[us].add(static_cast<Kind>(captured & 7));  // Unpromoted, since it is never a king.
    }
    toggle(board_[from], from);
    piece = landed(board_[from], move);
    board_[from] = kNoPiece;
    if (kind_of(piece) == kKing) kings_[us] = static_cast<std::uint8_t>(to);
    may_discover = kAttackTables.direction[their_king][from] != 8;
  }
  toggle(piece, to);
  board_[to] = piece;
  board_key_ ^= kWhiteKey;
  side_ = ~us;
  ++move_number_;
  // Most moves neither start nor end in line with the king, and then only a knight can check.
  const bool may_check = may_discover || kAttackTables.direction[their_king][to] != 8 || kind_of(piece) == kKnight;
  checkers_ = may_check ? attackers_to(us, their_king) : Bitboard();
}

std::uint64_t Position::board_key_after(Move move) const {
  const std::uint64_t key = board_key_ ^ kWhiteKey;
  const Square to = move.to();
  if (move.is_drop()) return key ^ kPieceKeys[make_piece(side_, move.dropped())][to];
  const Piece piece = board_[move.from()];
  return key ^ kPieceKeys[piece][move.from()] ^ kPieceKeys[landed(piece, move)][to] ^ kPieceKeys[board_[to]][to];
}

bool Position::gives_check(Move move) const {
  const Square king = king_square(~side_);
  const Square to = move.to();
  if (move.is_drop()) return (attacks(make_piece(side_, move.dropped()), to, occupied()) & square_bb(king)).any();
  const Square from = move.from();
  if (attacks(landed(board_[from], move), to, occupied() ^ square_bb(from)) & square_bb(king)) return true;
  return ray(king, from).any() && !on_same_ray(king, from, to) && king_blockers(~side_).test(from);
}

bool Position::is_useless_non_promotion(Move move) const {
  if (move.is_drop() || move.promotes()) return false;
  const Kind kind = moved_kind(move);
  if (kind == kLance) return relative_rank(side_, move.to()) == 1;
  return (kind == kPawn || kind == kBishop || kind == kRook) &&
         (promotion_zone(side_) & (square_bb(move.from()) | square_bb(move.to()))).any();
}

}  // namespace yagura::shogi
