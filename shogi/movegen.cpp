#include "shogi/movegen.h"

#include <immintrin.h>

namespace yagura::shogi {
namespace {

enum class Wanted : std::uint8_t { kAll, kUseful, kChecks };

// The whole files that hold none of `pawns`.
Bitboard files_without(Bitboard pawns) {
  // Any pawn carries into its file's top bit. The top bits that stay clear are then smeared down their files.
  const auto smear = [](std::uint64_t tops, std::uint64_t word) {
    const std::uint64_t free = ~(((word & ~tops) + (tops - (tops >> 8))) | word) & tops;
    return free | (free - (free >> 8));
  };
  constexpr Bitboard kTops = ranks_bb(1 << 8);
  return {smear(kTops.low(), pawns.low()), smear(kTops.high(), pawns.high())};
}

constexpr int kNeighbourOffsets[8] = {-10, -9, -8, -1, 1, 8, 9, 10};

// For each square, where its eight neighbours' bits lie in a bitboard.
struct NeighbourBits {
  std::uint8_t byte[8];
  std::uint8_t bit[8];
};
constexpr auto kNeighbourBits = [] {
  std::array<NeighbourBits, kSquares> table{};
  for (Square from = 0; from < kSquares; ++from) {
    for (int i = 0; i < 8; ++i) {
      const Square to = from + kNeighbourOffsets[i];
      const int bit = to < 0 || to >= kSquares ? 127 : to < Bitboard::kLowSquares ? to : to + 1;  // 127 is never set.
      table[from].byte[i] = static_cast<std::uint8_t>(bit / 8);
      table[from].bit[i] = static_cast<std::uint8_t>(1 << bit % 8);
    }
  }
  return table;
}();

// For each set of neighbours, their offsets with no gaps between.
constexpr auto kPackedOffsets = [] {
  std::array<std::array<std::int16_t, 8>, 256> table{};
  for (int set = 0; set < 256; ++set) {
    for (int i = 0, count = 0; i < 8; ++i) {
      if ((set >> i & 1) != 0) table[set][count++] = static_cast<std::int16_t>(kNeighbourOffsets[i]);
    }
  }
  return table;
}();

// Writes the moves to `squares`, all next to `from`, without a branch to mispredict. Returns their end.
inline Move* write_steps(Move* out, Square from, Bitboard squares) {
  const NeighbourBits& where = kNeighbourBits[from];
  const __m128i bytes = _mm_shuffle_epi8(std::bit_cast<__m128i>(squares), _mm_loadu_si64(where.byte));
  const __m128i bits = _mm_loadu_si64(where.bit);
  const unsigned set = _mm_movemask_epi8(_mm_cmpeq_epi8(_mm_and_si128(bytes, bits), bits)) & 255;
  const __m128i in_place = _mm_set1_epi16(static_cast<short>(Move(from, from).bits()));
  _mm_storeu_si128(reinterpret_cast<__m128i*>(out),
                   _mm_add_epi16(in_place, std::bit_cast<__m128i>(kPackedOffsets[set])));
  return out + std::popcount(set);
}

template <Color kUs, Wanted kWanted>
class Generator {
 public:
  Generator(const Position& position, Move* out)
      : position_(position),
        out_(out),
        own_(position.pieces(kUs)),
        occupied_(position.occupied()),
        king_(position.king_square(kUs)),
        their_king_(position.king_square(~kUs)) {}

  // Returns the end of what it wrote.
  Move* run() {
    if constexpr (kChecks) discoverers_ = position_.king_blockers(~kUs) & own_;
    const Bitboard checkers = position_.checkers();
    if (!checkers.several()) {
      const Bitboard empty = checkers ? between(king_, checkers.first()) : ~occupied_;
      targets_ = checkers ? empty | checkers : ~own_;
      pinned_ = position_.pinned(kUs);
      add_board_moves();
      if (!position_.hand(kUs).empty()) add_drops(empty);
    }
    add_king_moves();
    return out_;
  }

 private:
  static constexpr bool kChecks = kWanted == Wanted::kChecks;
  static constexpr Bitboard kZone = promotion_zone(kUs);
  static constexpr int kForward = kUs == kBlack ? -1 : 1;

  static constexpr Bitboard alive_squares(Kind kind) { return ~far_ranks(kUs, dead_ranks(kind)); }

  static Bitboard advanced(Bitboard pawns) {
    pawns = pawns.without(far_ranks(kUs, 1));
    return kUs == kBlack ? Bitboard(pawns.low() >> 1, pawns.high() >> 1)
                         : Bitboard(pawns.low() << 1, pawns.high() << 1);
  }

