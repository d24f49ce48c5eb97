#pragma once

// y = activation(norm(x) + skip), where norm is a batch norm or a plain bias, and its gradients.
// Each direction is two passes, one that sums over the batch and one that writes. Nothing but x is kept in between:
// the backward passes work out again what went into the activation.

#include "trainer/ops/lanes.h"
#include "weights/architecture.h"

namespace yagura::trainer::ops {

// One group's columns, from an array that has two numbers a column.
YAGURA_PASS Pairs load_pairs(const float* pairs, std::size_t group) {
  const Lanes halves[2] = {load<float>(pairs, 2 * group), load<float>(pairs, 2 * group + 1)};
  const auto pick = [&](int i) { return halves[i / kLanes].lane[i % kLanes]; };
  return {each_lane([&](int i) { return pick(2 * i); }), each_lane([&](int i) { return pick(2 * i + 1); })};
}

struct Norm {
  const float* learned;     // A (shift, scale) pair a column; or, without statistics, a bias a column.
  const float* statistics;  // A (mean, variance) pair a column, or null.
  bool raw;                 // The pairs are (mean, mean square), as Moments leaves them.

  struct Constants {
    Lanes mean;
    Lanes inverse_deviation;
    Lanes scale;  // norm(x) = x * scale + shift
    Lanes shift;
  };

  YAGURA_PASS Constants constants(int group) const {
    if (statistics == nullptr) return {{}, {}, each_lane([](int) { return 1.0F; }), load<float>(learned, group)};
    const Pairs own = load_pairs(learned, group);
    const Pairs seen = load_pairs(statistics, group);
    const Lanes variance = raw ? seen.second - seen.first * seen.first : seen.second;
    const Lanes inverse = each_lane(
        [&](int i) { return 1 / sqrtf((variance.lane[i] < 0 ? 0 : variance.lane[i]) + weights::kNormEpsilon); });
    const Lanes scale = own.second * inverse;
    return {seen.first, inverse, scale, own.first - seen.first * scale};
  }
};

// Each column's (mean, mean square), which unlike a variance can be averaged over ranks and partial batches.
struct Moments : ColumnPass {
  static constexpr bool kSums = true;
  const void* x;
  float* moments;

  YAGURA_PASS static int constants(int /*group*/) { return 0; }
  template <class S>
  YAGURA_PASS Group<S> read(std::size_t at) const {
    return fetch<S>(x, at);
  }
  template <class S>
  YAGURA_PASS void visit(std::size_t /*at*/, int /*constants*/, const Group<S>& input, Pairs& sums) const {
    const Lanes value = input.wide();
    sums.first = sums.first + value;
    sums.second = sums.second + value * value;
  }
  YAGURA_PASS void finish(std::size_t column, float sum, float squares) const {
    moments[2 * column] = sum / static_cast<float>(rows);
    moments[2 * column + 1] = squares / static_cast<float>(rows);
  }
};

// What the three passes below have in common.
struct AffineLayer : ColumnPass {
  Norm norm;
  Activation activation;
  const void* x;
  const void* skip;  // Or null.

  template <class S>
  YAGURA_PASS Inputs<S> read_with(const void* gradient, std::size_t at) const {
    Inputs<S> inputs{fetch<S>(x, at), {}, {}};
    if (skip != nullptr) inputs.skip = fetch<S>(skip, at);
    if (gradient != nullptr) inputs.gradient = fetch<S>(gradient, at);
    return inputs;
  }

  template <class S>
  YAGURA_PASS static Lanes before_activation(const Norm::Constants& constants, const Inputs<S>& inputs) {
    return inputs.x.wide() * constants.scale + constants.shift + inputs.skip.wide();
  }
};

struct Affine : AffineLayer {
  static constexpr bool kSums = false;
  void* y;

  YAGURA_PASS Norm::Constants constants(int group) const { return norm.constants(group); }
  template <class S>
  YAGURA_PASS Inputs<S> read(std::size_t at) const {
    return read_with<S>(nullptr, at);
  }
  template <class S>
  YAGURA_PASS void visit(std::size_t at, const Norm::Constants& constants, const Inputs<S>& inputs, Pairs&) const {
    store<S>(y, at, activate(activation, before_activation(constants, inputs)));
  }
};

// The gradients of the norm's own parameters.
struct AffineSums : AffineLayer {
  static constexpr bool kSums = true;
  const void* y_gradient;
  void* inner_gradient;     // If not null, receives the gradient before the activation. It may replace an input.
  float* learned_gradient;  // Laid out as Norm::learned.

  YAGURA_PASS Norm::Constants constants(int group) const { return norm.constants(group); }
  template <class S>
  YAGURA_PASS Inputs<S> read(std::size_t at) const {
    return read_with<S>(y_gradient, at);
  }
  template <class S>
  YAGURA_PASS void visit(std::size_t at, const Norm::Constants& constants, const Inputs<S>& inputs, Pairs& sums) const {
    const Lanes gradient = pull_back(activation, before_activation(constants, inputs), inputs.gradient.wide());
    if (inner_gradient != nullptr) store<S>(inner_gradient, at, gradient);
    sums.first = sums.first + gradient;
    sums.second = sums.second + gradient * (inputs.x.wide() - constants.mean) * constants.inverse_deviation;
  }
  YAGURA_PASS void finish(std::size_t column, float shift, float scale) const {
    if (norm.statistics == nullptr) {
      learned_gradient[column] = shift;
    } else {
      learned_gradient[2 * column] = shift;
      learned_gradient[2 * column + 1] = scale;
    }
  }
};

// The gradient of a batch norm's input, which also moves the batch's mean and variance.
struct NormGradient : AffineLayer {
  static constexpr bool kSums = false;
  const void* y_gradient;
  const float* learned_gradient;
  void* x_gradient;  // May be x.

  struct Constants {
    Norm::Constants norm;
    Lanes slope;  // What the statistics take back from the gradient is linear in x.
    Lanes offset;
  };

  YAGURA_PASS Constants constants(int group) const {
    const Norm::Constants own = norm.constants(group);
    const Pairs sums = load_pairs(learned_gradient, group);
    const Lanes weight = own.scale * (1 / static_cast<float>(rows));
    const Lanes slope = sums.second * own.inverse_deviation * weight;
    return {own, slope, sums.first * weight - slope * own.mean};
  }
  template <class S>
  YAGURA_PASS Inputs<S> read(std::size_t at) const {
    return {fetch<S>(x, at), {}, fetch<S>(y_gradient, at)};
  }
  template <class S>
  YAGURA_PASS void visit(std::size_t at, const Constants& constants, const Inputs<S>& inputs, Pairs&) const {
    const Lanes gradient = pull_back(activation, before_activation(constants.norm, inputs), inputs.gradient.wide());
    store<S>(x_gradient, at, gradient * constants.norm.scale - inputs.x.wide() * constants.slope - constants.offset);
  }
};

}  // namespace yagura::trainer::ops
