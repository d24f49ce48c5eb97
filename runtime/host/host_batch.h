#pragma once

#include <vector>

#include "runtime/evaluator.h"

namespace yagura::runtime {

// A batch in ordinary memory.
class HostBatch : public Batch {
 protected:
  HostBatch(int capacity, int labels_each);

  std::span<const std::uint16_t> labels(int index) const {
    return std::span(labels_).subspan(label_starts_[index], label_starts_[index + 1] - label_starts_[index]);
  }
  // Sets a position's priors to the softmax of its labels' logits. Returns false if one of them is not finite.
  bool set_priors(int index, const float* logits_by_label, float temperature);

 private:
  std::vector<shogi::BoardView> positions_;
  std::vector<std::uint32_t> label_starts_;
  std::vector<std::uint16_t> labels_;
  std::vector<float> priors_;
  std::vector<float> values_;
};

}  // namespace yagura::runtime
