#pragma once

#include <cstddef>
#include <functional>

#include "runtime/evaluator.h"
#include "shogi/hcpe_file.h"

namespace yagura::runtime {

// Means over the positions. The policy is taken over all of a network's labels, legal or not.
struct Score {
  std::size_t positions = 0;
  double policy_accuracy = 0;  // How often the top label is the move played.
  double policy_loss = 0;      // Cross-entropy on the move played.
  double value_accuracy = 0;   // How often the side given more than 0.5 won, draws left out.
  double value_loss = 0;       // Binary cross-entropy on the result.
};

// `progress` is told how many positions are done.
Score score(Evaluator& evaluator, const shogi::HcpeFile& data, const std::function<void(std::size_t)>& progress = {});

}  // namespace yagura::runtime
