#pragma once

// The optimisers' passes, over the flat arrays that trainer/layout.h describes.
// Whether a step counts is decided on the device, so that the host never has to wait for one.
// Unless a pass says otherwise, an item is a group.

#include <cstdint>

#include "trainer/ops/lanes.h"

namespace yagura::trainer::ops {

// Lifts gradients clear of fp16's smallest numbers, and still leaves room for a weight's gradient of 64.
constexpr float kFullLossScale = 1024;

// Written by Judge alone.
struct Verdict {
  float loss_scale = kFullLossScale;
  std::int32_t clean_steps = 0;  // Since the scale last changed.
  std::int32_t skipped_steps = 0;
  std::int32_t finite = 1;  // Of the latest step, as are the next two.
  float gradient_norm = 0;
  float clip_factor = 1;
};

// What the host sets for each step.
struct Rates {
  float learning = 0;
  float statistics = 0.1F;  // The batch's share in the running statistics.
  float average = 0;        // The new weights' share in the averaged weights.
};

// Adds a partial batch's gradients and moments to the step's.
struct Gather : ItemPass {
  std::size_t matrices_end;
  std::size_t learned_end;
  float share;
  const void* matrix_gradients;
  const float* rest;  // From matrices_end on.
  const Verdict* verdict;
  float* sums;

  template <class S>
  YAGURA_PASS void run(std::size_t group) const {
    const std::size_t i = group * kLanes;
    const Lanes before = load<float>(sums, group);
    const float unscaled = share / verdict->loss_scale;
    const Lanes values =
        i < matrices_end ? load<S>(matrix_gradients, group) : load<float>(rest + (i - matrices_end), 0);
    store<float>(sums, group, before + values * (i < learned_end ? unscaled : share));
  }
};

// Adds up the squares in each run of `groups` groups.
struct SumSquares : TeamPass {
  int groups;
  const float* values;
  float* sums;

  template <class S, class Team>
  YAGURA_PASS void run(std::size_t index, const Team& team) const {
    Lanes squares{};
    for (int i = team.lane(); i < groups; i += Team::kSize) {
      const Lanes own = load<float>(values, index * groups + i);
      squares = squares + own * own;
    }
    float sum = 0;
    for (const float lane : squares.lane) sum += lane;
    sum = team.sum(sum);
    if (team.lane() == 0) sums[index] = sum;
  }
};

// Adds up each run of `length` values.
struct SumRuns : TeamPass {
  int length;
  const float* values;
  float* sums;

  template <class S, class Team>
  YAGURA_PASS void run(std::size_t index, const Team& team) const {
    float sum = 0;
    for (int i = team.lane(); i < length; i += Team::kSize) sum += values[index * length + i];
    sum = team.sum(sum);
    if (team.lane() == 0) sums[index] = sum;
  }
};

// Decides on a step, from the runs of its squared gradients and moments. There is one item.
struct Judge : TeamPass {
  int gradient_runs;
  int runs;
  float clip;  // 0 for none.
  const float* squares;
  Verdict* verdict;

  template <class S, class Team>
  YAGURA_PASS void run(std::size_t /*index*/, const Team& team) const {
    constexpr int kStepsToRecover = 200;
    float gradients = 0;
    float all = 0;
    for (int i = team.lane(); i < runs; i += Team::kSize) {
      gradients += i < gradient_runs ? squares[i] : 0;
      all += squares[i];
    }
    const float norm = sqrtf(team.sum(gradients));
    const bool finite = is_finite(team.sum(all));
    if (team.lane() != 0) return;
    verdict->finite = finite ? 1 : 0;
    verdict->gradient_norm = finite ? norm : 0;
    verdict->clip_factor = clip > 0 && norm > clip ? clip / norm : 1;
    if (!finite) {
      ++verdict->skipped_steps;
      verdict->clean_steps = 0;
      verdict->loss_scale = fmaxf(verdict->loss_scale / 2, 1);
    } else if (++verdict->clean_steps == kStepsToRecover) {
      verdict->clean_steps = 0;
      verdict->loss_scale = fminf(verdict->loss_scale * 2, kFullLossScale);
    }
  }
};

// Muon's first half: replaces each gradient by its Nesterov direction.
struct MuonMomentum : ItemPass {
  const Verdict* verdict;
  float* gradients;
  float* velocities;

