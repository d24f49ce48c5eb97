#include <benchmark/benchmark.h>

#include "search/mate/short_mate.h"
#include "search/mate/solver.h"
#include "shogi/sfen.h"
#include "tests/shogi/random_play.h"

namespace yagura::search {
namespace {

constexpr const char* kMiddleGame = "lr5nl/2g1kg3/p1npppsp1/2ps2p1p/1p5P1/2PPSPP1P/PPS1P1N2/2GK1G3/LN5RL w Bb 40";
constexpr const char* kEndGame = "l6nl/5+P1gk/2np1S3/p1p4Pp/3P2Sp1/1PPb2P1P/P5GS1/R8/LN4bKL w RGgsn5p 1";

// Leaves as a search would meet them, and too many for the branch predictor to learn.
void short_mate(benchmark::State& state, const char* sfen) {
  std::vector<shogi::Position> leaves(4096);
  for (unsigned seed = 0; seed < leaves.size(); ++seed) {
    leaves[seed] = tests::random_game(seed, 3 + seed % 6, shogi::parse_sfen(sfen)).position();
  }
  std::size_t next = 0;
  for ([[maybe_unused]] auto turn : state) {
    benchmark::DoNotOptimize(find_short_mate(leaves[next++ % leaves.size()], static_cast<int>(state.range(0))));
  }
}
BENCHMARK_CAPTURE(short_mate, middle_game, kMiddleGame)->DenseRange(1, 5, 2);
BENCHMARK_CAPTURE(short_mate, end_game, kEndGame)->DenseRange(1, 5, 2);

// Ito Kanju's Shogi Zuko (1755), number 1.
void long_mate(benchmark::State& state) {
  const shogi::Position position =
      shogi::parse_sfen("1pG1B4/Gs+P6/pP7/n1ls5/3k5/nL4+r1b/1+p1p+R4/1S7/2N6 b SP2gn2l11p 1");
  for ([[maybe_unused]] auto turn : state) {
    const MateSolution solution = MateSolver(std::size_t{256} << 20).solve(position, {});
    state.counters["nodes"] = static_cast<double>(solution.nodes);
    if (solution.verdict != MateVerdict::kMate) state.SkipWithError("no mate was found");
  }
}
BENCHMARK(long_mate)->Unit(benchmark::kMillisecond)->Iterations(1);

}  // namespace
}  // namespace yagura::search
