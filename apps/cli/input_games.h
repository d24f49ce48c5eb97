#pragma once

#include <functional>

#include "shogi/game.h"

namespace yagura::apps {

// Calls `take` with each line of standard input: an SFEN, or what follows `position` in USI. Blank lines and those
// that start with # are skipped. `pause` is called before waiting for more input, at the end, and before the
// base::Error for a bad line, so that results can be gathered in batches and still reach a waiting reader.
void for_each_input_game(const std::function<void(const shogi::Game&)>& take, const std::function<void()>& pause);

}  // namespace yagura::apps