  template <class S>
  YAGURA_PASS void run(std::size_t group) const {
    constexpr float kMomentum = 0.95F;
    const Lanes gradient = load<float>(gradients, group) * verdict->clip_factor;
    const Lanes velocity = load<float>(velocities, group) * kMomentum + gradient;
    if (verdict->finite == 0) return;
    store<float>(velocities, group, velocity);
    store<float>(gradients, group, gradient + velocity * kMomentum);
  }
};

// Converts to the type of activations. With `squares`, each matrix of `groups` groups is first scaled to a norm of 1.
struct Narrow : ItemPass {
  const float* values;
  void* narrow;
  const float* squares = nullptr;
  std::uint32_t groups = 1;

  template <class S>
  YAGURA_PASS void run(std::size_t group) const {
    const float norm = squares == nullptr ? 1 : sqrtf(squares[static_cast<std::uint32_t>(group) / groups]) + 1e-12F;
    store<S>(narrow, group, load<float>(values, group) * (1 / norm));
  }
};

struct Copy : ItemPass {
  const void* from;
  void* to;

  template <class S>
  YAGURA_PASS void run(std::size_t i) const {
    static_cast<Group<S>*>(to)[i] = fetch<S>(from, i);
  }
};

// Moves each weight, by Muon below `muon_end` and by Nesterov's SGD from there, and clears its gradient.
struct Descend : ItemPass {
  std::size_t muon_end;
  std::size_t matrices_end;
  float momentum;
  float decay;
  const Verdict* verdict;
  const Rates* rates;
  const void* muon_directions;
  float* gradients;
  float* velocities;
  float* weights;
  void* matrices;   // The products' copy of the weights.
  float* averages;  // Or null.

  template <class S>
  YAGURA_PASS void run(std::size_t group) const {
    constexpr float kMuonRate = 0.2F;
    constexpr float kMuonDecay = 0.05F;
    const std::size_t i = group * kLanes;
    const Rates rate = *rates;
    const bool finite = verdict->finite != 0;
    Lanes weight = load<float>(weights, group);
    Lanes direction;
    if (i < muon_end) {
      direction = (load<S>(muon_directions, group) + weight * kMuonDecay) * kMuonRate;
    } else {
      const Lanes gradient = load<float>(gradients, group) * verdict->clip_factor + weight * decay;
      const Lanes velocity = load<float>(velocities, group) * momentum + gradient;
      if (finite) store<float>(velocities, group, velocity);
      direction = gradient + velocity * momentum;
    }
    if (finite) weight = weight - direction * rate.learning;
    store<float>(gradients, group, {});
    store<float>(weights, group, weight);
    if (i < matrices_end) store<S>(matrices, group, weight);
    if (averages == nullptr) return;
    const Lanes average = load<float>(averages, group);
    store<float>(averages, group, average + (weight - average) * rate.average);
  }
};

// Moves each channel's running (mean, variance) toward the step's (mean, mean square), and clears those.
// An item is a channel.
struct TrackStatistics : ItemPass {
  const Verdict* verdict;
  const Rates* rates;
  float* moments;
  float* running;

  template <class S>
  YAGURA_PASS void run(std::size_t channel) const {
    const std::size_t i = 2 * channel;
    if (verdict->finite != 0) {
      const float variance = fmaxf(moments[i + 1] - moments[i] * moments[i], 0);
      running[i] += rates->statistics * (moments[i] - running[i]);
      running[i + 1] += rates->statistics * (variance - running[i + 1]);
    }
    moments[i] = 0;
    moments[i + 1] = 0;
  }
};

}  // namespace yagura::trainer::ops
