#pragma once

// The one test that cheaper arithmetic must pass before it plays.

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "runtime/evaluator.h"

namespace yagura::shogi {
class Position;
}

namespace yagura::runtime {

// A position with the labels of its legal moves.
struct Sample {
  shogi::BoardView position;
  std::vector<std::uint16_t> labels;
};

// The labels are in the order of shogi::legal_moves().
Sample sample_of(const shogi::Position& position);

struct Agreement {
  static constexpr double kMostPolicyKl = 3e-3;
  static constexpr double kMostValueError = 0.005;

  // Means over the positions, at temperature 1.
  double policy_kl = 0;
  double value_error = 0;
  double same_best_move = 0;

  bool passes() const { return policy_kl <= kMostPolicyKl && value_error <= kMostValueError; }
};

// Called with the number of positions done so far, by one thread at a time.
using OnProgress = std::function<void(std::size_t)>;

// How far `candidate` strays from `reference` on at least one sample. An evaluator's base::Error passes through.
Agreement compare(Evaluator& reference, Evaluator& candidate, std::span<const Sample> samples,
                  const OnProgress& on_progress = {});

}  // namespace yagura::runtime
