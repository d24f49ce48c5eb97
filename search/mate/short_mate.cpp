// Nearly every check fails to the first defence that comes to mind, so that one is found without generating the rest.
// The search for a mate in 3 is complete, and the position in which it refutes a check tells whether two more plies
// could change that.

#include "search/mate/short_mate.h"

#include <algorithm>
#include <array>

#include "search/mate/king_siege.h"
#include "shogi/movegen.h"

namespace yagura::search {

using namespace shogi;

namespace {

// The search for a mate in 5 follows the most promising checks, if their promise is at least this, until it has looked
// at so many second checks.
constexpr int kLeastPromise = -33;
constexpr int kMostLeads = 12;
constexpr int kMostSecondChecks = 300;

// A legal capture of the checker or else a step of the king, if one is quickly found.
Move obvious_defence(const Position& checked) {
  const Color us = checked.side_to_move();
  const Square king = checked.king_square(us);
  const Square checker = checked.checkers().first();
  if (!checked.checkers().several()) {
    Bitboard capturers = checked.attackers_to(us, checker).without(square_bb(king));
    if (capturers) capturers = capturers.without(checked.king_blockers(us));
    if (capturers) {
      const Square from = capturers.first();
      return {from, checker, relative_rank(us, checker) < dead_ranks(kind_of(checked.piece_on(from)))};
    }
  }
  const Bitboard kingless = checked.occupied() ^ square_bb(king);
  const Bitboard steps = king_attacks(king).without(checked.pieces(us));
  if (steps.test(checker) && !checked.attackers_to(~us, checker, kingless)) return {king, checker};
  for (const Square to : steps.without(square_bb(checker) | step_attacks(checked.piece_on(checker), checker))) {
    if (!checked.attackers_to(~us, to, kingless)) return {king, to};
  }
  return kNoMove;
}

// The first legal defence that `holds`, starting with `first` and ending with the drops; kNoMove if none does.
template <class Holds>
Move find_defence(const Position& checked, Move first, Holds holds) {
  if (first && holds(first)) return first;
  const MoveList defences = legal_moves(checked);
  for (const bool drops : {false, true}) {
    for (const Move defence : defences) {
      if (defence.is_drop() == drops && defence != first && holds(defence)) return defence;
    }
  }
  return kNoMove;
}

// Promise is the log-odds, in eighths and up to a constant, that a check mates in 5: a logistic regression on the
// endings of engine games. This part looks at the position after the defence.
int promise_of(const Position& position, const KingSiege& siege) {
  const Color us = position.side_to_move();
  const Square king = position.king_square(~us);
  const Bitboard near = kAttackTables.nearby[king];
  const Bitboard theirs = position.pieces(~us);
  const Hand hand = position.hand(us);
  const int pressure = (siege.attacked() ? 2 * siege.attacked().count() : -20) + 4 * siege.attacked_twice().count() +
                       4 * (near & position.pieces(us) & (position.rooks() | position.bishops())).count();
  const int held = 8 * hand.has(kRook) + 6 * std::min(hand.count(kGold), 2) + 3 * std::min(hand.count(kSilver), 2) +
                   3 * (hand.has(kBishop) + hand.has(kLance)) + 2 * (hand.has(kKnight) + hand.has(kPawn));
  const int shelter = 3 * siege.flights().count() + 2 * (king_attacks(king) & theirs).count() +
                      3 * (near & theirs & (position.golds() | position.silvers())).count();
  return pressure + held - shelter - 8 * position.in_check() - 8 * (relative_rank(~us, king) < 4);
}

// And this part at the defender's other choices.
int promise_of_choices(const Position& checked) {
  const Square king = checked.king_square(checked.side_to_move());
  int promise = 0;
  bool can_drop = false;
  for (const Move defence : legal_moves(checked)) {
    can_drop = can_drop || defence.is_drop();
    if (!defence.is_drop()) promise -= defence.from() == king ? 6 : 10;
  }
  return promise - 10 * can_drop;
}

// A check that does not mate in 3.
struct Lead {
  Move check;
  Move defence;
  int promise;
};

class FiveSearch {
 public:
  void add(const Position& checked, Lead lead) {
    if (lead.promise < kLeastPromise) return;
    lead.promise += promise_of_choices(checked);
    if (lead.promise < kLeastPromise) return;
    int place = count_;
    for (; place > 0 && leads_[place - 1].promise < lead.promise; --place) leads_[place] = leads_[place - 1];
    leads_[place] = lead;
    count_ = std::min(count_ + 1, kMostLeads);
  }

  Move run(const Position& position) {
    for (int i = 0; i < count_ && effort_ < kMostSecondChecks; ++i) {
      const Position checked = position.after(leads_[i].check);
      const auto holds = [&](Move defence) {
        const Position next = checked.after(defence);
        return (defence == leads_[i].defence || !mate_in_one(next)) && !mates_in_three(next);
      };
      if (!find_defence(checked, leads_[i].defence, holds)) return leads_[i].check;
    }
    return kNoMove;
  }

 private:
  bool mates_in_three(const Position& position) {
    const Bitboard near = kAttackTables.nearby[position.king_square(~position.side_to_move())];
    const auto mates = [&](Move check) {
      // These seldom mate where no other check does.
      if (check.is_drop() ? !near.test(check.to()) : position.is_useless_non_promotion(check)) return false;
      ++effort_;
      const Position checked = position.after(check);
      return !find_defence(checked, obvious_defence(checked),
                           [&](Move move) { return !mate_in_one(checked.after(move)); });
    };
    // The mate of the last defence often serves again.
    const MoveList checks = checking_moves(position);
    if (checks.contains(killer_) && mates(killer_)) return true;
    for (const Move check : checks) {
      if (check == killer_ || !mates(check)) continue;
      killer_ = check;
      return true;
    }
    return false;
  }

  std::array<Lead, kMostLeads + 1> leads_;
  int count_ = 0;
  int effort_ = 0;
  Move killer_ = kNoMove;
};

}  // namespace

ShortMate find_short_mate(const Position& position, int most_plies) {
  if (most_plies < 1) return {};
  if (const Move move = mate_in_one(position)) return {move, 1};
  if (most_plies < 3) return {};

  FiveSearch five;
  for (const Move check : checking_moves(position)) {
    const Position checked = position.after(check);
    const Move obvious = obvious_defence(checked);
    const auto holds = [&](Move defence) {
      const Position next = checked.after(defence);
      const KingSiege siege(next);
      if (siege.mate()) return false;
      if (most_plies >= 5) {
        const int promise =
            promise_of(next, siege) + 14 * (defence != obvious && obvious) - 8 * checked.is_capture(defence);
        five.add(checked, {check, defence, promise});
      }
      return true;
    };
    if (!find_defence(checked, obvious, holds)) return {check, 3};
  }
  const Move move = five.run(position);
  return {move, move ? 5 : 0};
}

}  // namespace yagura::search
