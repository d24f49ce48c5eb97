#pragma once

#include <functional>

#include "apps/gui/state/match.h"

class QSettings;
class QWidget;

namespace yagura::apps {

// The record has the names, the headers, the start and any moves that came with it.
using StartGame = std::function<void(const shogi::Record& so_far, const Match& match)>;

// Returns at once. The dialog offers `shown` as one of the starts, and remembers the choices in the settings.
void ask_new_game(QWidget* window, QSettings& settings, const shogi::Game& shown, StartGame start);

}  // namespace yagura::apps
