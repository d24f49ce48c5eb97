#include "shogi/attacks.h"

#include <initializer_list>

namespace yagura::shogi {
namespace {

struct Step {
  int files;
  int ranks;
};

// Ordered so that directions d and 7 - d are opposite. Black moves toward lower ranks.
constexpr Step kDirections[8] = {{-1, -1}, {-1, 0}, {-1, 1}, {0, -1}, {0, 1}, {1, -1}, {1, 0}, {1, 1}};
constexpr int kUp = 3;
constexpr int kDown = 4;
constexpr int kLineDirections[3] = {1, 0, 2};

constexpr Square stepped(Square from, Step step) {
  const int file = file_of(from) + step.files;
  const int rank = rank_of(from) + step.ranks;
  return file >= 0 && file < 9 && rank >= 0 && rank < 9 ? make_square(file, rank) : kNoSquare;
}

constexpr Bitboard step_bb(Square from, Step step) {
  const Square to = stepped(from, step);
  return to == kNoSquare ? Bitboard() : Bitboard::of(to);
}

constexpr void fill_steps(AttackTables& tables, Color side, Square from) {
  const int forward = side == kBlack ? -1 : 1;
  const auto both_sides = [from](int ranks) { return step_bb(from, {-1, ranks}) | step_bb(from, {1, ranks}); };
  const auto set = [&](Kind kind, Bitboard squares) { tables.steps[make_piece(side, kind)][from] = squares; };
  const Bitboard pawn = step_bb(from, {0, forward});
  const Bitboard diagonal = both_sides(-1) | both_sides(1);
  const Bitboard straight = both_sides(0) | pawn | step_bb(from, {0, -forward});
  set(kPawn, pawn);
  set(kKnight, both_sides(2 * forward));
  set(kSilver, diagonal | pawn);
  for (const Kind kind : {kGold, kProPawn, kProLance, kProKnight, kProSilver})
    set(kind, straight | both_sides(forward));
  for (const Kind kind : {kKing, kHorse, kDragon}) set(kind, straight | diagonal);
}

constexpr void fill_rays(AttackTables& tables, Square from) {
  auto& rays = tables.rays[from];
  for (std::uint8_t direction = 0; direction < 8; ++direction) {
    const Step step = kDirections[direction];
    for (Square to = stepped(from, step); to != kNoSquare; to = stepped(to, step)) {
      rays[direction] |= Bitboard::of(to);
      tables.direction[from][to] = direction;
    }
  }
  for (int i = 0; i < 3; ++i) {
    AttackTables::Line& line = tables.lines[from][i];
    line.squares = rays[kLineDirections[i]] | rays[7 - kLineDirections[i]];
    for (const Square square : line.squares.without(file_bb(0) | file_bb(8))) {
      const int bit = square - 9;
      line.blockers |= 1ULL << bit;
      line.gather |= 1ULL << (56 + file_of(square) - bit);
    }
  }
  tables.ahead[kBlack][from] = rays[kUp];
  tables.ahead[kWhite][from] = rays[kDown];
  tables.file[from] = rays[kUp] | rays[kDown];
  tables.straights[from] = tables.file[from] | tables.lines[from][0].squares;
  tables.diagonals[from] = tables.lines[from][1].squares | tables.lines[from][2].squares;
}

constexpr void fill_surroundings(AttackTables& tables, Square king) {
  for (int files = -2; files <= 2; ++files) {
    if (stepped(king, {files, 0}) == kNoSquare) continue;
    if (files * files <= 1) tables.files_around[king] |= file_bb(file_of(king) + files);
    for (int ahead = -2; ahead <= 3; ++ahead) {
      if (ahead <= 2) tables.nearby[king] |= step_bb(king, {files, ahead});
      tables.besiegers[kBlack][king] |= step_bb(king, {files, -ahead});
      tables.besiegers[kWhite][king] |= step_bb(king, {files, ahead});
    }
  }
}

constexpr void fill_reach(AttackTables& tables, int place, int blockers) {
  for (const int step : {-1, 1}) {
    for (int next = place + step; next >= 0 && next < 9; next += step) {
      tables.files_reached[place][blockers] |= file_bb(next);
      tables.ranks_reached[place][blockers] |= ranks_bb(1ULL << next);
      if ((blockers << 1 >> next & 1) != 0) break;
    }
  }
}

constexpr AttackTables make_tables() {
  AttackTables tables{};
  for (auto& row : tables.direction) {
    for (std::uint8_t& direction : row) direction = 8;
  }
  for (Square square = 0; square < kSquares; ++square) {
    tables.square[square] = Bitboard::of(square);
    tables.file_index[square] = static_cast<std::uint8_t>(file_of(square));
    tables.rank_index[square] = static_cast<std::uint8_t>(rank_of(square));
    fill_steps(tables, kBlack, square);
    fill_steps(tables, kWhite, square);
    fill_rays(tables, square);
    fill_surroundings(tables, square);
  }
  for (Square king = 0; king < kSquares; ++king) {
    for (const Square next : tables.steps[make_piece(kBlack, kKing)][king]) {
      tables.diagonals_around[king] |= tables.diagonals[next];
      tables.straights_around[king] |= tables.straights[next];
    }
  }
  for (int place = 0; place < 9; ++place) {
    for (int blockers = 0; blockers < 128; ++blockers) fill_reach(tables, place, blockers);
  }
  return tables;
}

}  // namespace

const AttackTables kAttackTables = make_tables();

}  // namespace yagura::shogi
