#pragma once

// Training games of a network against itself.

#include <array>
#include <string>
#include <vector>

#include "play/selfplay/hall.h"
#include "play/selfplay/resignation.h"
#include "play/selfplay/setting.h"
#include "play/selfplay/shards.h"

namespace yagura::play {

struct SelfPlaySettings {
  int games = 1000;
  int playouts = 400;
  std::string root = "auto";
  Exploration exploration;
  double policy_temperature = 1;
  int max_moves = 320;
  int mate_nodes = 500;
  double played_out = 0.1;
  double wrong_resignations = 0.05;
  int shard_games = 1000;
  std::uint64_t seed = 0;
};

std::vector<Setting> settings_of(SelfPlaySettings& settings);
std::vector<Setting> settings_of(HallSize& size);

// Throws a base::Error if a setting is impossible, or an opening cannot be stored in hcpe3.
void check(SelfPlaySettings settings, std::span<const std::string> openings);

struct SelfPlayTally {
  std::int64_t games = 0;
  std::int64_t positions = 0;             // With a policy to learn.
  std::array<std::int64_t, 3> results{};  // By shogi::Result.
  std::int64_t resigned = 0;
  float resign_below = 0;  // The latest threshold.
  HallUsage usage;         // Filled in at the end.
};

struct SelfPlaySession {
  base::Path folder;
  base::Path records;                     // A folder for a CSA file of each game, or empty.
  std::span<const std::string> openings;  // As `position` takes them. With none, games start from the beginning.
  HallSize size;
  Steward steward;
};

// Adds shards to the folder. `resignation` carries what is known of comebacks from one call to the next.
SelfPlayTally self_play(runtime::Evaluator& evaluator, const SelfPlaySettings& settings, const SelfPlaySession& session,
                        Resignation& resignation);

}  // namespace yagura::play
