#pragma once

#include <algorithm>
#include <sstream>
#include <string>
#include <vector>

#include "shogi/movegen.h"
#include "shogi/sfen.h"
#include "tests/shogi/random_play.h"
#include "tests/support/support.h"

namespace yagura::tests {

// The definition of a mate, with nothing clever in it.
inline bool mates_within(const shogi::Position& position, int plies);

inline bool check_mates_within(const shogi::Position& position, shogi::Move move, int plies) {
  const shogi::Position checked = position.after(move);
  return checked.in_check() && std::ranges::all_of(legal_moves(checked), [&](shogi::Move defence) {
           return mates_within(checked.after(defence), plies - 2);
         });
}

inline bool mates_within(const shogi::Position& position, int plies) {
  return plies >= 1 && std::ranges::any_of(checking_moves(position),
                                           [&](shogi::Move move) { return check_mates_within(position, move, plies); });
}

// 0 if there is none within `most`.
inline int shortest_mate(const shogi::Position& position, int most) {
  for (int plies = 1; plies <= most; plies += 2) {
    if (mates_within(position, plies)) return plies;
  }
  return 0;
}

// Positions of random games. In some the defender has only pieces that cannot be dropped everywhere, or none, and in
// some the attacker has no king.
inline std::vector<shogi::Position> mate_candidates(unsigned games) {
  std::vector<shogi::Position> positions = random_positions(games);
  for (std::size_t i = 0; i < positions.size(); i += 2) {
    shogi::Setup setup = positions[i].setup();
    auto& hand = setup.hands[~setup.side_to_move];
    std::fill(hand.begin() + (i % 4 == 0 ? shogi::kSilver : shogi::kPawn), hand.end(), 0);
    const shogi::Square king = positions[i].king_square(setup.side_to_move);
    if (i % 3 == 0 && !positions[i].king_blockers(~setup.side_to_move).test(king)) setup.board[king] = shogi::kNoPiece;
    positions[i] = shogi::Position(setup);
  }
  return positions;
}

struct MateRow {
  shogi::Position position;
  std::string verdict;
  int shortest;  // 0 if not known.
  std::string origin;
};

inline std::vector<MateRow> mate_rows() {
  std::istringstream file(base::read_file(shared_path("vectors/mates.tsv")));
  std::vector<MateRow> rows;
  std::string line;
  std::getline(file, line);
  while (std::getline(file, line)) {
    std::istringstream stream(line);
    std::vector<std::string> fields;
    for (std::string field; std::getline(stream, field, '\t');) fields.push_back(field);
    rows.push_back({shogi::parse_sfen(fields[0]), fields[1], fields[2] == "-" ? 0 : std::stoi(fields[2]), fields[7]});
  }
  return rows;
}

}  // namespace yagura::tests
