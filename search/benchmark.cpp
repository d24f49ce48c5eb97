#include "search/benchmark.h"

#include <algorithm>

#include "base/usage.h"
#include "shogi/movegen.h"
#include "shogi/sfen.h"

namespace yagura::search {

std::span<const BenchPosition> bench_positions() {
  static constexpr BenchPosition kPositions[] = {
      {"start", shogi::kStartSfen},
      {"middle", "lr5nl/2g1kg3/p1npppsp1/2ps2p1p/1p5P1/2PPSPP1P/PPS1P1N2/2GK1G3/LN5RL w Bb 40"},
      {"tactical", "l6nl/5+P1gk/2np1S3/p1p4Pp/3P2Sp1/1PPb2P1P/P5GS1/R8/LN4bKL w RGgsn5p 1"},
      {"castles", "ln1g3nl/1ks1gr3/1ppppsbpp/p4pp2/7P1/P1P1P1P2/1P1PSP2P/1BK1GS1R1/LN1G3NL b - 27"},
      {"entering", "l7l/2+R1+P1K2/p1+N3+P2/2p1S3p/1p7/P1Pg1s2P/1P1+pk1+p2/4g4/L6+rL b BGSN4Pbgs2n2p 161"},
  };
  return kPositions;
}

Measurement measure_search(runtime::Evaluator& evaluator, Options options, const shogi::Game& game,
                           std::uint64_t playouts) {
  options.long_mate_plies = 0;
  options.multi_pv = shogi::kMaxLegalMoves;
  Searcher searcher(evaluator, options);
  const std::size_t bytes = base::resident_bytes();
  const double seconds = base::processor_seconds();
  Measurement result{searcher.search({game, {.playouts = playouts}})};
  result.processor_seconds = base::processor_seconds() - seconds;
  result.resident_bytes_a_playout = (static_cast<double>(base::resident_bytes()) - static_cast<double>(bytes)) /
                                    static_cast<double>(std::max<std::uint64_t>(result.report.playouts, 1));
  const auto add = [&](std::uint64_t number) {
    result.signature = (result.signature ^ static_cast<std::uint32_t>(number)) * 16777619U;
  };
  for (const Line& line : result.report.lines) {
    add(line.visits);
    for (const shogi::Move move : line.moves) add(move.bits());
  }
  return result;
}

}  // namespace yagura::search
