#include "search/repetition.h"

namespace yagura::search {

Verdict judge_repetition(std::span<const Imprint> past, std::span<const Imprint> line) {
  const std::size_t root = past.size();
  const auto at = [&](std::size_t i) -> const Imprint& { return i < root ? past[i] : line[i - root]; };
  const Imprint& last = line.back();
  bool player_always_checked = true;  // The side that made the move.
  bool other_always_checked = true;
  int occurrences = 1;
  Verdict verdict;
  for (std::size_t i = root + line.size() - 1; i >= 2; i -= 2) {
    player_always_checked = player_always_checked && at(i).in_check;
    other_always_checked = other_always_checked && at(i - 1).in_check;
    const Imprint& earlier = at(i - 2);
    if (earlier.board_key != last.board_key) continue;
    if (earlier.hand != last.hand) {
      if (occurrences > 1 || verdict || i - 2 < root) continue;
      if (last.hand.dominates(earlier.hand)) verdict = Verdict::kWaste;
      if (earlier.hand.dominates(last.hand)) verdict = Verdict::kGain;
    } else if (++occurrences == 4) {
      if (player_always_checked) return {Verdict::kLoss, 1};
      return other_always_checked ? Verdict(Verdict::kWin, 1) : Verdict::kDraw;
    } else if (occurrences == 2 && !verdict) {
      // Escaping into a repeated position wins nothing yet: the checking side still has its other moves.
      verdict = player_always_checked ? Verdict::kWaste : other_always_checked ? Verdict::kNone : Verdict::kDraw;
    }
  }
  return verdict;
}

}  // namespace yagura::search
