#pragma once

#include <atomic>
#include <cmath>
#include <memory>
#include <vector>

#include "base/error.h"
#include "runtime/evaluator.h"

namespace yagura::tests {

// Levers that a test can pull while a search runs.
struct EvaluatorControls {
  std::atomic<bool> failing = false;
  std::atomic<bool> blocked = false;  // Batches do not finish until release().
  std::atomic<int> waiting = 0;       // Batches that have met the block.
  std::atomic<int> evaluated = 0;
  bool policy_only = false;
  int favourite_label = -1;  // Its move gets a prior 0.1% above the others'.

  void release() {
    blocked = false;
    blocked.notify_all();
  }
};

// Even priors, and a value by the count of material, so that tests know what the right move is.
class MaterialEvaluator : public runtime::Evaluator {
 public:
  explicit MaterialEvaluator(EvaluatorControls& controls) : controls_(controls) {}

  std::unique_ptr<runtime::Batch> make_batch(int capacity, int labels_each) override {
    return std::make_unique<Batch>(controls_, capacity, labels_each);
  }
  Appetite appetite() const override { return {16, 1}; }
  bool policy_only() const override { return controls_.policy_only; }
  std::string description() const override { return "material"; }

 private:
  class Batch : public runtime::Batch {
   public:
    Batch(EvaluatorControls& controls, std::size_t capacity, std::size_t labels_each)
        : controls_(controls),
          views_(capacity),
          starts_(capacity + 1),
          labels_(capacity * labels_each),
          priors_(labels_.size()),
          values_(capacity) {
      storage_ = {views_, starts_, labels_, priors_, values_};
    }

    void submit(float /*temperature*/) override {}
    void wait() override {
      if (controls_.blocked) ++controls_.waiting;
      controls_.blocked.wait(true);
      if (controls_.failing) base::fail("the device fell off the bus");
      controls_.evaluated += size();
      for (int i = 0; i < size(); ++i) {
        values_[i] = controls_.policy_only ? 0.5F : 1 / (1 + std::exp(-material(views_[i]) / 16));
        for (std::uint32_t j = starts_[i]; j < starts_[i + 1]; ++j) {
          priors_[j] =
              (labels_[j] == controls_.favourite_label ? 1.001F : 1) / static_cast<float>(starts_[i + 1] - starts_[i]);
        }
      }
    }

   private:
    static float material(const shogi::BoardView& view) {
      constexpr float kOnBoard[] = {0, 1, 3, 4, 5, 8, 10, 6, 0, 6, 6, 6, 6, 10, 12, 0};
      constexpr float kInHand[] = {1, 3, 4, 5, 6, 8, 10};
      float sum = 0;
      for (const int piece : view.squares) sum += piece < 16 ? kOnBoard[piece] : -kOnBoard[piece - 16];
      for (int i = 0; i < 7; ++i) sum += kInHand[i] * static_cast<float>(view.hands[0][i] - view.hands[1][i]);
      return sum;
    }

    EvaluatorControls& controls_;
    std::vector<shogi::BoardView> views_;
    std::vector<std::uint32_t> starts_;
    std::vector<std::uint16_t> labels_;
    std::vector<float> priors_;
    std::vector<float> values_;
  };

  EvaluatorControls& controls_;
};

}  // namespace yagura::tests
