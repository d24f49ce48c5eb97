#include <QPainter>
#include <algorithm>
#include <cmath>

#include "apps/gui/board/view.h"
#include "apps/gui/widgets/theme.h"
#include "apps/gui/widgets/words.h"

namespace yagura::apps {

using namespace shogi;

namespace {

QFont sized(QFont font, double pixels, bool bold = false) {
  font.setPixelSize(static_cast<int>(pixels));
  font.setBold(bold);
  return font;
}

void paint_count(QPainter& painter, const QRectF& cell, int count) {
  const double radius = 0.19 * cell.width();
  const QRectF badge(cell.right() - 1.7 * radius, cell.bottom() - 2 * radius, 2 * radius, 2 * radius);
  painter.setPen(QPen(QColor(255, 236, 190), 1));
  painter.setBrush(QColor(52, 32, 16));
  painter.drawEllipse(badge);
  painter.setFont(sized(painter.font(), 1.25 * radius, true));
  painter.drawText(badge, Qt::AlignCenter, QString::number(count));
}

void paint_arrow(QPainter& painter, QPointF from, QPointF to, double unit, std::size_t rank) {
  const QLineF line(from, to);
  const double tail = 0.25 * unit;
  const double tip = line.length() - 0.08 * unit;
  const double half = (rank == 0 ? 0.075 : 0.05) * unit;
  const double neck = tip - 4.4 * half;
  painter.save();
  painter.translate(from);
  painter.rotate(-line.angle());
  painter.setPen(QPen(QColor(255, 255, 255, rank == 0 ? 170 : 110), 1));
  painter.setBrush(rank == 0 ? QColor(22, 112, 204, 200) : QColor(22, 100, 180, 150));
  painter.drawPolygon(QPolygonF({{tail, -0.55 * half},
                                 {neck, -half},
                                 {neck, -2.6 * half},
                                 {tip, 0},
                                 {neck, 2.6 * half},
                                 {neck, half},
                                 {tail, 0.55 * half}}));
  painter.restore();
}

void paint_plate(QPainter& painter, const QRectF& rect, const Scene::Plate& plate, bool to_move) {
  const double height = rect.height();
  painter.setPen(QPen(to_move ? QColor(kGoldColour) : QColor(255, 255, 255, 26), to_move ? 1.6 : 1));
  painter.setBrush(QColor(14, 16, 15, 150));
  painter.drawRoundedRect(rect, 0.08 * height, 0.08 * height);
  QRectF row = rect.adjusted(0.07 * height, (plate.clock.isEmpty() ? 0.24 : 0.07) * height, -0.07 * height, 0);
  const auto write = [&](const QString& words, double size, const QColor& colour, bool bold) {
    row.setHeight(1.4 * size * height);
    painter.setFont(sized(painter.font(), size * height, bold));
    const double share = row.width() / std::max(painter.fontMetrics().horizontalAdvance(words), 1);
    if (share < 1) painter.setFont(sized(painter.font(), std::max(share, 0.75) * size * height, bold));
    painter.setPen(colour);
    const QString fitting = painter.fontMetrics().elidedText(words, Qt::ElideRight, static_cast<int>(row.width()));
    painter.drawText(row, Qt::AlignCenter | Qt::TextSingleLine | Qt::TextDontClip, fitting);
    row.moveTop(row.bottom());
  };
  write(plate.side, 0.15, QColor(to_move ? kGoldColour : kQuietColour), false);
  write(plate.name, 0.175, QColor(kTextColour), true);
  write(plate.clock, 0.28, QColor(plate.hurried ? kAlarmColour : to_move ? kTextColour : kQuietColour), true);
}

// Over the border of the board, where it hides no piece.
void paint_banner(QPainter& painter, const BoardLayout& layout, const QString& words) {
  const double unit = layout.unit();
  painter.setFont(brush_font(0.32 * unit));
  QRectF rect(0, 0, painter.fontMetrics().horizontalAdvance(words) + unit, 0.58 * unit);
  rect.moveCenter({layout.grid().center().x(), layout.grid().bottom() + 0.35 * unit});
  painter.setPen(QPen(QColor(kGoldColour), 1.2));
  painter.setBrush(QColor(24, 20, 16, 240));
  painter.drawRoundedRect(rect, rect.height() / 2, rect.height() / 2);
  painter.setPen(QColor(kTextColour));
  painter.drawText(rect, Qt::AlignCenter, words);
}

}  // namespace

void BoardView::paintEvent(QPaintEvent* /*event*/) {
  const BoardLayout layout = geometry_now();
  if (const PieceStyle style{layout.unit(), devicePixelRatio(), scene_.one_character}; style != style_) {
    style_ = style;
    pieces_ = {};
    furniture_ = {};
  }
  if (furniture_.isNull()) furniture_ = paint_furniture(layout, size(), devicePixelRatio(), scene_.editing);
  QPainter painter(this);
  painter.drawPixmap(0, 0, furniture_);
  painter.setRenderHint(QPainter::Antialiasing);
  for (const Color side : {kBlack, kWhite}) {
    if (scene_.editing && layout.is_far(side)) continue;  // The box is there.
    paint_plate(painter, layout.plate(side), scene_.plates[side], side == scene_.setup.side_to_move);
  }
  paint_highlights(painter, layout);
  paint_pieces(painter, layout);
  paint_candidates(painter, layout);
  if (!scene_.banner.isEmpty()) paint_banner(painter, layout, scene_.banner);
  if (dragged_to_) draw_piece(painter, piece_at(scene_.setup, *held_), *dragged_to_);
  if (undecided_) paint_promotion(painter);
}

void BoardView::paint_highlights(QPainter& painter, const BoardLayout& layout) const {
  const auto inside = [&](Square square) { return layout.cell(Place::on_board(square)).adjusted(1, 1, 0, 0); };
  if (const Move move = scene_.last_move) {
    painter.fillRect(inside(move.to()), QColor(214, 84, 24, 135));
    if (!move.is_drop()) painter.fillRect(inside(move.from()), QColor(214, 84, 24, 56));
  }
  if (scene_.checked_king != kNoSquare) painter.fillRect(inside(scene_.checked_king), QColor(210, 10, 30, 175));
  if (!held_) return;
  painter.fillRect(layout.cell(*held_).adjusted(1, 1, 0, 0), QColor(36, 130, 96, 150));
  painter.setPen(Qt::NoPen);
  painter.setBrush(QColor(24, 104, 76, 165));
  std::array<bool, kSquares> targets{};
  for (const Move move : moves_from(*held_)) targets[move.to()] = true;
  for (Square square = 0; square < kSquares; ++square) {
    if (!targets[square]) continue;
    scene_.setup.board[square] == kNoPiece
        ? painter.drawEllipse(inside(square).center(), 0.13 * layout.unit(), 0.13 * layout.unit())
        : painter.fillRect(inside(square), QColor(36, 130, 96, 120));
  }
}

void BoardView::paint_pieces(QPainter& painter, const BoardLayout& layout) {
  const bool sliding = slide_.state() == QAbstractAnimation::Running && scene_.last_move;
  const Place arrival = Place::on_board(scene_.last_move.to());
  for (const Place place : BoardLayout::places()) {
    const int count = count_at(scene_.setup, place) - (dragged_to_ && place == held_);
    const bool in_box = place.area == Place::Area::kBox;
    if (count <= 0 || (in_box && !scene_.editing) || (sliding && place == arrival)) continue;
    draw_piece(painter, piece_at(scene_.setup, place), layout.cell(place).center(), in_box);
    if (count > 1) paint_count(painter, layout.cell(place), count);
  }
  if (!sliding) return;
  const QLineF path(layout.cell(origin_of(scene_.last_move, ~scene_.setup.side_to_move)).center(),
                    layout.cell(arrival).center());
  draw_piece(painter, piece_at(scene_.setup, arrival), path.pointAt(slide_.currentValue().toDouble()));
}

// A drop is the ghost of its piece: an arrow from the stand would cross the whole board.
void BoardView::paint_candidates(QPainter& painter, const BoardLayout& layout) {
  for (std::size_t rank = scene_.arrows.size(); rank-- > 0;) {
    const Move move = scene_.arrows[rank];
    const QRectF to = layout.cell(Place::on_board(move.to()));
    if (move.is_drop()) {
      painter.fillRect(to.adjusted(1, 1, 0, 0), QColor(22, 112, 204, rank == 0 ? 170 : 90));
      painter.setOpacity(0.6);
      draw_piece(painter, make_piece(scene_.setup.side_to_move, move.dropped()), to.center());
      painter.setOpacity(1);
    } else {
      const QPointF from = layout.cell(Place::on_board(move.from())).center();
      paint_arrow(painter, from, to.center(), layout.unit(), rank);
    }
  }
}

void BoardView::paint_promotion(QPainter& painter) {
  const double unit = style_.unit;
  const Piece piece = scene_.setup.board[undecided_.from()];
  painter.fillRect(geometry_now().board(), QColor(20, 12, 4, 90));
  const QRectF both = promotion_choice(true)->united(*promotion_choice(false));
  painter.setPen(QPen(QColor(kGoldColour), 1.5));
  painter.setBrush(QColor(36, 30, 24));
  painter.drawRoundedRect(both.adjusted(-0.12 * unit, -0.1 * unit, 0.12 * unit, 0.4 * unit), 0.12 * unit, 0.12 * unit);
  painter.setFont(sized(painter.font(), 0.23 * unit, true));
  painter.setPen(QColor(kTextColour));
  for (const bool promotes : {true, false}) {
    const QRectF cell = *promotion_choice(promotes);
    draw_piece(painter, promotes ? make_piece(color_of(piece), promoted(kind_of(piece))) : piece, cell.center());
    painter.drawText(QRectF(cell.left(), cell.bottom(), unit, 0.34 * unit), Qt::AlignCenter | Qt::TextDontClip,
                     promotes ? say("Promote", "成る") : say("Stay", "不成"));
  }
}

void BoardView::draw_piece(QPainter& painter, Piece piece, QPointF centre, bool upright) {
  const bool upside_down = !upright && geometry_now().is_far(color_of(piece));
  QPixmap& pixmap = pieces_[piece][upside_down];
  if (pixmap.isNull()) pixmap = paint_piece(piece, upside_down, style_);
  const double ratio = style_.pixel_ratio;
  const QPointF corner = centre * ratio - QPointF(pixmap.width(), pixmap.height()) / 2;
  painter.drawPixmap(QPointF(std::round(corner.x()), std::round(corner.y())) / ratio, pixmap);
}

}  // namespace yagura::apps
