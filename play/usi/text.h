#pragma once

// The words of USI, from the engine's side.

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "search/searcher.h"

namespace yagura::play::usi {

// A whole word as a number, which may have a fraction; huge ones are clamped to what clocks can hold.
std::optional<std::int64_t> number_from(std::string_view word);

// What follows `go` or `ponderhit`. Unknown words are skipped.
struct Go {
  search::Limits limits;
  bool ponder = false;
  bool infinite = false;
  bool mate = false;  // Then limits.move_time is its time, if it has one.
  std::vector<shogi::Move> search_moves;
};
Go parse_go(std::string_view arguments, shogi::Color mover);

// One line of printable ASCII, whatever the text holds.
std::string info_string(std::string_view text);
// One `info` line for each line of the report.
std::vector<std::string> info_lines(const search::Report& report, int eval_scale, bool numbered);
// `reply` may be kNoMove.
std::string best_move_line(shogi::Move move, shogi::Move reply);

}  // namespace yagura::play::usi
