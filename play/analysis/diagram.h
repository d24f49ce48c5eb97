#pragma once

#include <initializer_list>
#include <string>
#include <string_view>

#include "shogi/position.h"

namespace yagura::play {

// A ring on a move's destination, with a stroke from its origin or the letter of the dropped piece.
struct Pointer {
  shogi::Move move;
  std::string_view colour;
};

// A position as in print, for a web page.
std::string svg_diagram(const shogi::Position& position, std::initializer_list<Pointer> pointers = {});

}  // namespace yagura::play
