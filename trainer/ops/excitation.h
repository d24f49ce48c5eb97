#pragma once

// The two ends of squeeze-and-excitation; the layers between them are ordinary products.
// An item is one group of channels of one board.

#include "trainer/ops/lanes.h"

namespace yagura::trainer::ops {

struct BoardPass : ItemPass {
  std::size_t groups;  // In a row.

  // Calls visit(place, read(place)) for the item's squares. There are too few items to keep a GPU's memory busy unless
  // each reads several squares ahead.
  template <int kAhead = 9, class Read, class Visit>
  YAGURA_PASS void each_square(std::size_t item, Read read, Visit visit) const {
    static_assert(kSquares % kAhead == 0);
    std::size_t at = item / groups * kSquares * groups + item % groups;
    for (int square = 0; square < kSquares; square += kAhead, at += kAhead * groups) {
      decltype(read(at)) inputs[kAhead];
      for (int i = 0; i < kAhead; ++i) inputs[i] = read(at + i * groups);
      for (int i = 0; i < kAhead; ++i) visit(at + i * groups, inputs[i]);
    }
  }
};

// Each channel's mean over the board.
struct Pool : BoardPass {
  const void* x;
  void* means;

  template <class S>
  YAGURA_PASS void run(std::size_t item) const {
    Lanes sum{};
    each_square(
        item, [&](std::size_t at) { return fetch<S>(x, at); },
        [&](std::size_t /*at*/, const Group<S>& input) { sum = sum + input.wide(); });
    store<S>(means, item, sum * (1.0F / kSquares));
  }
};

// Adds to x's gradient.
struct PoolGradient : BoardPass {
  const void* means_gradient;
  void* x_gradient;

  template <class S>
  YAGURA_PASS void run(std::size_t item) const {
    const Lanes share = load<S>(means_gradient, item) * (1.0F / kSquares);
    each_square(
        item, [&](std::size_t at) { return fetch<S>(x_gradient, at); },
        [&](std::size_t at, const Group<S>& before) { store<S>(x_gradient, at, before.wide() + share); });
  }
};

// y = activation(x * sigmoid(gates) + skip)
struct Excite : BoardPass {
  Activation activation;
  const void* x;
  const void* gates;
  const void* skip;
  void* y;

  template <class S>
  YAGURA_PASS void run(std::size_t item) const {
    const Lanes gate = sigmoid(load<S>(gates, item));
    const auto read = [&](std::size_t at) { return Inputs<S>{fetch<S>(x, at), fetch<S>(skip, at), {}}; };
    each_square(item, read, [&](std::size_t at, const Inputs<S>& inputs) {
      store<S>(y, at, activate(activation, inputs.x.wide() * gate + inputs.skip.wide()));
    });
  }
};

struct ExciteGradient : Excite {
  void* gradient;  // y's on entry, skip's on return.
  void* x_gradient;
  void* gates_gradient;

  template <class S>
  YAGURA_PASS void run(std::size_t item) const {
    const Lanes gate = sigmoid(load<S>(gates, item));
    Lanes sum{};
    const auto read = [&](std::size_t at) {
      return Inputs<S>{fetch<S>(x, at), fetch<S>(skip, at), fetch<S>(gradient, at)};
    };
    each_square<3>(item, read, [&](std::size_t at, const Inputs<S>& inputs) {
      const Lanes input = inputs.x.wide();
      const Lanes inner = pull_back(activation, input * gate + inputs.skip.wide(), inputs.gradient.wide());
      store<S>(gradient, at, inner);
      store<S>(x_gradient, at, inner * gate);
      sum = sum + inner * input;
    });
    store<S>(gates_gradient, item, sum * (gate - gate * gate));
  }
};

}  // namespace yagura::trainer::ops
