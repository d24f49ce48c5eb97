#pragma once

// What the page and the desktop app both say of a game, in English or Japanese.

#include <string>
#include <string_view>

#include "shogi/game.h"

namespace yagura::play {

// "Black" or "先手", or "下手" in a game that starts from a handicap.
std::string side_name(shogi::Color side, const shogi::Position& start, bool japanese);
// "Resignation" or "投了".
std::string ending_name(shogi::Ending ending, bool japanese);
// "Resignation: Black wins" or "投了　先手の勝ち".
std::string outcome_text(shogi::Outcome outcome, const shogi::Position& start, bool japanese);

// "120 moves" or "120手".
std::string move_count(std::size_t moves, bool japanese);

// "▲７六歩△同　歩" as "▲７六歩 △同歩", which is easier to read and has places for a line to break.
std::string spaced_moves(std::string_view moves);

}  // namespace yagura::play
