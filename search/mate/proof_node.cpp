#include "search/mate/proof_node.h"

#include <algorithm>

#include "shogi/movegen.h"

namespace yagura::search {

using namespace shogi;

namespace {

constexpr std::uint32_t kInfinite = Standing::kInfinite;

template <class Count>
Hand hand_with(Count count) {
  Hand hand;
  for (const Kind kind : kHandKinds) hand.add(kind, std::clamp(count(kind), 0, kPiecesInSet[kind]));
  return hand;
}

// The attacker's hand after a move of its own, and the other way round.
Hand hand_after(const Position& position, Move move, Hand hand) {
  if (move.is_drop()) {
    hand.remove(move.dropped());
  } else if (position.is_capture(move)) {
    hand.add(unpromoted(kind_of(position.piece_on(move.to()))));
  }
  return hand;
}

Hand hand_before(const Position& position, Move move, Hand hand) {
  if (move.is_drop()) {
    if (hand.count(move.dropped()) < kPiecesInSet[move.dropped()]) hand.add(move.dropped());
  } else if (position.is_capture(move)) {
    const Kind taken = unpromoted(kind_of(position.piece_on(move.to())));
    if (hand.has(taken)) hand.remove(taken);
  }
  return hand;
}

// What the attacker must hold for the defender to have no new way to block: all of each kind that the defender lacks.
Hand denied_to_defender(const Position& checked) {
  const Color defender = checked.side_to_move();
  const Bitboard checkers = checked.checkers();
  if (checkers.several() || between(checked.king_square(defender), checkers.first()).none()) return {};
  return hand_with(
      [&](Kind kind) { return checked.hand(defender).has(kind) ? 0 : checked.hand(~defender).count(kind); });
}

int one_more(int plies) { return plies == Standing::kForever ? plies : plies + 1; }

std::uint32_t capped(std::uint64_t number) {
  return static_cast<std::uint32_t>(std::min<std::uint64_t>(number, kInfinite - 1));
}

}  // namespace

void ProofNode::generate() {
  children.clear();
  const auto add = [&](Move move, bool waiting) {
    children.push_back({.key = {.hand = attacking ? hand_after(position, move, key.hand) : key.hand},
                        .move = move,
                        .waiting = waiting});
  };
  MoveList moves = attacking ? checking_moves(position) : legal_moves(position);
  MoveList blocks;
  for (const Move move : moves) {
    if (move.is_drop()) {
      attacking ? add(move, false) : blocks.push_back(move);
    } else if (!position.is_useless_non_promotion(move)) {
      add(move, false);
      const Move plain(move.from(), move.to());
      if (move.promotes() && position.is_useless_non_promotion(plain) && moves.contains(plain)) add(plain, true);
    }
  }
  const Square king = position.king_square(position.side_to_move());
  std::ranges::sort(blocks, {}, [king](Move move) { return std::abs(move.to() - king) * 8 + move.dropped(); });
  for (std::size_t i = 0; i < blocks.size(); ++i) add(blocks[i], i > 0 && blocks[i - 1].to() == blocks[i].to());
}

Standing ProofNode::mate_by(Move move) const {
  return Standing::mate(hand_before(position, move, denied_to_defender(position.after(move))), 1);
}

Standing ProofNode::won_by(const Child& child) const {
  const Standing& result = child.standing;
  if (attacking) return Standing::mate(hand_before(position, child.move, result.hand), result.plies + 1);
  Hand hand = result.hand;
  if (child.move.is_drop()) {
    // The defence needs its piece, so the attacker cannot hold them all.
    const Kind kind = child.move.dropped();
    const int most = key.hand.count(kind) + position.hand(position.side_to_move()).count(kind) - 1;
    hand.remove(kind, std::max(0, hand.count(kind) - most));
  }
  return Standing::no_mate(hand, one_more(result.plies), result.repeats);
}

Standing ProofNode::lost() {
  best = nullptr;
  if (attacking) {
    // A kind that the attacker lacks could give checks that have not been tried.
    Hand hand = hand_with([&](Kind kind) { return key.hand.has(kind) ? kPiecesInSet[kind] : 0; });
    std::int16_t plies = Standing::kForever;
    std::int16_t repeats = Standing::kForever;
    for (const Child& child : children) {
      const Hand allowed = hand_before(position, child.move, child.standing.hand);
      if (!allowed.dominates(hand))
        hand = hand_with([&](Kind kind) { return std::min(hand.count(kind), allowed.count(kind)); });
      plies = std::min(plies, child.standing.plies);
      repeats = std::min(repeats, child.standing.repeats);
    }
    return Standing::no_mate(hand, one_more(plies), repeats);
  }
  Hand hand = denied_to_defender(position);
  for (Child& child : children) {
    const Hand needed = child.standing.hand;
    if (!hand.dominates(needed))
      hand = hand_with([&](Kind kind) { return std::max(hand.count(kind), needed.count(kind)); });
    if (best == nullptr || child.standing.plies > best->standing.plies) best = &child;
  }
  return Standing::mate(hand, best == nullptr ? 0 : best->standing.plies + 1);
}

Standing ProofNode::combine() {
  // In a graph, sums count shared descendants many times over and grow exponentially. So only small numbers are
  // added, and of the large ones the greatest stands for all.
  constexpr std::uint32_t kLarge = 2048;
  const auto to_win = attacking ? &Standing::proof : &Standing::disproof;
  const auto to_lose = attacking ? &Standing::disproof : &Standing::proof;
  best = nullptr;
  runner_up_ = kInfinite;
  std::uint32_t least = kInfinite;
  std::uint32_t small = 0;
  std::uint32_t large = 0;
  for (Child& child : children) {
    if (child.waiting || child.standing.*to_lose == 0) continue;
    const std::uint32_t number = child.standing.*to_win;
    const bool better_win =
        number == 0 && least == 0 &&
        (attacking ? child.standing.plies < best->standing.plies : child.standing.repeats > best->standing.repeats);
    if (number < least || better_win) {
      runner_up_ = least;
      least = number;
      best = &child;
    } else {
      runner_up_ = std::min(runner_up_, number);
    }
    const std::uint32_t cost = child.standing.*to_lose;
    cost < kLarge ? small += cost : large = std::max(large, cost);
  }
  if (best == nullptr) return lost();
  if (least == 0) return won_by(*best);
  const std::uint32_t own = best->standing.*to_lose;
  others_ = own < kLarge ? capped(std::uint64_t{small} - own + large) : small;
  Standing standing;
  standing.*to_win = least;
  standing.*to_lose = capped(std::uint64_t{small} + large);
  return standing;
}

Thresholds ProofNode::child_thresholds(Thresholds own) const {
  // Letting the best child run somewhat past the runner-up saves most of the switching between them.
  // The likelier a disproof, which needs every check refuted, the less their order matters.
  const std::uint64_t next = runner_up_;
  const std::uint64_t doubt = attacking ? next * next / (std::uint64_t{others_} + best->standing.disproof) : 0;
  const std::uint64_t lead = next + next / 4 + std::min(doubt, 3 * next) + 1;
  const auto win = [&](std::uint32_t limit) {
    return static_cast<std::uint32_t>(std::min<std::uint64_t>(limit, lead));
  };
  const auto lose = [&](std::uint32_t limit) { return limit == kInfinite ? limit : limit - others_; };
  return attacking ? Thresholds{win(own.proof), lose(own.disproof)} : Thresholds{lose(own.proof), win(own.disproof)};
}

}  // namespace yagura::search