  // Where a piece of ours would give check.
  template <Kind kKind>
  Bitboard check_squares() const {
    return attacks<kKind>(~kUs, their_king_, occupied_);
  }

  // Adds base + stride * square for each square. The cursor is a local so that it stays in a register.
  void add_each(Bitboard squares, int base, int stride = 1) {
    Move* out = out_;
    squares.for_each([&](Square to) { *out++ = Move(static_cast<std::uint16_t>(base + stride * to)); });
    out_ = out;
  }

  void add_pawn_moves() {
    const Bitboard pawns = (position_.pawns() & own_).without(pinned_.without(kAttackTables.file[king_]));
    const Bitboard reach = advanced(pawns) & targets_;
    Bitboard promoting = reach & kZone;
    Bitboard plain = kWanted == Wanted::kUseful ? reach.without(kZone) : reach & alive_squares(kPawn);
    if constexpr (kChecks) {
      const Bitboard discovering = advanced((pawns & discoverers_).without(kAttackTables.file[their_king_]));
      promoting &= check_squares<kGold>() | discovering;
      plain &= check_squares<kPawn>() | discovering;
    }
    // The origin is the destination less a step, so one multiplication fills both fields.
    constexpr int kBothFields = Move(1, 1).bits();
    constexpr int kStepBack = -kForward * Move(1, 0).bits();
    add_each(promoting, Move(0, 0, true).bits() + kStepBack, kBothFields);
    add_each(plain, kStepBack, kBothFields);
  }

  template <Kind kKind>
  void add_piece_moves(Bitboard pieces) {
    constexpr bool kPromotes = can_promote(kKind);
    constexpr bool kSteps = kKind == kSilver || kKind == kGold;
    if constexpr (kChecks && kSteps) {
      pieces &= kAttackTables.nearby[their_king_] | discoverers_;
    }
    pieces &= own_;
    for (const Square from : pieces) {
      Bitboard plain = attacks<kKind>(kUs, from, occupied_) & targets_;
      if (pinned_ & square_bb(from)) plain &= ray(king_, from);
      if (!kSteps && !plain) continue;
      Bitboard promoting = !kPromotes ? Bitboard() : kZone & square_bb(from) ? plain : plain & kZone;
      if constexpr (kWanted == Wanted::kUseful && (kKind == kBishop || kKind == kRook)) plain ^= promoting;
      constexpr Bitboard kAlive = alive_squares(kWanted == Wanted::kUseful && kKind == kLance ? kKnight : kKind);
      plain &= kAlive;
      if constexpr (kChecks) {
        const Bitboard discovering = discoverers_ & square_bb(from) ? ~ray(their_king_, from) : Bitboard();
        if constexpr (kPromotes) promoting &= check_squares<promoted(kKind)>() | discovering;
        plain &= check_squares<kKind>() | discovering;
      }
      if (promoting) add_each(promoting, Move(from, 0, true).bits());
      if constexpr (kSteps) {
        out_ = write_steps(out_, from, plain);
      } else {
        add_each(plain, Move(from, 0).bits());
      }
    }
  }

  void add_board_moves() {
    const Bitboard crowned = position_.king_movers();
    add_pawn_moves();
    add_piece_moves<kLance>(position_.lances());
    add_piece_moves<kKnight>(position_.knights());
    add_piece_moves<kSilver>(position_.silvers());
    add_piece_moves<kGold>(position_.golds());
    add_piece_moves<kBishop>(position_.bishops().without(crowned));
    add_piece_moves<kRook>(position_.rooks().without(crowned));
    add_piece_moves<kHorse>(position_.bishops() & crowned);
    add_piece_moves<kDragon>(position_.rooks() & crowned);
  }

  void add_king_moves() {
    Bitboard reach = king_attacks(king_).without(own_);
    if constexpr (kChecks) {
      if (!(discoverers_ & square_bb(king_))) return;
      reach = reach.without(ray(their_king_, king_));
    }
    if (reach) out_ = write_steps(out_, king_, reach.without(attacks_near_king()));
  }

  // At least the opponent's attacks on the squares next to our king, with the king taken off the board.
  Bitboard attacks_near_king() const {
    const Bitboard theirs = position_.pieces(~kUs);
    const Bitboard occupancy = occupied_ ^ square_bb(king_);
    Bitboard attacked;
    for (const Square from : theirs& kAttackTables.besiegers[kUs][king_])
      attacked |= step_attacks(position_.piece_on(from), from);
    for (const Square from : theirs& position_.bishops() & kAttackTables.diagonals_around[king_])
      attacked |= bishop_attacks(from, occupancy);
    for (const Square from : theirs& position_.rooks() & kAttackTables.straights_around[king_])
      attacked |= rook_attacks(from, occupancy);
    for (const Square from : theirs& position_.lances() & kAttackTables.files_around[king_])
      attacked |= lance_attacks(~kUs, from, occupancy);
    return attacked;
  }

