#include "search/mate/short_mate.h"

#include "search/mate/king_siege.h"
#include "shogi/movegen.h"

namespace yagura::search {

using namespace shogi;

namespace {

template <int kPlies>
Move mate_within(const Position& position) {
  if (const Move move = mate_in_one(position)) return move;
  if constexpr (kPlies > 1) {
    for (const Move check : checking_moves(position)) {
      const Position checked = position.after(check);
      const auto loses = [&](Move reply) { return static_cast<bool>(mate_within<kPlies - 2>(checked.after(reply))); };
      if (std::ranges::all_of(legal_moves(checked), loses)) return check;
    }
  }
  return kNoMove;
}

}  // namespace

ShortMate find_short_mate(const Position& position, int most_plies) {
  if (most_plies < 1) return {};
  if (const Move move = mate_in_one(position)) return {move, 1};
  if (most_plies < 3) return {};
  if (const Move move = mate_within<3>(position)) return {move, 3};
  if (most_plies < 5) return {};
  if (const Move move = mate_within<5>(position)) return {move, 5};
  return {};
}

}  // namespace yagura::search
