#pragma once

// What a run has done so far: the content of its run.json.

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "play/match/score.h"
#include "trainer/reinforce/plan.h"

namespace yagura::trainer::reinforce {

struct Generation {
  int number = 0;  // From 1; the starting network is 0.
  std::int64_t games = 0;
  std::int64_t positions = 0;
  std::vector<std::string> skipped;  // The damage of each shard that its training left out.
  double policy_loss = 0;
  double value_loss = 0;
  int opponent = 0;
  play::Score score;
  bool promoted = false;
  std::optional<play::Score> against_start;  // Played by the network that a run ends with.
};

struct Ledger {
  Plan plan;
  std::vector<Generation> generations;

  int best() const;
  // Each network's, from generation 0 on: its match added to its opponent's rating. A clean sweep stays finite.
  std::vector<play::Elo> ratings() const;
};

std::string to_json(const Ledger& ledger);
// Errors name the cause but not the file.
Ledger parse_ledger(std::string_view text);

// Replaces the stored settings that the user has given again. Throws a base::Error if one fixes the run's start.
void amend(Plan& stored, Plan given, const std::function<bool(const char* name)>& was_given);

// A line about one generation, for people or as JSON.
std::string describe(const Ledger& ledger, int generation, bool json);
std::string report_page(const Ledger& ledger);

}  // namespace yagura::trainer::reinforce
