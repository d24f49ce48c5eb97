#include "trainer/learner.h"

#include <stdexcept>

#include "shogi/movegen.h"
#include "trainer/model.h"

namespace yagura::trainer {

Learner::Learner(std::unique_ptr<Device> device, const weights::Network& network, const Method& method, int boards)
    : device_(std::move(device)),
      boards_(boards),
      parameters_(*device_, network.architecture),
      optimizer_(*device_, parameters_, method),
      tape_(*device_, parameters_, boards),
      views_(device_->allocate<shogi::BoardView>(boards)),
      targets_(device_->allocate<ops::Target>(boards)),
      candidates_(device_->allocate<ops::Candidate>(std::size_t{shogi::kMaxLegalMoves} * boards)),
      scores_(device_->allocate<ops::Loss::Score>(boards)),
      totals_(device_->allocate<Scores>(1)),
      learn_(device_->record([this] {
        forward(true);
        tape_.backward();
        optimizer_.gather();
      })),
      update_(device_->record([this] { optimizer_.step(); })),
      test_(device_->record([this] { forward(false); })) {
  ops::Loss loss{};
  loss.count = boards;
  loss.squared_error = method.squared_error;
  loss.targets = targets_;
  loss.candidates = candidates_;
  loss.loss_scale = &optimizer_.verdict()->loss_scale;
  loss.scores = scores_;
  write_model(tape_, network.architecture, views_, loss);
  restore({network.tensors});
}

void Learner::forward(bool training) {
  tape_.forward(training);
  device_->run(ops::AddScores{{Scores::kAll}, boards_, scores_, totals_});
}

void Learner::upload(const Batch& batch) {
  const std::size_t boards = boards_;
  if (batch.views.size() > boards || batch.candidates.size() > shogi::kMaxLegalMoves * boards) {
    throw std::logic_error("the batch is larger than the learner's");
  }
  std::vector<ops::Target> targets = batch.targets;
  targets.resize(boards);
  device_->upload<shogi::BoardView>(views_, batch.views);
  device_->upload<ops::Target>(targets_, targets);
  device_->upload<ops::Candidate>(candidates_, batch.candidates);
}

void Learner::learn(const Batch& batch) {
  upload(batch);
  learn_();
}

void Learner::update(const ops::Rates& rates) {
  device_->upload<ops::Rates>(optimizer_.rates(), {&rates, 1});
  update_();
}

void Learner::test(const Batch& batch) {
  upload(batch);
  test_();
}

Scores Learner::take_scores() {
  const Scores scores = device_->download(totals_, 1).front();
  const Scores none{};
  device_->upload<Scores>(totals_, {&none, 1});
  return scores;
}

weights::Tensors Learner::download(const float* values, std::size_t size) {
  return parameters_.layout.unflatten(device_->download(values, values == nullptr ? 0 : size));
}

weights::Tensors Learner::take_gradients() {
  weights::Tensors gradients = download(optimizer_.sums(), parameters_.layout.size);
  device_->upload<float>(optimizer_.sums(), std::vector<float>(parameters_.layout.size));
  return gradients;
}

LearnerState Learner::state() {
  const Layout& layout = parameters_.layout;
  return {download(parameters_.values, layout.size), download(optimizer_.velocities(), layout.learned_end),
          download(optimizer_.averages(), layout.learned_end), verdict()};
}

void Learner::restore(const LearnerState& state) {
  const Layout& layout = parameters_.layout;
  const auto put = [&](float* to, const weights::Tensors& tensors, std::size_t size) {
    if (to != nullptr) device_->upload<float>(to, {layout.flatten(tensors).data(), size});
  };
  put(parameters_.values, state.weights, layout.size);
  put(optimizer_.velocities(), state.velocities, layout.learned_end);
  put(optimizer_.averages(), state.averages, layout.learned_end);
  device_->upload<ops::Verdict>(optimizer_.verdict(), {&state.verdict, 1});
  device_->run(ops::Narrow{{layout.matrices_end / ops::kLanes}, parameters_.values, parameters_.matrices});
}

}  // namespace yagura::trainer
