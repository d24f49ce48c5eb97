#pragma once

// Both heads' losses, their gradients and their accuracies, in one pass.

#include <cstdint>

#include "trainer/ops/lanes.h"

namespace yagura::trainer::ops {

// One term of a policy target.
struct Candidate {
  std::int32_t label;
  float share;  // A position's shares add up to 1.
};

struct Target {
  std::uint32_t first = 0;  // Of its candidates.
  std::uint16_t count = 0;  // None: the position trains the value alone.
  std::uint16_t played = 0;
  float value = -1;  // The win rate to learn. Below 0, the position only fills the batch.
  float result = 0;  // 1, 0.5 or 0 for the mover.
};

// Sums over positions.
template <class Number>
struct Scores {
  enum Field { kPositions, kMoves, kDecisive, kPolicyLoss, kValueLoss, kResultLoss, kRightMoves, kRightWinners, kAll };
  Number sums[kAll];
};

struct Loss : TeamPass {
  using Score = Scores<float>;

  int planes;          // The logits are [position][square][padded(planes)], and a label is plane * 81 + square.
  bool squared_error;  // For the value, in place of cross-entropy, and on AlphaGo Zero's scale of -1 to 1.
  const Target* targets;
  const Candidate* candidates;
  const float* loss_scale;  // Gradients are of the batch's mean loss times this.
  const void* logits;
  const void* values;  // [position][kLanes] with the logit first, or null without a value head.
  void* logits_gradient;
  void* values_gradient;
  Score* scores;  // One a position.

  template <class S, class Team>
  YAGURA_PASS void run(std::size_t position, const Team& team) const {
    const Target target = targets[position];
    const float weight = target.value < 0 ? 0 : *loss_scale / static_cast<float>(count);
    Score score{};
    score_policy<S>(position, target, target.count == 0 ? 0 : weight, team, score);
    if (team.lane() != 0) return;
    if (values != nullptr) score_value<S>(position, target, weight, score);
    score.sums[Score::kPositions] = 1;
    scores[position] = target.value < 0 ? Score{} : score;
  }

  template <class S, class Team>
  YAGURA_PASS void score_policy(std::size_t position, Target target, float weight, const Team& team,
                                Score& score) const {
    const int width = padded(planes);
    const int size = kSquares * width;
    const S* row = static_cast<const S*>(logits) + position * size;
    S* gradient = static_cast<S*>(logits_gradient) + position * size;
    const auto place = [&](int label) { return label % kSquares * width + label / kSquares; };
    // Widths are powers of two.
    const auto logit = [&](int i) { return (i & (width - 1)) < planes ? static_cast<float>(row[i]) : -INFINITY; };

    float top = -INFINITY;
    for (int i = team.lane(); i < size; i += Team::kSize) top = fmaxf(top, logit(i));
    top = team.max(top);
    float total = 0;
    float tops = 0;  // Logits in fp16 do tie, and then share the credit.
    for (int i = team.lane(); i < size; i += Team::kSize) {
      total += expf(logit(i) - top);
      tops += logit(i) == top ? 1 : 0;
    }
    tops = team.sum(tops);
    const float log_total = top + logf(team.sum(total));
    for (int i = team.lane(); i < size; i += Team::kSize) {
      gradient[i] = static_cast<S>(expf(logit(i) - log_total) * weight);
    }
    team.sync();  // Another thread may have written the places that are corrected below.
    float loss = 0;
    for (int i = team.lane(); i < target.count; i += Team::kSize) {
      const Candidate candidate = candidates[target.first + i];
      const int at = place(candidate.label);
      gradient[at] = static_cast<S>((expf(logit(at) - log_total) - candidate.share) * weight);
      loss += candidate.share * (log_total - logit(at));
    }
    score.sums[Score::kPolicyLoss] = team.sum(loss);
    score.sums[Score::kMoves] = target.count > 0 ? 1 : 0;
    score.sums[Score::kRightMoves] = target.count > 0 && logit(place(target.played)) == top ? 1 / tops : 0;
  }

  template <class S>
  YAGURA_PASS void score_value(std::size_t position, Target target, float weight, Score& score) const {
    const float logit = load<S>(values, position).lane[0];
    const float rate = sigmoid(logit);
    const float softplus = fmaxf(logit, 0) + log1pf(expf(-fabsf(logit)));
    const float error = rate - target.value;
    Lanes gradient{};
    gradient.lane[0] = weight * (squared_error ? 8 * error * rate * (1 - rate) : error);
    store<S>(values_gradient, position, gradient);
    const bool decisive = target.result != 0.5F;
    score.sums[Score::kValueLoss] = squared_error ? 4 * error * error : softplus - target.value * logit;
    score.sums[Score::kResultLoss] = softplus - target.result * logit;
    score.sums[Score::kDecisive] = decisive ? 1 : 0;
    score.sums[Score::kRightWinners] = decisive && (logit >= 0) == (target.result > 0.5F) ? 1 : 0;
  }
};

// Adds a batch's scores to running totals, unless a loss is not finite. An item is a field.
struct AddScores : TeamPass {
  int positions;
  const Loss::Score* scores;
  Scores<double>* totals;

  template <class S, class Team>
  YAGURA_PASS void run(std::size_t field, const Team& team) const {
    float sum = 0;
    float losses = 0;
    for (int i = team.lane(); i < positions; i += Team::kSize) {
      sum += scores[i].sums[field];
      losses += scores[i].sums[Loss::Score::kPolicyLoss] + scores[i].sums[Loss::Score::kResultLoss];
    }
    sum = team.sum(sum);
    if (is_finite(team.sum(losses)) && team.lane() == 0) totals->sums[field] += sum;
  }
};

}  // namespace yagura::trainer::ops
