#pragma once

// Moves as Japanese players write them.

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "shogi/position.h"

namespace yagura::shogi {

// "歩" or "成香"; and always one character, "杏", as in diagrams.
std::string_view japanese_name(Kind kind);
std::string_view japanese_letter(Kind kind);
// 1 to 19: "一", "十八".
std::string kanji_number(int number);

// These read from the front of the text, and give 0 or kNoKind if it does not start so.
int take_kanji_number(std::string_view& text);
Kind take_japanese_kind(std::string_view& text);

// "▲７六歩", "△同　銀" or "▲５八金右" for a legal move, as in KI2 and in print. `previous` allows 同.
std::string to_japanese(const Position& position, Move move, Move previous = kNoMove);
// Legal moves played in turn, with nothing between them.
std::string to_japanese(const Position& position, std::span<const Move> moves, Move previous = kNoMove);
// "７六歩(77)".
std::string to_kif(const Position& position, Move move, Move previous = kNoMove);

// The side whose mark, such as ▲, the text starts with.
std::optional<Color> side_mark_of(std::string_view text);
inline bool starts_with_side_mark(std::string_view text) { return side_mark_of(text).has_value(); }

// Reads a move in either notation from the front of the text. Throws a base::Error if there is none, or if it could be
// several. Gives kNoMove, with the reason in `cause`, if it can be read but is not legal.
Move take_japanese_move(const Position& position, Move previous, std::string_view& text, std::string& cause);
// Whether a move with an origin, as in KIF, names a piece of the side that is not to move.
bool moves_out_of_turn(const Position& position, Move previous, std::string_view text);

}  // namespace yagura::shogi
