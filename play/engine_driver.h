#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "shogi/record.h"

namespace yagura::play {

// An engine's answer to `go`. Nothing in it has been checked against the position.
struct Reply {
  std::string move;  // As written: a move, `resign`, `win` or rubbish.
  shogi::Move ponder = shogi::kNoMove;
  std::optional<int> eval;  // From the engine's view.
  std::vector<shogi::Move> pv;

  // The move with its eval and the legal part of its line, as a record keeps them. The move must be legal.
  shogi::RecordMove annotated(const shogi::Position& before) const;
};

// The side of USI that asks for moves, whatever carries the lines. It never blocks.
class EngineDriver {
 public:
  explicit EngineDriver(std::function<void(const std::string& line)> send) : send_(std::move(send)) {}

  // `limits` is what follows `go`. If the engine is pondering, the game's last move decides between hit and miss.
  void think(const shogi::Game& game, const std::string& limits);
  // Has it think about `game` continued by `guess`, if that is legal and does not end the game.
  void ponder(const shogi::Game& game, shogi::Move guess, const std::string& limits, int move_limit);
  // Ends any search, and will drop its answer.
  void stop();
  // Whether the engine owes a `bestmove`.
  bool busy() const { return searching_; }

  // Takes a line from the engine, and gives the answer to think() when this line completes it.
  std::optional<Reply> hear(std::string_view line);

 private:
  void go(std::string position, std::string go);
  void hear_info(std::string_view words);

  std::function<void(const std::string&)> send_;
  Reply reply_;
  shogi::Move guess_ = shogi::kNoMove;  // Set while it ponders.
  bool searching_ = false;
  bool unwanted_ = false;
  std::vector<std::string> queued_;  // Held back until the unwanted answer has come.
};

// NAME=VALUE, as users type an engine's option.
struct EngineOption {
  explicit EngineOption(std::string_view text);
  std::string command() const;

  std::string name;
  std::string value;
};

}  // namespace yagura::play
