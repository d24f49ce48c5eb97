#pragma once

#include <QWidget>

#include "apps/gui/state/session.h"

class QComboBox;
class QPlainTextEdit;
class QTreeWidget;

namespace yagura::apps {

// The moves of the shown line, the variations at the cursor, and its comment.
class RecordPanel : public QWidget {
 public:
  // The actions step through the game, and get a button each.
  RecordPanel(Session& session, const QList<QAction*>& steps);

  void refresh();

 protected:
  void resizeEvent(QResizeEvent* event) override;

 private:
  QString name_of(std::size_t step, const GameTree::Node& node) const;
  void list_moves();
  void scroll_to_cursor();
  void show_cursor();

  Session& session_;
  QTreeWidget* moves_;
  QComboBox* variations_;
  QPlainTextEdit* comment_;
  std::optional<std::uint64_t> revision_;  // What is on show.
  std::size_t cursor_ = 0;
};

}  // namespace yagura::apps
