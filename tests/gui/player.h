#pragma once

#include <QString>
#include <functional>
#include <memory>
#include <string_view>

#include "apps/gui/board/view.h"
#include "apps/gui/widgets/window.h"
#include "tests/search/material_evaluator.h"

class QDialog;

namespace yagura::tests {

// Someone at the real window, with a mouse. The network is synthetic; "material" is one that `controls` can hold up
// or break, and any other fails to load. The clocks stand still until pass_time().
class Player {
 public:
  struct Terms {
    shogi::Color side = shogi::kBlack;
    int level = 0;
    int start = 0;  // The index of a handicap, or kFromBoard.
    int minutes = 0;
    int byoyomi = 0;
    int increment = 0;
    QString name;
  };
  static constexpr int kFromBoard = -1;

  explicit Player(const base::Path& folder, const std::string& model = "");
  ~Player();

  EvaluatorControls controls;

  apps::Window& window() const { return *window_; }
  apps::Session& session() const { return window_->session(); }
  const apps::GameTree& tree() const { return session().tree(); }
  std::string moves() const;
  template <class Widget>
  Widget* find(const char* name) const {
    return static_cast<Widget*>(window_->findChild<QObject*>(name));
  }
  std::string label(const char* name) const;
  apps::BoardView& board() const { return *find<apps::BoardView>("board"); }

  // False if it is disabled.
  bool press(const char* command) const;
  void new_game(const Terms& terms) const;
  void paste(std::string_view text) const;
  void click(QWidget* widget, QPointF point, Qt::MouseButton button = Qt::LeftButton) const;
  void click(apps::Place place, Qt::MouseButton button = Qt::LeftButton) const;
  void press_key(Qt::Key key) const;
  void move(shogi::Move move, bool drag = false) const;
  void move(std::string_view usi, bool drag = false) const;
  // Has `act` deal with the next dialog that is waited for. A dialog that it leaves open is cancelled.
  void answer(std::function<void(QDialog&)> act) const;
  // Types a name into the file dialog that a command opens, and presses Enter.
  void give_file(const char* command, const QString& name) const;
  void drop(const base::Path& file) const;
  void pass_time(int seconds) { seconds_ += seconds; }

  // Runs the window until the condition holds. False only after a minute.
  static bool await(const std::function<bool()>& condition);
  // Until the player is to move or the game is over.
  bool await_turn() const;

 private:
  int seconds_ = 0;
  std::unique_ptr<apps::Window> window_;
};

}  // namespace yagura::tests
