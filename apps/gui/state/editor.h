#pragma once

// Setting up a position by hand. Pieces only change places, so there are never too many.

#include <cstdint>

#include "shogi/position.h"

namespace yagura::apps {

// Where a piece can lie: on a square, on a stand, or in the box of pieces that are out of play.
struct Place {
  enum class Area : std::uint8_t { kBlackStand, kWhiteStand, kBox, kBoard };

  Area area = Area::kBoard;
  shogi::Square square = 0;           // On the board.
  shogi::Kind kind = shogi::kNoKind;  // Elsewhere.

  static Place on_board(shogi::Square square) { return {Area::kBoard, square}; }
  static Place on_stand(shogi::Color side, shogi::Kind kind) { return {static_cast<Area>(side), 0, kind}; }
  static Place in_box(shogi::Kind kind) { return {Area::kBox, 0, kind}; }

  bool is_square() const { return area == Area::kBoard; }
  bool operator==(const Place&) const = default;
};

int count_at(const shogi::Setup& setup, Place place);
// kNoPiece if there is none. Those in the box are Black's.
shogi::Piece piece_at(const shogi::Setup& setup, Place place);

// A piece that stood on the destination goes to the box.
void shift_piece(shogi::Setup& setup, Place from, Place to);
// Black's, Black's promoted, White's, White's promoted, and round again.
void turn_piece(shogi::Setup& setup, shogi::Square square);
// White's king alone, and every other piece but Black's king in White's hand, as a mate problem has them.
shogi::Setup blank_problem();

}  // namespace yagura::apps
