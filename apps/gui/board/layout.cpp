#include "apps/gui/board/layout.h"

#include <algorithm>
#include <cmath>

namespace yagura::apps {

using namespace shogi;

namespace {

// In squares.
constexpr double kRim = 0.44;
constexpr double kGap = 0.28;
constexpr double kTrayWidth = 2.36;
constexpr double kTrayRim = 0.1;
constexpr double kPlateHeight = 1.5;
constexpr Kind kTrayOrder[] = {kRook, kBishop, kGold, kSilver, kKnight, kLance, kPawn, kKing};

}  // namespace

BoardLayout::BoardLayout(QSizeF size, bool flipped) : flipped_(flipped) {
  const double across = 9 + 2 * (kRim + 2 * kGap + kTrayWidth);
  const double down = 9 * kCellHeight + 2 * (kRim + kGap);
  unit_ = std::max(std::floor(std::min(size.width() / across, size.height() / down)), 8.0);
  height_ = std::round(unit_ * kCellHeight);
  origin_ = {std::floor((size.width() - 9 * unit_) / 2), std::floor((size.height() - 9 * height_) / 2 - 0.05 * unit_)};
}

QRectF BoardLayout::board() const {
  const double rim = std::round(kRim * unit_);
  return grid().adjusted(-rim, -rim, rim, rim);
}

QRectF BoardLayout::turned(QRectF rect, bool turn) const {
  if (turn) rect.moveCenter(2 * grid().center() - rect.center());
  return rect;
}

QRectF BoardLayout::tray(Place::Area area) const {
  QRectF near(0, 0, std::round(kTrayWidth * unit_), std::round(4 * height_ + 2 * kTrayRim * unit_));
  near.moveBottomLeft(board().bottomRight() + QPointF(std::round(kGap * unit_), 0));
  if (area != Place::Area::kBox) return turned(near, is_far(static_cast<Color>(area)));
  near.moveLeft(turned(near, true).left());
  return near;
}

QRectF BoardLayout::plate(Color side) const {
  const QRectF stand = tray(static_cast<Place::Area>(flipped_));
  const double height = kPlateHeight * unit_;
  return turned({stand.left(), stand.top() - height - kGap * unit_, stand.width(), height}, is_far(side));
}

QRectF BoardLayout::cell(Place place) const {
  if (place.is_square()) {
    const QPointF corner((8 - file_of(place.square)) * unit_, rank_of(place.square) * height_);
    return turned({origin_ + corner, QSizeF(unit_, height_)}, flipped_);
  }
  auto index = static_cast<int>(std::ranges::find(kTrayOrder, place.kind) - std::begin(kTrayOrder));
  if (place.area != Place::Area::kBox && is_far(static_cast<Color>(place.area))) index = 7 - index;
  const int column = index % 2;
  const int row = index / 2;
  const QRectF area = tray(place.area);
  const double rim = std::round(kTrayRim * unit_);
  return {column == 0 ? area.left() + rim : area.right() - rim - unit_, area.top() + rim + row * height_, unit_,
          height_};
}

const std::vector<Place>& BoardLayout::places() {
  static const std::vector<Place> kPlaces = [] {
    std::vector<Place> places;
    places.reserve(kSquares + 3 * std::size(kTrayOrder));
    for (Square square = 0; square < kSquares; ++square) places.push_back(Place::on_board(square));
    for (const Kind kind : kTrayOrder) {
      places.insert(places.end(), {Place::on_stand(kBlack, kind), Place::on_stand(kWhite, kind), Place::in_box(kind)});
    }
    return places;
  }();
  return kPlaces;
}

std::optional<Place> BoardLayout::place_at(QPointF point) const {
  for (const Place place : places()) {
    if (cell(place).contains(point)) return place;
  }
  for (const Place::Area area : {Place::Area::kBlackStand, Place::Area::kWhiteStand, Place::Area::kBox}) {
    if (tray(area).contains(point)) return Place{area};
  }
  return std::nullopt;
}

}  // namespace yagura::apps
