#include "shogi/handicap.h"

namespace yagura::shogi {
namespace {

constexpr Handicap kHandicaps[] = {
    {"even", "平手", ""},
    {"lance", "香落ち", "1a"},
    {"right-lance", "右香落ち", "9a"},
    {"bishop", "角落ち", "2b"},
    {"rook", "飛車落ち", "8b"},
    {"rook-lance", "飛香落ち", "8b1a"},
    {"two-piece", "二枚落ち", "8b2b"},
    {"three-piece", "三枚落ち", "8b2b1a"},
    {"four-piece", "四枚落ち", "8b2b1a9a"},
    {"five-piece", "五枚落ち", "8b2b1a9a8a"},
    {"left-five-piece", "左五枚落ち", "8b2b1a9a2a"},
    {"six-piece", "六枚落ち", "8b2b1a9a2a8a"},
    {"left-seven-piece", "左七枚落ち", "8b2b1a9a2a8a3a"},
    {"right-seven-piece", "右七枚落ち", "8b2b1a9a2a8a7a"},
    {"eight-piece", "八枚落ち", "8b2b1a9a2a8a3a7a"},
    {"ten-piece", "十枚落ち", "8b2b1a9a2a8a3a7a4a6a"},
};

}  // namespace

Position Handicap::position() const {
  Setup setup = Position().setup();
  for (std::size_t i = 0; i < removed.size(); i += 2) {
    setup.board[make_square(removed[i] - '1', removed[i + 1] - 'a')] = kNoPiece;
  }
  setup.side_to_move = removed.empty() ? kBlack : kWhite;
  return Position(setup);
}

std::span<const Handicap> handicaps() { return kHandicaps; }

const Handicap* find_handicap(std::string_view name) {
  for (const Handicap& handicap : kHandicaps) {
    if (handicap.name == name || handicap.japanese == name) return &handicap;
  }
  return nullptr;
}

const Handicap* find_handicap(const Position& position) {
  for (const Handicap& handicap : kHandicaps) {
    if (handicap.position() == position) return &handicap;
  }
  return nullptr;
}

}  // namespace yagura::shogi
