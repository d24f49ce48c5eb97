#pragma once

// CSA's notation for moves and positions, as its record files and its server protocol use it.

#include <span>
#include <string>
#include <string_view>

#include "shogi/position.h"

namespace yagura::shogi {

// "+7776FU" for a legal move.
std::string to_csa(const Position& position, Move move);
// Legal moves played in turn, joined by blanks.
std::string to_csa(const Position& position, std::span<const Move> moves);
// The lines of a position, down to the side to move, each ended by \n.
std::string to_csa(const Position& position);

bool is_csa_move(std::string_view text);
// The legal move that the text means, or kNoMove with the reason in `cause`.
Move move_from_csa(const Position& position, std::string_view text, std::string& cause);
// The same, but it throws a base::Error.
Move parse_csa_move(const Position& position, std::string_view text);

// Applies a line that starts with P: PI, P1 to P9, P+ or P-. Throws a base::Error if it cannot be read.
void apply_csa_position_line(Setup& setup, std::string_view line);

}  // namespace yagura::shogi