  void add_pawn_drops(Bitboard empty) {
    Bitboard squares = empty & alive_squares(kPawn) & files_without(position_.pawns() & own_);
    const Bitboard check = squares & check_squares<kPawn>();
    if constexpr (kChecks) squares = check;
    if (check && position_.is_pawn_drop_mate(check.first())) squares ^= check;
    add_each(squares, Move::drop(kPawn, 0).bits());
  }

  template <Kind... kDropped>
  void add_checking_drops(Bitboard empty) {
    // A checking lance or knight has the king ahead of it, so it is never on a dead rank.
    const Hand hand = position_.hand(kUs);
    ((hand.has(kDropped) ? add_each(empty & check_squares<kDropped>(), Move::drop(kDropped, 0).bits()) : void()), ...);
  }

  // Every kind in hand is a lane of one vector, so a square's drops are one add and one store.
  void add_all_drops(Bitboard empty) {
    const Hand hand = position_.hand(kUs);
    __m128i lanes = _mm_setzero_si128();
    int count = 0;
    const auto hold = [&](Kind kind) {
      if (!hand.has(kind)) return;
      lanes = _mm_insert_epi16(_mm_slli_si128(lanes, 2), Move::drop(kind, 0).bits(), 0);
      ++count;
    };
    Move* out = out_;
    const auto drop_on = [&](Bitboard squares) {
      if (count == 0) return;
      squares.for_each([&](Square to) {
        _mm_storeu_si128(reinterpret_cast<__m128i*>(out), _mm_add_epi16(lanes, _mm_set1_epi16(static_cast<short>(to))));
        out += count;
      });
    };
    for (const Kind kind : {kRook, kBishop, kGold, kSilver}) hold(kind);
    drop_on(empty & far_ranks(kUs, 1));
    hold(kLance);
    drop_on(empty & (far_ranks(kUs, 2) ^ far_ranks(kUs, 1)));
    hold(kKnight);
    drop_on(empty.without(far_ranks(kUs, 2)));
    out_ = out;
  }

  void add_drops(Bitboard empty) {
    if (position_.hand(kUs).has(kPawn)) add_pawn_drops(empty);
    if constexpr (kChecks) {
      add_checking_drops<kLance, kKnight, kSilver, kGold, kBishop, kRook>(empty);
    } else {
      add_all_drops(empty);
    }
  }

  const Position& position_;
  Move* out_;
  Bitboard own_;
  Bitboard occupied_;
  Bitboard targets_;  // Where a piece other than the king may land.
  Bitboard pinned_;
  Bitboard discoverers_;  // Our pieces that give check by stepping aside.
  Square king_;
  Square their_king_;
};

template <Wanted kWanted>
MoveList generate(const Position& position) {
  MoveList moves;
  moves.set_end(position.side_to_move() == kBlack ? Generator<kBlack, kWanted>(position, moves.begin()).run()
                                                  : Generator<kWhite, kWanted>(position, moves.begin()).run());
  return moves;
}

}  // namespace

MoveList legal_moves(const Position& position) { return generate<Wanted::kAll>(position); }
MoveList useful_moves(const Position& position) { return generate<Wanted::kUseful>(position); }
MoveList checking_moves(const Position& position) { return generate<Wanted::kChecks>(position); }

bool has_legal_move(const Position& position) {
  const Color us = position.side_to_move();
  const Square king = position.king_square(us);
  for (const Square to : king_attacks(king).without(position.pieces(us))) {
    if (!position.attackers_to(~us, to, position.occupied() ^ square_bb(king))) return true;
  }
  if (position.in_check()) {
    if (position.checkers().several()) return false;
    const Square checker = position.checkers().first();
    const Bitboard capturers = position.attackers_to(us, checker).without(square_bb(king));
    if (capturers && capturers.without(position.pinned(us))) return true;
    if (!between(king, checker)) return false;
  }
  return !legal_moves(position).empty();
}

std::uint64_t perft(const Position& position, int depth) {
  if (depth <= 0) return 1;
  const MoveList moves = legal_moves(position);
  if (depth == 1) return moves.size();
  std::uint64_t nodes = 0;
  for (const Move move : moves) {
    const Position next = position.after(move);
    nodes += depth == 2 ? legal_moves(next).size() : perft(next, depth - 1);
  }
  return nodes;
}

}  // namespace yagura::shogi
