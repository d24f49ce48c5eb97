#pragma once

// The search with its threads and its clock, for playing and analysing. To drive many trees from one thread, as
// self-play does, use tree.h and playouts.h directly.

#include <cstdint>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "runtime/evaluator.h"
#include "search/options.h"
#include "search/report.h"
#include "shogi/game.h"

namespace yagura::search {

class Run;
struct Workshop;

// The first limit reached ends the search. With none, only stop() does.
struct Limits {
  std::optional<Clock> clock;
  std::optional<Milliseconds> move_time;
  std::uint64_t playouts = 0;  // With one thread and no other limit, the search is reproducible.
  int depth = 0;               // The length of the best line.

  bool any() const { return clock || move_time || playouts > 0 || depth > 0; }
};

struct Request {
  shogi::Game game = shogi::Game();  // The whole game, since repetition depends on it.
  Limits limits;
  bool ponder = false;                    // The limits wait for ponder_hit(), and so does the answer.
  std::vector<shogi::Move> search_moves;  // Only these are tried at the root. If none of them is legal, all moves are.
  Instant start = now();                  // When the clock started.
};

// Called on the search's own thread, so they must not throw, nor call anything of the searcher but stop().
struct Listener {
  std::function<void(const Report&)> progress;
  std::function<void(const Report&)> finished;  // Exactly once a search, also after a failure.
};

// stop() and ponder_hit() may be called from any thread; the rest from one at a time. Each of the rest, wait() aside,
// first stops a search that is running.
class Searcher {
 public:
  // The evaluator must outlive the searcher. Throws a base::Error if the resources cannot be had.
  Searcher(runtime::Evaluator& evaluator, const Options& options);
  Searcher(const Searcher&) = delete;
  Searcher& operator=(const Searcher&) = delete;
  ~Searcher();

  // Keeps the tree unless the resources or the tree's rules change. After an error the earlier options still hold.
  void set_options(const Options& options);
  // Forgets the tree and the cached evaluations, in constant time. If the next search is reproducible, it is that of a
  // new searcher.
  void clear();

  // Returns at once. The last tree is reused if the game continues that of the last search.
  void start(Request request, Listener listener);
  // Makes the search finish. It does not wait, and does nothing if there is no search.
  void stop();
  // The guessed move was played: the clock starts now. New limits, if given, replace the request's.
  void ponder_hit(const std::optional<Limits>& limits = std::nullopt);
  // Returns when the search has finished and its threads are gone.
  void wait();

  // start() and wait() in one, for a request with limits. Throws a base::Error if the search fails.
  Report search(Request request);

 private:
  void retire();

  runtime::Evaluator& evaluator_;
  Options options_;
  std::unique_ptr<Workshop> workshop_;
  std::mutex replacing_;  // Keeps run_ in place for stop() and ponder_hit().
  std::unique_ptr<Run> run_;
};

}  // namespace yagura::search
