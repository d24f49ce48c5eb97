#pragma once

// One network in training on one device.

#include <memory>

#include "trainer/batch.h"
#include "trainer/optimizer.h"
#include "trainer/tape.h"
#include "weights/network.h"

namespace yagura::trainer {

using Scores = ops::Scores<double>;

// What training minimises, without the weights' decay.
inline double mean_loss(const Scores& scores) {
  return (scores.sums[Scores::kPolicyLoss] + scores.sums[Scores::kValueLoss]) / scores.sums[Scores::kPositions];
}

// All that a learner needs to carry on.
struct LearnerState {
  weights::Tensors weights;
  weights::Tensors velocities;  // Those that are missing are zero.
  weights::Tensors averages;
  ops::Verdict verdict;
};

// learn(), update() and test() only queue work; the functions that return something wait for it.
class Learner {
 public:
  // Every batch has `boards` positions.
  Learner(std::unique_ptr<Device> device, const weights::Network& network, const Method& method, int boards);

  // Adds the batch's gradient to the step's. A step is Method::parts of these, and then update().
  void learn(const Batch& batch);
  void update(const ops::Rates& rates);
  // Scores the batch with the norms' running statistics. It may be short.
  void test(const Batch& batch);

  // The sums over this rank's batches since the last call.
  Scores take_scores();
  ops::Verdict verdict() { return device_->download(optimizer_.verdict(), 1).front(); }
  // What learn() has gathered, which is then dropped. The norms' running statistics hold the batch's moments.
  weights::Tensors take_gradients();

  LearnerState state();
  void restore(const LearnerState& state);

  const Device& device() const { return *device_; }
  int boards() const { return boards_; }

 private:
  void upload(const Batch& batch);
  void forward(bool training);
  weights::Tensors download(const float* values, std::size_t size);

  std::unique_ptr<Device> device_;
  int boards_;
  Parameters parameters_;
  Optimizer optimizer_;
  Tape tape_;
  shogi::BoardView* views_;
  ops::Target* targets_;
  ops::Candidate* candidates_;
  ops::Loss::Score* scores_;
  Scores* totals_;
  std::function<void()> learn_;
  std::function<void()> update_;
  std::function<void()> test_;
};

}  // namespace yagura::trainer
