#include "play/analysis/analyzer.h"

#include <algorithm>
#include <array>
#include <deque>
#include <list>
#include <mutex>

#include "base/error.h"
#include "base/hardware.h"
#include "base/thread_pool.h"
#include "search/mate_hunter.h"
#include "search/playouts.h"
#include "shogi/movegen.h"

namespace yagura::play {
namespace {

using namespace search;
using shogi::Game;

constexpr std::size_t kFlights = 2;                // A thread gathers one batch while the network has the other.
constexpr std::uint64_t kNodesAtOnce = 4'000'000;  // In all trees together, unless each batch is down to one tree.
constexpr std::size_t kMostBytesANode = 640;       // Only what is used is touched.
constexpr std::size_t kMateTableBytes = 8 << 20;
constexpr std::uint64_t kVisitsPerPlayoutInFlight = 8;
constexpr std::array kHuntAtPercent{40U, 80U};  // Early enough for the search to find another move.

// One game's work, shared by the threads.
struct Job {
  Analysis& analysis;
  const Analyzer::Progress& progress;
  const std::atomic<bool>* stop;
  std::size_t trees_a_flight;
  std::atomic<std::size_t> next_ply = 0;
  std::atomic<bool> failed = false;
  std::mutex reporting;

  bool is_stopped() const { return failed || (stop != nullptr && *stop); }
  void report(std::size_t ply) {
    const std::lock_guard lock(reporting);
    if (progress) progress(ply, analysis.findings[ply]);
  }
};

// A position that is being searched.
struct Subject {
  Subject(Arena& arena, Game so_far) : tree(arena), game(std::move(so_far)) { tree.set_game(game, {}); }

  Tree tree;
  Game game;
  std::size_t hunts = 0;
  bool exhausted = false;
};

// A batch and the trees that fill it. No other batch touches them, so they are idle whenever it has landed.
struct Flight {
  runtime::Batch& batch;
  Playouts playouts;
  std::list<Subject> subjects;
};

class Analyst {
 public:
  Analyst(runtime::Evaluator& evaluator, EvaluationCache& cache, std::uint64_t nodes, std::size_t trees_a_flight)
      : cache_(cache), nodes_(nodes), arena_(kFlights * trees_a_flight * (nodes * kMostBytesANode + (256 << 10))) {
    for (auto& batch : batches_) {
      batch = evaluator.make_batch(evaluator.appetite().batch_size, runtime::Evaluator::kMostLegalMoves);
    }
  }

  void run(Job& job) {
    std::array<Flight, kFlights> flights{
        {{*batches_[0], Playouts(arena_, &cache_)}, {*batches_[1], Playouts(arena_, &cache_)}}};
    do {
      for (Flight& flight : flights) {
        if (!flight.subjects.empty()) land(job, flight);
        admit(job, flight);
        if (!flight.subjects.empty()) launch(flight);
      }
    } while (!flights[0].subjects.empty() || !flights[1].subjects.empty());
  }

 private:
  void admit(Job& job, Flight& flight) {
    while (arena_.sweep(1 << 16)) {
    }
    const Game& whole = job.analysis.game;
    while (flight.subjects.size() < job.trees_a_flight && !job.is_stopped()) {
      const std::size_t ply = job.next_ply++;
      if (ply > whole.moves().size()) return;
      Game game = whole;
      while (game.moves().size() > ply) game.undo();
      if (settle(job, game, job.analysis.findings[ply])) {
        job.report(ply);
      } else {
        flight.subjects.emplace_back(arena_, std::move(game));
      }
    }
  }

  void launch(Flight& flight) const {
    runtime::Batch& batch = flight.batch;
    batch.clear();
    std::size_t waiting = flight.subjects.size();
    for (Subject& subject : flight.subjects) {
      const std::uint64_t visits = subject.tree.root().visits();
      const std::uint64_t share = static_cast<std::size_t>(batch.capacity() - batch.size()) / waiting--;
      const auto count =
          std::clamp<std::uint64_t>(visits / kVisitsPerPlayoutInFlight, 1, std::min(share, nodes_ - visits));
      subject.exhausted = flight.playouts.gather(subject.tree, {}, static_cast<int>(count), batch).playouts == 0;
    }
    batch.submit(TreeRules().temperature);
  }

  void land(Job& job, Flight& flight) {
    flight.batch.wait();
    flight.playouts.apply(flight.batch);
    const bool memory_full = flight.playouts.ran_out();
    flight.subjects.remove_if([&](Subject& subject) {
      if (job.is_stopped()) return true;
      const std::uint64_t visits = subject.tree.root().visits();
      if (subject.hunts < kHuntAtPercent.size() && 100 * visits >= kHuntAtPercent[subject.hunts] * nodes_)
        hunt(subject);
      if (visits < nodes_ && !subject.exhausted && !memory_full) return false;
      conclude(job, subject);
      return true;
    });
  }

  // Long mates along the best line, so that a move which walks into one is not called best.
  void hunt(Subject& subject) {
    ++subject.hunts;
    hunter_.begin();
    for (std::uint64_t spent = 0, step = 1; spent < mate_nodes() / 4 && step > 0; spent += step) {
      step = hunter_.hunt(subject.tree, subject.game, {}, reading_);
    }
  }

