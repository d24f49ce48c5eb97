#include "search/mate/outlook.h"

#include <algorithm>
#include <array>
#include <bit>

#include "search/mate/outlook_weights.h"

namespace yagura::search {

using namespace shogi;

namespace {

constexpr std::array<Bitboard, kSquares> kWithinThree = [] {
  std::array<Bitboard, kSquares> table{};
  for (Square king = 0; king < kSquares; ++king) {
    for (Square square = 0; square < kSquares; ++square) {
      const int files = file_of(square) - file_of(king);
      const int ranks = rank_of(square) - rank_of(king);
      if (std::max({files, -files, ranks, -ranks}) <= 3) table[king] |= Bitboard::of(square);
    }
  }
  return table;
}();

void weigh(Outlook::Costs& costs, bool attacking, const Weights& weights, int count = 1) {
  costs.proof += count * (attacking ? weights.check_proof : weights.defence_proof);
  costs.disproof += count * (attacking ? weights.check_disproof : weights.defence_disproof);
}

// Straight between the powers of two.
std::uint32_t work_of(int cost) {
  const int bounded = std::clamp(cost, 0, 14 * 16);
  return static_cast<std::uint32_t>((16 + bounded % 16) << bounded / 16 >> 4) + 1;
}

}  // namespace

Outlook::Outlook(const Position& position, bool attacking, std::size_t moves)
    : position_(&position),
      attacking_(attacking),
      attacker_(attacking ? position.side_to_move() : ~position.side_to_move()),
      king_(position.king_square(~attacker_)),
      occupied_(position.occupied() ^ square_bb(king_)),
      attack_(cover_of(attacker_)),
      defence_(cover_of(~attacker_)) {
  const Hand hand = position.hand(attacker_);
  int held = 0;
  for (const Kind kind : kHandKinds) {
    weigh(shared_, attacking, kHolds[kind], hand.has(kind));
    held += kind == kPawn ? 0 : hand.count(kind);
  }
  const Bitboard guards = position.pieces(~attacker_) & (position.golds() | position.silvers());
  weigh(shared_, attacking, kAlways);
  weigh(shared_, attacking, kHeld, std::min(held, 8));
  weigh(shared_, attacking, kChoices, static_cast<int>(std::bit_width(moves * moves)));
  weigh(shared_, attacking, kGuards, (guards & kAttackTables.nearby[king_]).count());
  weigh(shared_, attacking, kMajors, (position.pieces(attacker_) & (position.rooks() | position.bishops())).count());
}

Outlook::Cover Outlook::cover_of(Color side) const {
  const Position& board = *position_;
  const Bitboard own = board.pieces(side) & occupied_;
  Cover cover;
  for (const Square from : own& kWithinThree[king_]) cover.add(step_attacks(board.piece_on(from), from));
  for (const Square from : own& board.rooks()) cover.add(rook_attacks(from, occupied_));
  for (const Square from : own& board.bishops()) cover.add(bishop_attacks(from, occupied_));
  for (const Square from : own& board.lances()) cover.add(lance_attacks(side, from, occupied_));
  return cover;
}

// The move is not played: what it uncovers and what it blocks are overlooked.
template <bool kAttacking>
Outlook::Costs Outlook::costs_after(Move move) const {
  Costs costs = shared_;
  const auto add = [&](const Weights& weights, int count = 1) { weigh(costs, kAttacking, weights, count); };
  const Square to = move.to();
  const Kind kind = position_->moved_kind(move);
  const Kind taken = unpromoted(kind_of(position_->piece_on(to)));
  const Bitboard origin = move.is_drop() ? Bitboard() : square_bb(move.from());
  const Hand hand = position_->hand(attacker_);
  const auto reach_of = [&](Square from) { return attacks(position_->piece_on(from), from, occupied_); };

  Cover attack = attack_;
  Bitboard walls = position_->pieces(~attacker_) & occupied_;
  Square king = king_;
  if constexpr (kAttacking) {
    if (!move.is_drop()) attack.remove(reach_of(move.from()));
    attack.add(attacks(make_piece(attacker_, move.promotes() ? promoted(kind) : kind), to, occupied_.without(origin)));
    walls = walls.without(square_bb(to));
    if (move.is_drop() && hand.count(kind) == 1) add(kHolds[kind], -1);
    if (taken != kNoKind && !hand.has(taken)) add(kHolds[taken]);
  } else {
    if (taken != kNoKind) attack.remove(reach_of(to));
    if (kind == kKing) {
      king = to;
    } else {
      walls = walls.without(origin) | square_bb(to);
    }
  }
  add(move.is_drop() ? kDrops[kind] : kMoves[kind]);
  add(kCaptures, taken != kNoKind);
  add(kPromotes, move.promotes());
  add(kTakesMajor, taken == kRook || taken == kBishop);

  const int friends = (kAttacking ? attack_ : defence_).count(to) - (move.is_drop() || kind == kKing ? 0 : 1);
  const int foes = (kAttacking ? defence_ : attack_).count(to);
  const bool touches = king_attacks(king_).test(to);
  add(kExchanges[foes][friends > 0][touches]);

  const Bitboard ring = king_attacks(king);
  const Bitboard area = kAttackTables.nearby[king];
  const Bitboard closed = walls | attack.once;
  add(kKingRank, relative_rank(attacker_, king));
  add(kFlights, ring.without(closed).count());
  add(kRoom, area.without(closed).count());
  add(kRingAttacked, (ring & attack.once).count());
  add(kRingAttackedTwice, (ring & attack.twice).count());
  add(kRingOpen, ring.without(walls | defence_.once).count());
  add(kAreaAttacked, (area & attack.once).count());
  return costs;
}

Standing Outlook::after(Move move) const {
  const Costs costs = attacking_ ? costs_after<true>(move) : costs_after<false>(move);
  return {work_of(costs.proof), work_of(costs.disproof)};
}

}  // namespace yagura::search
