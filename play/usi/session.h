#pragma once

#include <atomic>
#include <condition_variable>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <random>
#include <string>
#include <string_view>
#include <thread>

#include "play/usi/settings.h"
#include "play/usi/text.h"
#include "search/book.h"
#include "search/mate/solver.h"
#include "search/rollout.h"
#include "search/searcher.h"

namespace yagura::play::usi {

// The engine's side of a USI conversation. One thread hands it lines, and none of them is an error for that thread:
// what goes wrong is told in an `info string`, and every `go` still gets its one answer.
class Session {
 public:
  // Receives each line, without its end. Calls come from several threads, but one at a time.
  using Output = std::function<void(std::string_view line)>;
  using Opener = std::function<std::unique_ptr<runtime::Evaluator>(const NetworkChoice&)>;
  using RolloutReader = std::function<std::vector<float>(const std::string& path)>;

  static constexpr std::size_t kLongestLine = std::size_t{1} << 20;

  Session(Output output, Opener opener, RolloutReader read_rollout = {})
      : output_(std::move(output)), opener_(std::move(opener)), read_rollout_(std::move(read_rollout)) {}
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;
  ~Session() { stop(); }

  // False after `quit`.
  bool handle(std::string_view line);
  // At the end of the input: lets a search that has a limit finish, and stops any other.
  void finish();

 private:
  void dispatch(std::string_view command, std::string_view arguments);
  void introduce();
  void get_ready();
  void load();
  void load_rollout_policy();
  void set_position(std::string_view arguments);
  void go(std::string_view arguments);
  void start_search(const Go& go, search::Instant start);
  void start_mate_search(const Go& go);
  bool answer_from_book(const Go& go);
  search::Limits limits_of(const Go& go) const;
  void ponder_hit(std::string_view arguments);
  void stop();

  void say(std::string_view line);
  void say_report(const search::Report& report, const Settings& settings);
  // Gives the answer that a `go` is owed, or keeps it for later if that `go` must not be answered yet.
  void answer_when_allowed(std::string line);
  void answer(std::string_view line);
  bool is_thinking();
  void wait_for_answer();

  Output output_;
  Opener opener_;
  RolloutReader read_rollout_;
  Settings settings_;
  std::optional<shogi::Game> game_ = shogi::Game();  // Nothing after a bad `position`.
  bool new_game_ = false;
  std::mt19937_64 random_{std::random_device()()};

  Go last_go_;
  shogi::Color last_mover_ = shogi::kBlack;
  std::optional<std::string> held_answer_;

  std::mutex mutex_;  // Guards output_ and owes_answer_.
  std::condition_variable answered_;
  bool owes_answer_ = false;

  std::string loaded_book_;
  std::optional<search::Book> book_;
  std::string loaded_rollout_;
  std::optional<search::RolloutPolicy> rollout_policy_;
  NetworkChoice loaded_network_;
  std::unique_ptr<runtime::Evaluator> evaluator_;
  std::unique_ptr<search::Searcher> searcher_;
  std::atomic<bool> stop_mate_search_ = false;
  std::jthread mate_search_;
};

}  // namespace yagura::play::usi
