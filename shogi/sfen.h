#pragma once

// USI's notation for squares, moves, positions and games. The parsers throw a base::Error that names the cause.

#include <span>
#include <string>
#include <string_view>

#include "shogi/game.h"

namespace yagura::shogi {

inline constexpr std::string_view kStartSfen = "lnsgkgsnl/1r5b1/ppppppppp/9/9/9/PPPPPPPPP/1B5R1/LNSGKGSNL b - 1";

// "7g".
std::string square_name(Square square);
// "7g7f", "8h2b+" or "P*5e"; "none" for a move that is not well formed.
std::string to_usi(Move move);
// Moves joined by blanks.
std::string to_usi(std::span<const Move> moves);
// kNoMove if the text is not a move. It does not throw, and knows nothing of legality.
Move move_from_usi(std::string_view text);
// A move that is legal in the position.
Move parse_usi_move(const Position& position, std::string_view text);

std::string to_sfen(const Position& position);
// "BOARD SIDE HANDS [NUMBER]".
Position parse_sfen(std::string_view sfen);

// "startpos moves ..." or "sfen S moves ...": what follows `position` in USI.
std::string to_usi(const Game& game);
// "[position] startpos|[sfen] S [moves ...]", so a bare SFEN will do. Every move must be legal.
Game parse_usi_game(std::string_view text, Diagram diagram = Diagram::kPlayable);

}  // namespace yagura::shogi
