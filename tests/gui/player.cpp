#include "tests/gui/player.h"

#include <gtest/gtest.h>

#include <QAction>
#include <QApplication>
#include <QClipboard>
#include <QComboBox>
#include <QDialog>
#include <QLabel>
#include <QLineEdit>
#include <QMimeData>
#include <QSpinBox>
#include <QTest>
#include <QTimer>
#include <QWindow>
#include <thread>

#include "apps/gui/widgets/theme.h"
#include "apps/gui/widgets/words.h"
#include "runtime/synthetic.h"
#include "shogi/sfen.h"

namespace yagura::tests {

using namespace apps;
using namespace shogi;

Player::Player(const base::Path& folder, const std::string& model) {
  const auto open = [this](const std::string& name) -> std::unique_ptr<runtime::Evaluator> {
    if (name == "material") return std::make_unique<MaterialEvaluator>(controls);
    if (!name.empty()) base::fail("{} is not a network", name);
    return runtime::open_synthetic_evaluator();
  };
  const auto now = [this] { return search::Instant(std::chrono::seconds(seconds_)); };
  window_ = std::make_unique<Window>(Environment{open, 100, {}, now, 1}, folder, model);
  window_->resize(940, 640);
  window_->show();
  EXPECT_TRUE(await([this] { return !session().is_loading(); }));
}

Player::~Player() { controls.release(); }

std::string Player::moves() const { return to_usi(tree().game().moves()); }

std::string Player::label(const char* name) const { return find<QLabel>(name)->text().toStdString(); }

bool Player::press(const char* command) const {
  auto* action = find<QAction>(command);
  if (!action->isEnabled()) return false;
  action->trigger();
  return true;
}

void Player::new_game(const Terms& terms) const {
  ASSERT_TRUE(press("new_game"));
  auto* start = find<QComboBox>("handicap");
  start->setCurrentIndex(terms.start == kFromBoard ? start->count() - 1 : terms.start);
  find<QComboBox>("side")->setCurrentIndex(terms.side);
  find<QComboBox>("level")->setCurrentIndex(terms.level);
  find<QSpinBox>("minutes")->setValue(terms.minutes);
  find<QSpinBox>("byoyomi")->setValue(terms.byoyomi);
  find<QSpinBox>("increment")->setValue(terms.increment);
  find<QLineEdit>("name")->setText(terms.name);
  QTest::mouseClick(find<QWidget>("play"), Qt::LeftButton);
  QCoreApplication::sendPostedEvents(nullptr, QEvent::DeferredDelete);
}

void Player::paste(std::string_view content) const {
  QApplication::clipboard()->setText(text(content));
  ASSERT_TRUE(press("paste"));
}

void Player::click(QWidget* widget, QPointF point, Qt::MouseButton button) const {
  QTest::mouseClick(widget, button, {}, point.toPoint());
}

void Player::click(Place place, Qt::MouseButton button) const {
  click(&board(), board().geometry_now().cell(place).center(), button);
}

void Player::press_key(Qt::Key key) const {
  window_->activateWindow();
  ASSERT_TRUE(await([this] { return window_->isActiveWindow(); }));
  QTest::keyClick(window_.get(), key);
}

void Player::move(Move move, bool drag) const {
  const Place from =
      move.is_drop() ? Place::on_stand(tree().position().side_to_move(), move.dropped()) : Place::on_board(move.from());
  const Place to = Place::on_board(move.to());
  if (drag) {
    const QPoint end = board().geometry_now().cell(to).center().toPoint();
    QTest::mousePress(&board(), Qt::LeftButton, {}, board().geometry_now().cell(from).center().toPoint());
    QTest::mouseMove(&board(), end);
    QTest::mouseRelease(&board(), Qt::LeftButton, {}, end);
  } else {
    click(from);
    click(to);
  }
  if (const std::optional<QRectF> choice = board().promotion_choice(move.promotes())) click(&board(), choice->center());
}

void Player::move(std::string_view usi, bool drag) const { move(move_from_usi(usi), drag); }

void Player::answer(std::function<void(QDialog&)> act) const {
  QTimer::singleShot(0, window_.get(), [this, act = std::move(act)] {
    auto* dialog = qobject_cast<QDialog*>(QApplication::activeModalWidget());
    if (dialog == nullptr) return answer(act);
    act(*dialog);
    if (dialog->isVisible()) dialog->reject();
  });
}

void Player::give_file(const char* command, const QString& name) const {
  answer([&](QDialog& dialog) {
    auto* field = dialog.findChild<QLineEdit*>("fileNameEdit");
    if (!name.isEmpty()) field->setText(name);
    QTest::keyClick(field, Qt::Key_Return);
  });
  ASSERT_TRUE(press(command));
}

void Player::drop(const base::Path& file) const {
  QMimeData content;
  content.setUrls({QUrl::fromLocalFile(from_path(file))});
  const QPoint point = board().mapTo(window_.get(), board().rect().center());
  QDragEnterEvent arrival(point, Qt::CopyAction, &content, Qt::LeftButton, {});
  QDropEvent release(point, Qt::CopyAction, &content, Qt::LeftButton, {});
  QApplication::sendEvent(window_->windowHandle(), &arrival);
  QApplication::sendEvent(window_->windowHandle(), &release);
  EXPECT_TRUE(release.isAccepted());
  QApplication::processEvents();
}

bool Player::await(const std::function<bool()>& condition) {
  const search::Instant deadline = search::now() + std::chrono::minutes(1);
  for (QCoreApplication::processEvents(); !condition(); QCoreApplication::processEvents()) {
    if (search::now() > deadline) return false;
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
  return true;
}

bool Player::await_turn() const {
  return await([this] { return session().is_players_turn() || session().phase() != Session::Phase::kPlaying; });
}

}  // namespace yagura::tests

// With --crash FOLDER, it starts a game there and dies in the middle of it.
int main(int argc, char** argv) {
  using yagura::tests::Player;
  testing::InitGoogleTest(&argc, argv);
  if (qEnvironmentVariableIsEmpty("QT_QPA_PLATFORM"))
    qputenv("QT_QPA_PLATFORM", "offscreen");  // -platform overrides it.
  QApplication::setAttribute(Qt::AA_DontUseNativeDialogs);
  const QApplication application(argc, argv);
  QLocale::setDefault(QLocale::English);
  yagura::apps::apply_theme();
  if (const QStringList arguments = QApplication::arguments(); arguments.value(1) == "--crash") {
    Player player(yagura::apps::to_path(arguments.value(2)));
    player.new_game({.side = yagura::shogi::kWhite, .level = 1, .minutes = 5, .name = "藤井"});
    player.await_turn();
    player.pass_time(42);
    player.move("3c3d");
    std::_Exit(3);
  }
  return RUN_ALL_TESTS();
}
