#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "search/searcher.h"

namespace yagura::search {

struct BenchPosition {
  std::string_view name;
  std::string_view sfen;
};
// From the opening to a race of entering kings, with 30 to 284 legal moves.
std::span<const BenchPosition> bench_positions();

struct Measurement {
  Report report;
  double processor_seconds = 0;
  double resident_bytes_a_playout = 0;  // The growth of the process during the search, fixed tables aside.
  std::uint32_t signature = 0;          // Of every root move's visits and line. With one thread it never varies.
};

// One search by a new searcher, without the long mate search.
Measurement measure_search(runtime::Evaluator& evaluator, Options options, const shogi::Game& game,
                           std::uint64_t playouts);

}  // namespace yagura::search
