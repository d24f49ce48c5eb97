#include "search/mate/solver.h"

#include <algorithm>

#include "search/mate/proof_search.h"
#include "shogi/movegen.h"

namespace yagura::search {

using namespace shogi;

namespace {

std::uint64_t saturated_sum(std::uint64_t a, std::uint64_t b) { return a + std::min(b, MateLimits::kUnlimited - a); }

// Replays a proof. The plies left fall with every move, so no state of the table can send it round a loop, and what the
// table has lost is proved again. Empty if that passes the limits.
std::vector<Move> read_line(ProofSearch& search, Position position, int plies, bool shortest,
                            const MateLimits& limits) {
  std::vector<Move> line;
  while (!is_checkmate(position) || line.size() % 2 == 0) {
    if (plies < 1) return {};
    // Against the shortest mate, the best defence is the one that refutes a shorter.
    const bool refute = shortest && line.size() % 2 == 1 && plies > 2;
    const ProofSearch::Answer answer = search.search(position, refute ? plies - 2 : plies, limits);
    if (!(refute ? answer.standing.disproved() : answer.standing.proved()) || !position.is_legal(answer.move))
      return {};
    plies = (refute ? plies : answer.standing.plies) - 1;
    position.play(answer.move);
    line.push_back(answer.move);
  }
  return line;
}

// A proof that came just in time is not thrown away for want of the few nodes that reading it takes.
bool take_proof(ProofSearch& search, const Position& position, int plies, bool shortest, const MateLimits& limits,
                MateSolution& solution) {
  std::vector<Move> line = read_line(search, position, plies, shortest, {.nodes = search.nodes() + plies + 2000});
  if (line.empty()) line = read_line(search, position, plies, shortest, limits);
  if (line.empty()) return false;
  solution = {MateVerdict::kMate, std::move(line), plies, shortest};
  return true;
}

void shorten(ProofSearch& search, const Position& position, MateLimits limits, MateSolution& solution) {
  limits.nodes = std::min(limits.nodes, saturated_sum(search.nodes(), limits.shortening_nodes));
  while (!solution.shortest) {
    const Standing shorter = search.search(position, solution.plies - 2, limits).standing;
    if (!shorter.settled()) return;
    const int plies = shorter.proved() ? shorter.plies : solution.plies;
    if (!take_proof(search, position, plies, shorter.disproved() || plies == 1, limits, solution)) return;
  }
}

}  // namespace

std::string_view name_of(MateVerdict verdict) {
  return verdict == MateVerdict::kMate ? "mate" : verdict == MateVerdict::kNoMate ? "nomate" : "unknown";
}

struct MateSolver::State : ProofSearch {
  using ProofSearch::ProofSearch;
};

MateSolver::MateSolver(std::size_t table_bytes) : state_(std::make_unique<State>(table_bytes)) {}
MateSolver::~MateSolver() = default;

void MateSolver::clear() { state_->clear(); }

MateSolution MateSolver::solve(const Position& position, const MateLimits& limits, std::span<const Position> history) {
  const int until_draw = limits.move_limit > 0 ? limits.move_limit - position.move_number() : Standing::kForever;
  if (until_draw < 1 || position.king_square(~position.side_to_move()) == kNoSquare) return {MateVerdict::kNoMate};
  const int plies = (std::min(until_draw, kLongestMate) - 1) | 1;

  ProofSearch& search = *state_;
  search.begin(position, history);
  const Standing standing = search.search(position, plies, limits).standing;
  MateSolution solution;
  if (standing.disproved() && standing.plies + 2 > until_draw) solution.verdict = MateVerdict::kNoMate;
  if (standing.proved() && take_proof(search, position, standing.plies, standing.plies == 1, limits, solution)) {
    shorten(search, position, limits, solution);
  }
  solution.nodes = search.nodes();
  return solution;
}

}  // namespace yagura::search
