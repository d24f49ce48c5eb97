#pragma once

// The board diagram (BOD) at the head of a KIF or KI2 file.

#include <string>
#include <string_view>

#include "shogi/position.h"

namespace yagura::shogi {

// 先手 and 後手, or 下手 and 上手 in a handicap game.
std::string_view japanese_side(Color side, bool handicap = false);
// Removes any of those four words from the front of the text. False if it starts with none.
bool take_japanese_side(std::string_view& text, Color& side);

// Whether a header with this key is taken for a part of the start position.
bool is_diagram_key(std::string_view key);

class DiagramReader {
 public:
  // These return false for what is no part of a diagram, and throw a base::Error on a part that cannot be read.
  bool read_line(std::string_view line);
  bool read_header(std::string_view key, std::string_view value);

  // The diagram's position, or that of the 手合割 header if there was no diagram.
  Position position() const;

 private:
  void read_row(std::string_view row);
  void read_hand(Color side, std::string_view text);

  Setup setup_;
  int rows_ = 0;
  std::string handicap_;
};

// The 手合割 header if the position has a name, and otherwise a diagram.
std::string write_diagram(const Position& position);

}  // namespace yagura::shogi