  void conclude(Job& job, const Subject& subject) const {
    const std::size_t ply = subject.game.moves().size();
    if (!subject.tree.is_open()) base::fail("the search ran out of memory at move {}; use fewer nodes", ply + 1);
    Line best = std::move(best_lines(subject.tree, 1, hunter_.mating_moves()).front());
    Finding& finding = job.analysis.findings[ply];
    finding.evaluation = Evaluation::of(subject.game.position().side_to_move(), best.win_rate, best.mate);
    finding.line = std::move(best.moves);
    finding.nodes = subject.tree.root().visits();
    job.report(ply);
  }

  // True if the rules or the mate solver leave nothing to search.
  bool settle(const Job& job, Game& game, Finding& finding) {
    const shogi::Color mover = game.position().side_to_move();
    const bool is_last = game.moves().size() == job.analysis.game.moves().size();
    finding.escapes = !game.position().in_check();
    if (const shogi::Outcome outcome = game.outcome(); is_last && outcome.is_over()) {
      finding.evaluation = Evaluation::of(outcome.result);
      finding.escapes = outcome.result != shogi::win_for(~mover);
      return true;
    }
    if (shogi::can_declare_win(game.position())) {
      finding.evaluation = Evaluation::of(mover, 1);
      return true;
    }
    if (MateSolution mate = solve(job, game); mate.verdict == MateVerdict::kMate) {
      finding = {Evaluation::of(mover, 1, mate.plies), std::move(mate.line), 0, true, true};
      return true;
    }
    return game.position().in_check() && is_caught(job, game, finding);
  }

  // Whether every answer to a check is mated.
  bool is_caught(const Job& job, Game& game, Finding& finding) {
    bool caught = true;
    int longest = 0;
    for (const shogi::Move answer : shogi::legal_moves(game.position())) {
      game.play(answer);
      const MateSolution mate = solve(job, game);
      game.undo();
      finding.escapes = mate.verdict == MateVerdict::kNoMate;
      if (finding.escapes) return false;
      caught = caught && mate.verdict == MateVerdict::kMate;
      if (!caught || mate.plies < longest) continue;
      longest = mate.plies + 1;
      finding.line = mate.line;
      finding.line.insert(finding.line.begin(), answer);
    }
    finding.evaluation = Evaluation::of(game.position().side_to_move(), 0, -longest);
    return caught;
  }

  MateSolution solve(const Job& job, const Game& game) {
    return solver_.solve(game.position(),
                         {.nodes = mate_nodes(), .stop = job.stop, .shortening_nodes = mate_nodes() / 2},
                         game.positions().first(game.moves().size()));
  }

  std::uint64_t mate_nodes() const { return std::max<std::uint64_t>(2 * nodes_, 20'000); }

  EvaluationCache& cache_;
  std::uint64_t nodes_;
  Arena arena_;
  MateSolver solver_{kMateTableBytes};
  MateHunter hunter_{kMateTableBytes};
  std::mutex reading_;  // The hunter asks for one; nothing contends for it.
  std::array<std::unique_ptr<runtime::Batch>, kFlights> batches_;
};

}  // namespace

std::uint64_t usual_analysis_nodes(std::string_view device) {
  return device.starts_with("cuda") || (device == "auto" && base::has_nvidia_gpu()) ? 10'000 : 200;
}

struct Analyzer::State {
  base::ThreadPool pool;
  EvaluationCache cache{std::size_t{128} << 20};  // Neighbouring positions have much of their trees in common.
  std::deque<Analyst> analysts;
  std::size_t most_trees_a_flight = 1;
};

Analyzer::Analyzer(runtime::Evaluator& evaluator, std::uint64_t nodes) {
  if (evaluator.policy_only()) base::fail("this network has no value head, so it cannot score moves; choose another");
  if (nodes < 1 || nodes > kMostNodes) base::fail("the nodes a move must be from 1 to {}", kMostNodes);
  const auto [batch_size, threads] = evaluator.appetite();
  state_.reset(new State{base::ThreadPool(threads)});
  state_->most_trees_a_flight = std::clamp<std::uint64_t>(kNodesAtOnce / (nodes * kFlights * threads), 1, batch_size);
  for (int i = 0; i < threads; ++i) {
    state_->analysts.emplace_back(evaluator, state_->cache, nodes, state_->most_trees_a_flight);
  }
}

Analyzer::~Analyzer() = default;

std::optional<Analysis> Analyzer::analyze(const Game& game, const Progress& progress, const std::atomic<bool>* stop) {
  Analysis analysis{game, std::vector<Finding>(game.positions().size())};
  const std::size_t even_share = game.moves().size() / (kFlights * state_->analysts.size()) + 1;
  Job job{analysis, progress, stop, std::min(even_share, state_->most_trees_a_flight)};
  state_->pool.for_each(state_->analysts.size(), [&](std::size_t index, int /*thread*/) {
    try {
      state_->analysts[index].run(job);
    } catch (...) {
      job.failed = true;
      throw;
    }
  });
  if (job.is_stopped()) return std::nullopt;
  return analysis;
}

}  // namespace yagura::play
