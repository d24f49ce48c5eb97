#pragma once

// What the page and the desktop app both say of a game, in English or Japanese.

#include <string>

#include "shogi/game.h"

namespace yagura::play {

// "Black" or "先手", or "下手" in a game that starts from a handicap.
std::string side_name(shogi::Color side, const shogi::Position& start, bool japanese);
// "Resignation" or "投了".
std::string ending_name(shogi::Ending ending, bool japanese);
// "Resignation: Black wins" or "投了　先手の勝ち".
std::string outcome_text(shogi::Outcome outcome, const shogi::Position& start, bool japanese);

}  // namespace yagura::play
