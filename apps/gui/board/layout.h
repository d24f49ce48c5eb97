#pragma once

#include <QRectF>
#include <optional>
#include <vector>

#include "apps/gui/state/editor.h"

namespace yagura::apps {

// Where things lie in a widget of some size. The near player's stand is at the lower right, as at a real board.
class BoardLayout {
 public:
  static constexpr double kCellHeight = 1.09;  // A square is a little taller than it is wide.

  BoardLayout(QSizeF size, bool flipped);

  // The width of a square, in whole pixels.
  double unit() const { return unit_; }
  bool is_far(shogi::Color side) const { return (side == shogi::kWhite) != flipped_; }

  QRectF board() const;
  QRectF grid() const { return {origin_, QSizeF(9 * unit_, 9 * height_)}; }
  // A stand or the box.
  QRectF tray(Place::Area area) const;
  // For the player's name and clock.
  QRectF plate(shogi::Color side) const;
  QRectF cell(Place place) const;
  // The square, stand or box at a point. The kind is kNoKind between a tray's places.
  std::optional<Place> place_at(QPointF point) const;

  // Every square, and every place on the stands and in the box.
  static const std::vector<Place>& places();

 private:
  QRectF turned(QRectF rect, bool turn) const;

  bool flipped_;
  double unit_;
  double height_;
  QPointF origin_;
};

}  // namespace yagura::apps
