#pragma once

#include <QVariantAnimation>
#include <QWidget>
#include <array>
#include <functional>
#include <optional>
#include <vector>

#include "apps/gui/board/art.h"
#include "apps/gui/board/scene.h"

namespace yagura::apps {

// Shows a scene, and turns clicks and drags into moves. It changes nothing itself.
class BoardView : public QWidget {
 public:
  std::function<void(shogi::Move)> on_move;
  std::function<void(Place from, Place to)> on_shift;  // These two while editing.
  std::function<void(shogi::Square)> on_turn;

  BoardView();

  void show_scene(Scene scene);
  const Scene& scene() const { return scene_; }
  BoardLayout geometry_now() const { return {size(), scene_.flipped}; }
  // Where the promoted or the plain face is offered, while the player has that choice.
  std::optional<QRectF> promotion_choice(bool promotes) const;

 protected:
  void paintEvent(QPaintEvent* event) override;
  void resizeEvent(QResizeEvent* event) override;
  void mousePressEvent(QMouseEvent* event) override;
  void mouseMoveEvent(QMouseEvent* event) override;
  void mouseReleaseEvent(QMouseEvent* event) override;
  void mouseDoubleClickEvent(QMouseEvent* event) override;

 private:
  Place origin_of(shogi::Move move, shogi::Color player) const;
  std::vector<shogi::Move> moves_from(Place from) const;
  std::optional<Place> place_at(QPointF point) const;
  bool put_down(Place to);
  void let_go();

  void paint_highlights(QPainter& painter, const BoardLayout& layout) const;
  void paint_pieces(QPainter& painter, const BoardLayout& layout);
  void paint_candidates(QPainter& painter, const BoardLayout& layout);
  void paint_promotion(QPainter& painter);
  void draw_piece(QPainter& painter, shogi::Piece piece, QPointF centre, bool upright = false);

  Scene scene_;
  std::optional<Place> held_;
  std::optional<QPointF> pressed_at_;
  std::optional<QPointF> dragged_to_;
  bool was_held_ = false;                      // Before the press, so that a second click puts the piece back.
  shogi::Move undecided_ = shogi::kNoMove;     // It awaits the choice of promotion.
  shogi::Move dragged_move_ = shogi::kNoMove;  // The player's hand has carried it already, so it does not slide.
  QVariantAnimation slide_;

  QPixmap furniture_;
  PieceStyle style_;
  std::array<std::array<QPixmap, 2>, shogi::kPieces> pieces_;
};

}  // namespace yagura::apps
