#include "apps/gui/widgets/graph.h"

#include <QMouseEvent>
#include <QPainter>
#include <algorithm>
#include <cmath>

#include "apps/gui/widgets/theme.h"
#include "apps/gui/widgets/words.h"

namespace yagura::apps {

Graph::Graph(Session& session) : session_(session) {
  setObjectName("graph");
  setMinimumHeight(84);
  setMaximumHeight(140);
  setCursor(Qt::PointingHandCursor);
}

// In tens, so that the graph does not shift with every move.
std::size_t Graph::span() const { return std::max<std::size_t>((session_.tree().last_step() + 9) / 10 * 10, 40); }

double Graph::x_of(std::size_t step) const {
  return plot().left() + plot().width() * static_cast<double>(step) / static_cast<double>(span());
}

void Graph::paint_axes(QPainter& painter) const {
  QFont small = font();
  small.setPointSize(8);
  painter.setFont(small);
  const auto rule = [&](QLineF line, int alpha, QPointF label_at, const QString& label) {
    painter.setPen(QColor(255, 255, 255, alpha));
    painter.drawLine(line);
    painter.setPen(kQuietColour);
    painter.drawText(QRectF(label_at, label_at), Qt::AlignCenter | Qt::TextDontClip, label);
  };
  const shogi::Position& start = session_.tree().game().start();
  const QStringList labels{side_name(shogi::kWhite, start), "", "50%", "", side_name(shogi::kBlack, start)};
  for (int quarter = 0; quarter <= 4; ++quarter) {
    const double y = y_of(quarter / 4.0);
    rule({plot().left(), y, plot().right(), y}, quarter == 2 ? 70 : 18, {24, y}, labels[quarter]);
  }
  constexpr double kLabelWidth = 36;
  const auto tens = static_cast<std::size_t>(std::ceil(kLabelWidth / std::max(x_of(10) - x_of(0), 0.1)));
  for (std::size_t step = 0; step <= span(); step += 10 * tens) {
    const double x = x_of(step);
    rule({x, plot().top(), x, plot().bottom()}, 14, {x, plot().bottom() + 11}, QString::number(step));
  }
}

void Graph::paintEvent(QPaintEvent* /*event*/) {
  const GameTree& tree = session_.tree();
  QPainter painter(this);
  painter.fillRect(rect(), kPanelColour);
  paint_axes(painter);
  painter.setPen(QColor(kTextColour));
  painter.drawLine(QLineF(x_of(tree.cursor()), plot().top(), x_of(tree.cursor()), plot().bottom()));

  QPolygonF curve;
  for (std::size_t step = 0; step <= tree.last_step(); ++step) {
    if (const auto rate = tree.node(step).win_rate) curve << QPointF(x_of(step), y_of(*rate));
  }
  if (curve.isEmpty()) return;
  QLinearGradient lead(plot().topLeft(), plot().bottomLeft());
  lead.setStops({{0, QColor(226, 182, 89, 150)},
                 {0.499, QColor(226, 182, 89, 45)},
                 {0.501, QColor(110, 165, 225, 45)},
                 {1, QColor(110, 165, 225, 150)}});
  painter.setPen(Qt::NoPen);
  painter.setBrush(lead);
  painter.drawPolygon(QPolygonF(curve) << QPointF(curve.back().x(), y_of(0.5))
                                       << QPointF(curve.front().x(), y_of(0.5)));
  painter.setRenderHint(QPainter::Antialiasing);
  painter.setPen(QPen(QColor(kTextColour), 1.5));
  // Qt takes far longer over one jagged path than over its pieces.
  for (qsizetype i = 1; i < curve.size(); ++i) painter.drawLine(curve[i - 1], curve[i]);
  painter.setPen(QPen(QColor(kPanelColour), 1));
  for (std::size_t step = 0; step <= tree.last_step(); ++step) {
    const GameTree::Node& node = tree.node(step);
    const bool marked = node.mark != play::Mark::kNone;
    if (!node.win_rate || (!marked && step != tree.cursor())) continue;
    painter.setBrush(marked ? QColor(text(play::names_of(node.mark).colour)) : QColor(kTextColour));
    painter.drawEllipse(QPointF(x_of(step), y_of(*node.win_rate)), 4.2, 4.2);
  }
}

void Graph::mousePressEvent(QMouseEvent* event) {
  const double share = std::clamp((event->position().x() - plot().left()) / plot().width(), 0.0, 1.0);
  session_.go_to(static_cast<std::size_t>(std::lround(share * static_cast<double>(span()))));
}

void Graph::mouseMoveEvent(QMouseEvent* event) { mousePressEvent(event); }

}  // namespace yagura::apps
