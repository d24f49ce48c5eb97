// Filters that never reject a mate, and let through little else. Only what passes them is played on a board.

#include "search/mate/king_siege.h"

#include <algorithm>

#include "search/mate/short_mate.h"
#include "shogi/movegen.h"

namespace yagura::search {

using namespace shogi;

namespace {

// The files within one and within two of a file.
template <int kReach>
constexpr std::array<Bitboard, 9> kFilesAround = [] {
  std::array<Bitboard, 9> table{};
  for (int file = 0; file < 9; ++file) {
    for (int other = std::max(0, file - kReach); other <= std::min(8, file + kReach); ++other) {
      table[file] |= file_bb(other);
    }
  }
  return table;
}();

}  // namespace

KingSiege::KingSiege(const Position& position)
    : position_(position), us_(position.side_to_move()), king_(position.king_square(~us_)) {
  const Bitboard own = position.pieces(us_);
  const Bitboard occupied = position.occupied();
  const Bitboard ring = king_attacks(king_);
  const Hand held = position.hand(~us_);
  can_always_block_ = held.has(kGold) | held.has(kSilver) | held.has(kBishop) | held.has(kRook);

  const Bitboard aligned = (bishop_rays(king_) & position.bishops()) | (rook_rays(king_) & position.rooks()) |
                           (lance_rays(~us_, king_) & position.lances());
  for (const Square slider : aligned& own) screens_ |= between(slider, king_) & occupied;
  if (screens_ & own) discoverers_ = position.king_blockers(~us_) & own;

  // Sums are kept in locals and the list grows without a branch: this loop is most of the cost of a short mate search.
  Bitboard once;
  Bitboard twice;
  Bitboard slid;
  int count = 0;
  const auto add = [&](Square from, Bitboard reach, Bitboard relevant) {
    twice |= once & reach;
    once |= reach;
    attackers_[count] = {reach.low(), reach.high(), from};
    count += ((reach.without(own) & relevant) | (square_bb(from) & discoverers_)).any();
  };
  const Bitboard lines = can_always_block_ ? ring : ring | rook_rays(king_) | bishop_rays(king_);
  const auto add_slider = [&](Square from, Bitboard reach) {
    slid |= reach;
    add(from, reach | step_attacks(position.piece_on(from), from), lines);
  };
  const int file = kAttackTables.file_index[king_];
  for (const Square from : position.rooks() & own) add_slider(from, rook_attacks(from, occupied));
  for (const Square from : position.bishops() & own) add_slider(from, bishop_attacks(from, occupied));
  for (const Square from : position.lances() & own & (kFilesAround<1>[file] | discoverers_)) {
    add_slider(from, lance_attacks(us_, from, occupied));
  }
  const Bitboard steppers = own.without(position.rooks() | position.bishops() | position.lances());
  const Bitboard close = kAttackTables.nearby[king_] | (position.knights() & kFilesAround<2>[file]);
  for (const Square from : steppers&(close | discoverers_)) {
    add(from, step_attacks(position.piece_on(from), from), ring | knight_attacks(~us_, king_));
  }
  ring_ = ring;
  once_ = once;
  twice_ = twice;
  slid_ = slid;
  attacker_count_ = count;
  flights_ = ring.without(position.pieces(~us_) | once);
}

Move KingSiege::mate() const {
  const Move drop = position_.hand(us_).empty() ? kNoMove : mating_drop();
  if (drop) return drop;
  for (int i = 0; i < attacker_count_; ++i) {
    const Attacker& attacker = attackers_[i];
    if (const Move move = mating_move(attacker.from, {attacker.low, attacker.high})) return move;
  }
  return kNoMove;
}

bool KingSiege::surely_captured(Square to, Bitboard occupied) const {
  return position_.attackers_to(~us_, to, occupied).without(screens_ | square_bb(king_)).any();
}

bool KingSiege::mates(Move move) const { return position_.is_legal(move) && is_checkmate(position_.after(move)); }

// `reach(side, square)` is what the piece attacks on an empty board.
template <class Reach>
Move KingSiege::mating_drop(Kind kind, Bitboard targets, Reach reach) const {
  if (!position_.hand(us_).has(kind)) return kNoMove;
  targets &= reach(~us_, king_);
  for (Bitboard rest = flights_; rest && targets;) targets &= reach(~us_, rest.pop());
  for (const Square to : targets) {
    const Move move = Move::drop(kind, to);
    if (!surely_captured(to, position_.occupied()) && mates(move)) return move;
  }
  return kNoMove;
}

Move KingSiege::mating_drop() const {
  const Bitboard empty = ~position_.occupied();
  if (flights_.none()) {
    if (const Move move = mating_drop(kKnight, empty, knight_attacks)) return move;
  }
  const Bitboard supported = ring_ & once_ & empty;
  Bitboard lines = supported;
  if (!can_always_block_) {
    lines |= (rook_attacks(king_, ~empty) | bishop_attacks(king_, ~empty)).without(ring_) & empty;
  }
  if (lines.none()) return kNoMove;
  Move move = mating_drop(kGold, supported, gold_attacks);
  if (!move) move = mating_drop(kSilver, supported, silver_attacks);
  if (!move) move = mating_drop(kRook, lines, [](Color, Square from) { return rook_rays(from); });
  if (!move) move = mating_drop(kBishop, lines, [](Color, Square from) { return bishop_rays(from); });
  if (!move) move = mating_drop(kLance, lines, lance_rays);
  return move;
}

Move KingSiege::mating_move(Square from, Bitboard reach) const {
  const Bitboard origin = square_bb(from);
  const bool discovers = (discoverers_ & origin).any();
  const bool uncovers = (slid_ & origin).any();  // Leaving lets a slider see further.
  const Piece piece = position_.piece_on(from);
  const Kind kind = kind_of(piece);

  Bitboard targets = reach.without(position_.pieces(us_));
  if (!discovers) {
    Bitboard checks = uncovers ? ring_ : ring_ & twice_;
    if (kind == kKnight) checks |= knight_attacks(~us_, king_);
    if (!can_always_block_) {
      if (origin & position_.bishops()) checks |= bishop_rays(king_).without(ring_);
      if (origin & (position_.rooks() | position_.lances())) checks |= rook_rays(king_).without(ring_);
    }
    targets &= checks;
  }
  if (targets.none()) return kNoMove;

  const Bitboard left = position_.occupied() ^ origin;
  const Bitboard kingless = left ^ square_bb(king_);
  const Bitboard held = twice_ | once_.without(reach);
  const auto attempt = [&](Square to, bool promotes) {
    const Bitboard covered = attacks(promotes ? make_piece(us_, promoted(kind)) : piece, to, kingless);
    if (!discovers && !covered.test(king_)) return false;
    const Bitboard open = ring_.without(position_.pieces(~us_).without(square_bb(to)) | held | covered);
    if (open && !uncovers) return false;
    for (const Square flight : open) {
      if (position_.attackers_to(us_, flight, kingless).without(origin).none()) return false;
    }
    return (discovers || !surely_captured(to, left)) && mates(Move(from, to, promotes));
  };
  for (const Square to : targets) {
    const bool may_promote = can_promote(kind) && ((origin | square_bb(to)) & promotion_zone(us_));
    if (may_promote && attempt(to, true)) return {from, to, true};
    if (attempt(to, false)) return {from, to};
  }
  return kNoMove;
}

Move mate_in_one(const Position& position) {
  return position.king_square(~position.side_to_move()) == kNoSquare ? kNoMove : KingSiege(position).mate();
}

}  // namespace yagura::search
