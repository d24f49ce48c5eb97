#pragma once

// The wood and the pieces, drawn from nothing at whatever resolution the screen has.

#include <QFont>
#include <QPixmap>

#include "apps/gui/board/layout.h"

namespace yagura::apps {

// A Japanese serif face, as pieces and boards are lettered.
QFont brush_font(double pixels);

// The table, the board with its lines, stars and coordinates, the stands and, if asked for, the box.
QPixmap paint_furniture(const BoardLayout& layout, QSize size, double pixel_ratio, bool with_box);

struct PieceStyle {
  double unit = 0;  // The width of a square.
  double pixel_ratio = 1;
  bool one_character = false;

  bool operator==(const PieceStyle&) const = default;
};

// With its shadow, to be centred on a square.
QPixmap paint_piece(shogi::Piece piece, bool upside_down, const PieceStyle& style);

}  // namespace yagura::apps
