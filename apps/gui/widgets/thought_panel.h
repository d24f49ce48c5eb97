#pragma once

#include <QWidget>
#include <array>

#include "apps/gui/state/session.h"

class QLabel;
class QProgressBar;

namespace yagura::apps {

// What the engine thinks: the win rate, its best lines and its speed.
class ThoughtPanel : public QWidget {
 public:
  explicit ThoughtPanel(const Session& session);

  void refresh();

 private:
  void show_win_rate();
  void show_lines();
  QString activity() const;
  QString announcement() const;

  const Session& session_;
  std::array<QLabel*, 2> rates_{};
  QProgressBar* balance_;
  QLabel* activity_;
  QLabel* announcement_;
  std::array<QLabel*, 3> scores_{};
  std::array<QLabel*, 3> lines_{};
};

}  // namespace yagura::apps
