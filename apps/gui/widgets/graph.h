#pragma once

#include <QWidget>

#include "apps/gui/state/session.h"

namespace yagura::apps {

// Black's win rate along the shown line, with its marks. A click or a drag goes to that move.
class Graph : public QWidget {
 public:
  explicit Graph(Session& session);

  double x_of(std::size_t step) const;

 protected:
  void paintEvent(QPaintEvent* event) override;
  void mousePressEvent(QMouseEvent* event) override;
  void mouseMoveEvent(QMouseEvent* event) override;

 private:
  QRectF plot() const { return QRectF(rect()).adjusted(48, 12, -18, -22); }
  std::size_t span() const;
  double y_of(double win_rate) const { return plot().bottom() - win_rate * plot().height(); }
  void paint_axes(QPainter& painter) const;

  Session& session_;
};

}  // namespace yagura::apps
