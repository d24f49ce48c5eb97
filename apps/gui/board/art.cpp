#include "apps/gui/board/art.h"

#include <QPainter>
#include <QPainterPath>
#include <algorithm>
#include <cmath>
#include <numbers>
#include <vector>

#include "apps/gui/widgets/words.h"
#include "base/scramble.h"
#include "shogi/japanese.h"

namespace yagura::apps {

using namespace shogi;

namespace {

// Smooth and random, from 0 to 1, with about one bump in each unit of x.
double noise(double x, std::uint64_t seed) {
  const double whole = std::floor(x);
  const auto at = [&](double knot) {
    return static_cast<double>(base::scramble(seed, static_cast<std::uint64_t>(knot + 4096)) & 0xFFFF) / 0xFFFF;
  };
  const double part = x - whole;
  return std::lerp(at(whole), at(whole + 1), part * part * (3 - 2 * part));
}

struct Timber {
  QColor light;
  QColor dark;
  double rings;  // In the width of a square.
};

// Quarter-sawn: growth rings run straight down, each darkening slowly and ending sharply, and waver a little.
QImage saw(const Timber& timber, QSize pixels, double unit, std::uint64_t seed) {
  constexpr int kFine = 4;  // Samples a pixel, so that the wavering has no steps.
  const int slack = static_cast<int>(0.3 * unit * kFine) + 1;
  std::vector<QRgb> section(pixels.width() * kFine + slack);
  for (std::size_t i = 0; i < section.size(); ++i) {
    const double x = static_cast<double>(i) / (kFine * unit);
    const double ring = timber.rings * x + 2.6 * noise(1.3 * x, seed) + 0.7 * noise(4 * x, seed + 1);
    const double late_wood = std::pow(0.5 + 0.5 * std::sin(2 * std::numbers::pi * ring), 3);
    const double shade = 0.42 * late_wood * (0.25 + noise(ring, seed + 2)) + 0.3 * noise(0.55 * x, seed + 3) +
                         0.16 * noise(22 * x, seed + 4);
    const auto mix = [shade](int light, int dark) { return static_cast<int>(light + shade * (dark - light)); };
    section[i] = qRgb(mix(timber.light.red(), timber.dark.red()), mix(timber.light.green(), timber.dark.green()),
                      mix(timber.light.blue(), timber.dark.blue()));
  }
  QImage image(pixels, QImage::Format_RGB32);
  for (int y = 0; y < pixels.height(); ++y) {
    const double left = noise(0.17 * y / unit, seed + 5) * (slack - 1);
    const double right = noise(0.13 * y / unit, seed + 6) * (slack - 1);
    const double step = kFine + (right - left) / pixels.width();
    auto* row = reinterpret_cast<QRgb*>(image.scanLine(y));
    for (int x = 0; x < pixels.width(); ++x) row[x] = section[static_cast<std::size_t>(left + x * step)];
  }
  return image;
}

QPixmap clear_pixmap(QSizeF size, double pixel_ratio) {
  QPixmap pixmap((size * pixel_ratio).toSize());
  pixmap.setDevicePixelRatio(pixel_ratio);
  pixmap.fill(Qt::transparent);
  return pixmap;
}

// A block of wood on the table, lit from the upper left, with its near side showing.
void paint_slab(QPainter& painter, const QRectF& top, const Timber& timber, double unit, std::uint64_t seed) {
  const double ratio = painter.device()->devicePixelRatio();
  const QRectF whole = top.adjusted(0, 0, 0, std::round(0.11 * unit));
  painter.setPen(Qt::NoPen);
  painter.setBrush(QColor(0, 0, 0, 20));
  for (int i = 1; i <= 6; ++i) {
    const double spread = 0.025 * i * unit;
    painter.drawRoundedRect(whole.adjusted(-spread / 2, 0, spread, spread), 2 * spread, 2 * spread);
  }
  painter.drawImage(whole, saw(timber, (whole.size() * ratio).toSize(), unit * ratio, seed));
  painter.fillRect(QRectF(top.bottomLeft(), whole.bottomRight()), QColor(60, 28, 0, 130));
  QLinearGradient light(top.topLeft(), top.bottomRight());
  light.setStops({{0, QColor(255, 248, 225, 44)}, {0.5, QColor(255, 240, 200, 0)}, {1, QColor(90, 45, 0, 30)}});
  painter.fillRect(top, light);
  painter.setPen(QPen(QColor(255, 245, 215, 90), 1));
  painter.setBrush(Qt::NoBrush);
  painter.drawRect(top.adjusted(0.5, 0.5, -0.5, -0.5));
}

void paint_lines(QPainter& painter, const BoardLayout& layout) {
  const QColor lacquer(44, 26, 10);
  const QRectF grid = layout.grid();
  const double unit = layout.unit();
  const double ratio = painter.device()->devicePixelRatio();
  const double width = std::max(std::round(unit * ratio / 60), 1.0) / ratio;  // Whole pixels keep lines sharp.
  const auto snap = [ratio](double at) { return std::round(at * ratio) / ratio; };
  const auto crossing = [&](int column, int row) {
    return QPointF(snap(grid.left() + column * unit), snap(grid.top() + row * grid.height() / 9));
  };
  for (int i = 0; i <= 9; ++i) {
    const QPointF before = QPointF(width, width) * (i == 0);
    const QPointF after = QPointF(width, width) * (1 + (i == 9));
    painter.fillRect(QRectF(crossing(i, 0) - before, crossing(i, 9) + after), lacquer);
    painter.fillRect(QRectF(crossing(0, i) - before, crossing(9, i) + after), lacquer);
  }
  painter.setPen(Qt::NoPen);
  painter.setBrush(lacquer);
  for (const int column : {3, 6}) {
    for (const int row : {3, 6}) {
      painter.drawEllipse(crossing(column, row) + QPointF(width, width) / 2, 0.055 * unit, 0.055 * unit);
    }
  }
}

// Files along White's edge and ranks along the 1-file, so they turn with the board.
void paint_coordinates(QPainter& painter, const BoardLayout& layout) {
  const double rim = layout.grid().left() - layout.board().left();
  const double outward = layout.is_far(kWhite) ? 0.5 : -0.5;
  painter.setFont(brush_font(0.25 * layout.unit()));
  painter.setPen(QColor(74, 46, 16));
  for (int i = 0; i < 9; ++i) {
    const QRectF file = layout.cell(Place::on_board(make_square(i, 0)));
    const QRectF rank = layout.cell(Place::on_board(make_square(0, i)));
    painter.drawText(file.translated(0, -outward * (file.height() + rim)), Qt::AlignCenter, QString::number(i + 1));
    painter.drawText(rank.translated(outward * (rank.width() + rim), 0), Qt::AlignCenter, text(kanji_number(i + 1)));
  }
}

// About the origin, pointing up.
QPainterPath pentagon(double width, double height) {
  const double shoulder = -0.5 * height + 0.135 * height;
  QPainterPath path;
  path.addPolygon(QPolygonF({{0, -height / 2},
                             {0.365 * width, shoulder},
                             {width / 2, height / 2},
                             {-width / 2, height / 2},
                             {-0.365 * width, shoulder}}));
  path.closeSubpath();
  return path;
}

QString lettering(Piece piece, bool one_character) {
  static constexpr const char* kFaces[] = {"",     "歩兵", "香車", "桂馬", "銀将", "角行", "飛車", "金将",
                                           "玉将", "と",   "成香", "成桂", "成銀", "龍馬", "龍王"};
  if (piece == make_piece(kWhite, kKing)) return text(one_character ? "王" : "王将");
  return text(one_character ? japanese_letter(kind_of(piece)) : kFaces[kind_of(piece)]);
}

// Outlines rather than text: they can be fitted to the piece, and stay smooth upside down.
QPainterPath inscription(const QString& letters, double width, double height) {
  const bool single = letters.size() == 1;
  const QRectF boxes[] = {single ? QRectF(-0.335 * width, -0.25 * height, 0.67 * width, 0.61 * height)
                                 : QRectF(-0.27 * width, -0.345 * height, 0.54 * width, 0.375 * height),
                          QRectF(-0.295 * width, 0.055 * height, 0.59 * width, 0.385 * height)};
  QPainterPath path;
  path.setFillRule(Qt::WindingFill);
  for (int i = 0; i < letters.size(); ++i) {
    QPainterPath glyph;
    glyph.addText(0, 0, brush_font(200), letters.mid(i, 1));
    const QRectF ink = glyph.boundingRect();
    if (ink.isEmpty()) continue;
    const double down = boxes[i].height() / ink.height();
    const double across = std::min(boxes[i].width() / ink.width(), (single ? 1.05 : 1.35) * down);
    path.addPath(QTransform::fromTranslate(boxes[i].center().x(), boxes[i].center().y())
                     .scale(across, down)
                     .translate(-ink.center().x(), -ink.center().y())
                     .map(glyph));
  }
  return path;
}

}  // namespace

QFont brush_font(double pixels) {
  QFont font(QStringList{"Noto Serif CJK JP", "Noto Serif JP", "Yu Mincho", "Hiragino Mincho ProN", "IPAexMincho"});
  font.setStyleHint(QFont::Serif);
  font.setBold(true);
  font.setPixelSize(std::max(static_cast<int>(pixels), 1));
  return font;
}

QPixmap paint_furniture(const BoardLayout& layout, QSize size, double pixel_ratio, bool with_box) {
  const Timber kaya{QColor(236, 192, 112), QColor(188, 130, 56), 7};
  const Timber mulberry{QColor(158, 104, 54), QColor(96, 56, 24), 5};
  const Timber paulownia{QColor(150, 136, 116), QColor(104, 90, 74), 4};
  QPixmap pixmap = clear_pixmap(size, pixel_ratio);
  QPainter painter(&pixmap);
  painter.setRenderHint(QPainter::Antialiasing);
  QRadialGradient lamp(layout.grid().center(), 0.62 * size.width());
  lamp.setStops({{0, QColor(66, 76, 66)}, {1, QColor(34, 39, 36)}});
  painter.fillRect(QRect({}, size), lamp);
  paint_slab(painter, layout.board(), kaya, layout.unit(), 10);
  paint_slab(painter, layout.tray(Place::Area::kBlackStand), mulberry, layout.unit(), 20);
  paint_slab(painter, layout.tray(Place::Area::kWhiteStand), mulberry, layout.unit(), 30);
  if (with_box) paint_slab(painter, layout.tray(Place::Area::kBox), paulownia, layout.unit(), 40);
  paint_lines(painter, layout);
  paint_coordinates(painter, layout);
  return pixmap;
}

QPixmap paint_piece(Piece piece, bool upside_down, const PieceStyle& style) {
  static constexpr double kSizes[] = {0, 0.86, 0.88, 0.9, 0.94, 0.98, 0.98, 0.94, 1};
  const Kind kind = unpromoted(kind_of(piece));
  const double unit = style.unit;
  const double height = 0.97 * unit * kSizes[kind];
  const double width = height * (kind == kLance || kind == kPawn ? 0.86 : 0.91);
  const QTransform turn = QTransform().rotate(upside_down ? 180 : 0);
  const QPainterPath face = turn.map(pentagon(width, height));
  const double side = 2 * std::ceil(0.65 * unit);

  QPixmap pixmap = clear_pixmap({side, side}, style.pixel_ratio);
  QPainter painter(&pixmap);
  painter.setRenderHint(QPainter::Antialiasing);
  painter.translate(side / 2, side / 2 - 0.02 * unit);
  const auto outline = [&](const QColor& colour, double thickness) {
    return QPen(colour, thickness * unit, Qt::SolidLine, Qt::RoundCap, Qt::RoundJoin);
  };
  const QPainterPath shadow = face.translated(0.025 * unit, 0.06 * unit);
  for (const double blur : {0.02, 0.05, 0.08, 0.11}) painter.strokePath(shadow, outline(QColor(40, 18, 0, 20), blur));
  painter.setPen(outline(QColor(112, 72, 28), 0.014));
  painter.setBrush(QColor(178, 128, 62));
  for (const double depth : {0.048, 0.024}) painter.drawPath(face.translated(0.2 * depth * unit, depth * unit));

  const Timber boxwood{QColor(255, 236, 184), QColor(232, 192, 120), 9};
  QBrush grain(saw(boxwood, pixmap.size(), unit * style.pixel_ratio, 10 * std::uint64_t{piece}));
  grain.setTransform(
      QTransform::fromTranslate(-side / 2, -side / 2).scale(1 / style.pixel_ratio, 1 / style.pixel_ratio));
  painter.fillPath(face, grain);
  QLinearGradient polish(-width / 2, -height / 2, width / 2, height / 2);
  polish.setStops({{0, QColor(255, 255, 245, 90)}, {0.5, QColor(255, 240, 200, 0)}, {1, QColor(170, 105, 20, 46)}});
  painter.fillPath(face, polish);
  painter.strokePath(turn.map(pentagon(width - 0.04 * unit, height - 0.04 * unit)),
                     outline(QColor(255, 252, 235, 130), 0.018));
  painter.strokePath(face, outline(QColor(112, 72, 28), 0.014));

  const QPainterPath letters = turn.map(inscription(lettering(piece, style.one_character), width, height));
  const QColor ink = is_promoted(kind_of(piece)) ? QColor(186, 22, 18) : QColor(22, 14, 8);
  painter.fillPath(letters, ink);
  painter.strokePath(letters, outline(ink, 0.006));
  return pixmap;
}

}  // namespace yagura::apps
