#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "play/match/engine.h"
#include "play/match/score.h"

namespace yagura::play {

struct MatchSettings {
  std::array<EngineSpec, 2> engines;
  GameRules rules;
  // Each as `position` takes it, and played twice with the colours swapped. They are reused if there are too few.
  std::vector<std::string> openings{"startpos"};
  int games = 100;  // Even.
  int concurrency = 1;
  std::optional<Sprt> sprt;  // Ends the match as soon as it has a verdict.
  base::Path folder;         // For the results and the records; empty keeps nothing.
  bool resume = false;
};

struct GameResult {
  int index = 0;  // From 0. The first engine has Black in the even games.
  Points points = Points::kDraw;
  std::string ending;
  std::string fault;  // What the loser did wrong, if anything.
  int moves = 0;
};

struct MatchStanding {
  std::array<std::string, 2> names;
  Score score;
  std::array<int, 2> faults{};  // Games that each engine lost by a crash, on time or by a foul.
  Sprt::Verdict verdict = Sprt::Verdict::kUndecided;
};

// `on_game` is told of each game played, one call at a time, and `on_start` of the standing before the first. Throws a
// base::Error if the settings are wrong, an engine cannot be started at all or the folder cannot be written.
MatchStanding run_match(const MatchSettings& settings,
                        const std::function<void(const GameResult&, const MatchStanding&)>& on_game,
                        const std::function<void(const MatchStanding&)>& on_start = {});

// One line of JSON, as in the folder's results.jsonl.
std::string to_json(const GameResult& result);

}  // namespace yagura::play
