#include "trainer/random_records.h"

#include "shogi/movegen.h"
#include "trainer/shuffle.h"

namespace yagura::trainer {

std::vector<shogi::Hcpe> random_records(std::size_t count, std::uint64_t seed) {
  constexpr int kLongestGame = 160;
  std::vector<shogi::Hcpe> records;
  for (shogi::Position position; records.size() < count;) {
    const shogi::MoveList moves = shogi::legal_moves(position);
    if (moves.empty() || position.move_number() > kLongestGame) {
      position = {};
      continue;
    }
    const std::uint64_t bits = scramble(seed, records.size());
    const shogi::Move move = moves[bits % moves.size()];
    records.push_back({to_hcp(position), shogi::kNoEval, move, static_cast<std::uint8_t>((bits >> 32) % 3), 0});
    position.play(move);
  }
  return records;
}

}  // namespace yagura::trainer
