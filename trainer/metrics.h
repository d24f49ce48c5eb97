#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>

#include "trainer/ops/loss.h"

namespace yagura::trainer {

// Means over positions. A field is empty if nothing was measured: no test data, no value head, no decisive game.
struct Measures {
  std::optional<double> policy_loss;
  std::optional<double> value_loss;   // To the mixed target.
  std::optional<double> result_loss;  // Cross-entropy to the result alone, whatever the run's options.
  std::optional<double> policy_accuracy;
  std::optional<double> value_accuracy;
};

Measures measures_of(const ops::Scores<double>& scores, bool value_head);

// One line of metrics.jsonl.
struct Metrics {
  std::int64_t step = 0;
  double epoch = 0;
  double seconds = 0;
  double learning_rate = 0;
  double gradient_norm = 0;
  int skipped_steps = 0;
  Measures train;  // Since the line before.
  Measures test;
};

std::string to_json(const Metrics& metrics);

// Train and test side by side.
std::string table_heading();
std::string table_row(const Metrics& metrics);

// A sentence, if the value head has gone on improving on the training data without improving on the test data.
std::optional<std::string> overfitting_warning(std::span<const Metrics> history);

}  // namespace yagura::trainer
