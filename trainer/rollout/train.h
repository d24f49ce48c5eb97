#pragma once

// Training the rollout policy of search/rollout.h, on one thread.

#include <cstdint>
#include <string>

#include "trainer/train.h"

namespace yagura::trainer {

constexpr const char* kRolloutNet = "rollout";

struct RolloutOutcome {
  base::Path model;
  std::uint64_t positions = 0;
  double after_a_move = 0;  // The share of them whose last move is known. Shuffled files have none.
  // The rest are on the test positions, or without any, on the training positions.
  std::uint64_t tested = 0;
  double policy_accuracy = 0;
  double policy_loss = 0;
  double rollouts_a_second = 0;  // Of processor time.
  double plies_a_rollout = 0;
};

// Takes the data, test, epochs, lr and seed of the settings, and throws a base::Error if any other is set.
RolloutOutcome train_rollout(const Settings& settings, const Session& session);

}  // namespace yagura::trainer
