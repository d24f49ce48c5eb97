#pragma once

// The two ends of squeeze-and-excitation; the layers between them are ordinary products.
// An item is one group of channels of one board.

#include "trainer/ops/lanes.h"

namespace yagura::trainer::ops {

struct BoardPass : ItemPass {
  std::size_t groups;  // In a row.

  YAGURA_PASS std::size_t place(std::size_t item, int square) const {
    return (item / groups * kSquares + square) * groups + item % groups;
  }
};

// Each channel's mean over the board.
struct Pool : BoardPass {
  const void* x;
  void* means;

  template <class S>
  YAGURA_PASS void run(std::size_t item) const {
    Lanes sum{};
    for (int square = 0; square < kSquares; ++square) sum = sum + load<S>(x, place(item, square));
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
    for (int square = 0; square < kSquares; ++square) {
      const std::size_t at = place(item, square);
      store<S>(x_gradient, at, load<S>(x_gradient, at) + share);
    }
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
    for (int square = 0; square < kSquares; ++square) {
      const std::size_t at = place(item, square);
      store<S>(y, at, activate(activation, load<S>(x, at) * gate + load<S>(skip, at)));
    }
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
    for (int square = 0; square < kSquares; ++square) {
      const std::size_t at = place(item, square);
      const Lanes input = load<S>(x, at);
      const Lanes inner = pull_back(activation, input * gate + load<S>(skip, at), load<S>(gradient, at));
      store<S>(gradient, at, inner);
      store<S>(x_gradient, at, inner * gate);
      sum = sum + inner * input;
    }
    store<S>(gates_gradient, item, sum * (gate - gate * gate));
  }
};

}  // namespace yagura::trainer::ops
