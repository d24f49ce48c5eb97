#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "play/selfplay/selfplay.h"
#include "trainer/settings.h"

namespace yagura::trainer::reinforce {

// All that decides what the loop learns. The names are those of `yagura reinforce`'s options.
struct Plan {
  std::string net;   // Empty: that of `init`, or else resnet10x128.
  std::string init;  // A network to start from.
  std::string openings;
  int generations = 10;
  play::SelfPlaySettings self_play{.games = 10'000};

  int window = 5;    // The generations whose games are trained on.
  double reuse = 3;  // Positions trained on, for each new one.
  int batch = 1024;
  double lr = 0;  // 0 is 0.05, or 0.01 with `init`.
  double weight_decay = 1e-4;
  std::string optimizer = "sgd";
  std::string loss = "cross-entropy";
  double eval_mix = 0.5;

  int match_games = 400;
  int match_playouts = 0;  // 0 is those of self-play.
  double gate = 0.55;
};

std::vector<play::Setting> settings_of(Plan& plan);

// Throws a base::Error for whatever would otherwise fail only after hours of self-play.
void check(Plan plan, int ranks);

// A generation's training, but for its files, its length and its seed.
Settings training_of(const Plan& plan);

}  // namespace yagura::trainer::reinforce
