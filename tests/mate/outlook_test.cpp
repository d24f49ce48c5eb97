#include "search/mate/outlook.h"

#include <gtest/gtest.h>

#include "search/mate/short_mate.h"
#include "tests/mate/mate_support.h"

namespace yagura::search {
namespace {

using namespace shogi;

TEST(Outlook, IsTheSameInAMirror) {
  int defences = 0;
  for (const Position& position : tests::mate_candidates(30)) {
    shogi::Setup setup = position.setup();
    for (Square square = 0; square < kSquares; ++square)
      setup.board[mirrored_square(square)] = position.piece_on(square);
    const Position mirror(setup);
    const bool attacking = !position.in_check();
    const MoveList moves = attacking ? checking_moves(position) : legal_moves(position);
    const Outlook outlook(position, attacking, moves.size());
    const Outlook other(mirror, attacking, moves.size());
    for (const Move move : moves) {
      const Standing guess = outlook.after(move);
      ASSERT_FALSE(guess.settled());
      ASSERT_EQ(guess.proof, other.after(mirrored(move)).proof) << to_sfen(position);
      ASSERT_EQ(guess.disproof, other.after(mirrored(move)).disproof) << to_sfen(position);
      defences += attacking ? 0 : 1;
    }
  }
  EXPECT_GT(defences, 100);
}

TEST(Outlook, RanksAMatingCheckAheadOfMostOthers) {
  int ahead = 0;
  int behind = 0;
  for (const Position& position : tests::mate_candidates(100)) {
    const ShortMate mate = find_short_mate(position);
    if (mate.plies < 3) continue;
    const MoveList checks = checking_moves(position);
    const Outlook outlook(position, true, checks.size());
    for (const Move check : checks) {
      ahead += outlook.after(mate.move).proof < outlook.after(check).proof ? 1 : 0;
      behind += outlook.after(mate.move).proof > outlook.after(check).proof ? 1 : 0;
    }
  }
  EXPECT_GT(ahead, 3 * behind);
}

}  // namespace
}  // namespace yagura::search
