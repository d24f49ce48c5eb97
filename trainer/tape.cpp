#include "trainer/tape.h"

#include <algorithm>
#include <stdexcept>
#include <utility>

namespace yagura::trainer {
namespace {

// Of a layer's input, seen as a matrix.
int input_width(const Slot& slot) { return slot.taps == ops::kTaps ? ops::padded(slot.inputs) : slot.width(); }
int rows_of(const Value& value, int width) { return static_cast<int>(value.size / width); }

}  // namespace

Value& Tape::make(std::size_t size) { return values_.emplace_back(Value{device_.allocate_scalars(size), size}); }

void* Tape::borrow(std::size_t size) {
  for (Spare& spare : spares_) {
    if (spare.size == size && !std::exchange(spare.lent, true)) return spare.data;
  }
  return spares_.emplace_back(Spare{device_.allocate_scalars(size), size, true}).data;
}

void Tape::release(Value& value) {
  const auto spare = std::ranges::find(spares_, std::exchange(value.gradient, nullptr), &Spare::data);
  if (spare != spares_.end()) spare->lent = false;
}

void Tape::pass_gradient(Value& from, Value& to) {
  if (to.gradient != nullptr) throw std::logic_error("a skip connection must be the last use of its value");
  to.gradient = std::exchange(from.gradient, nullptr);
}

Value& Tape::planes(const shogi::BoardView* views, ops::Planes::Kind kind, int count) {
  const std::size_t squares = static_cast<std::size_t>(boards_) * ops::kSquares;
  Value& y = make(squares * ops::padded(count));
  y.constant = true;
  forward_.emplace_back([this, pass = ops::Planes{{squares}, kind, count, views, y.data}] { device_.run(pass); });
  return y;
}

Value& Tape::product(const std::vector<Term>& terms) {
  const Slot& slot = parameters_.layout[terms.front().weights];
  Value& y = make(terms.front().x.size / input_width(slot) * slot.height());
  forward_.emplace_back([this, terms, &y] {
    for (const Term& term : terms) apply(term, y, &term != &terms.front(), &term == &terms.back());
  });
  backward_.emplace_back([this, terms, &y] {
    for (const Term& term : terms) pull_back(term, y);
    release(y);
  });
  return y;
}

void Tape::apply(const Term& term, Value& y, bool add, bool last) {
  const Slot& slot = parameters_.layout[term.weights];
  void* weights = parameters_.matrices + slot.offset * device_.scalar_bytes();
  const int inputs = input_width(slot);
  const int outputs = slot.height();
  const bool measured = last && training_ && y.moments;
  if (slot.taps == ops::kTaps) {
    const Convolution convolution{Convolution::kOutput, term.x.data, weights, y.data, boards_, inputs, outputs, add};
    measured ? device_.convolve_and_measure(convolution, *y.moments) : device_.convolve(convolution);
  } else {
    device_.multiply(
        {{term.x.data}, {weights, true}, y.data, rows_of(y, outputs), outputs, inputs, 1, add ? 1.F : 0.F});
    if (measured) device_.run(*y.moments);
  }
}

void Tape::pull_back(const Term& term, const Value& y) {
  const Slot& slot = parameters_.layout[term.weights];
  void* weights = parameters_.matrices + slot.offset * device_.scalar_bytes();
  void* gradient = parameters_.matrix_gradients + slot.offset * device_.scalar_bytes();
  const int inputs = input_width(slot);
  const int outputs = slot.height();
  Value& x = term.x;
  const bool add = x.gradient != nullptr;
  if (!x.constant && !add) x.gradient = borrow(x.size);
  if (slot.taps == ops::kTaps) {
    if (!x.constant) {
      if (slot.offset >= parameters_.layout.tower_end) throw std::logic_error("only the tower's weights are reversed");
      void* reversed = reversed_ + slot.offset * device_.scalar_bytes();
      device_.convolve({Convolution::kOutput, y.gradient, reversed, x.gradient, boards_, outputs, inputs, add});
    }
    // This keeps the tensor cores busy while the next passes wait for memory. It cannot read a gradient that is lent.
    if (y.gradient != y.data) throw std::logic_error("a convolution's gradient must replace its output");
    device_.convolve({Convolution::kWeightGradient, x.data, gradient, y.gradient, boards_, inputs, outputs});
  } else {
    const int rows = rows_of(y, outputs);
    device_.multiply({{y.gradient, true}, {x.data}, gradient, outputs, inputs, rows});
    if (!x.constant) device_.multiply({{y.gradient}, {weights}, x.gradient, rows, inputs, outputs, 1, add ? 1.F : 0.F});
  }
}

Value& Tape::normalize(Value& x, const std::string& norm, ops::Activation activation, Value* skip) {
  const Slot& shift = parameters_.layout[norm + ".bias"];
  const Slot& mean = parameters_.layout[norm + ".running_mean"];
  const ops::ColumnPass shape{rows_of(x, shift.width()), shift.width()};
  const std::span moments(parameters_.findings_of(mean), std::size_t{2} * shape.columns);
  const std::span learned_gradient(parameters_.findings_of(shift), moments.size());
  const ops::Norm running{parameters_.values + shift.offset, parameters_.values + mean.offset, false};
  const ops::AffineLayer layer{
      shape, {running.learned, moments.data(), true}, activation, x.data, skip != nullptr ? skip->data : nullptr};
  x.moments = ops::Moments{shape, x.data, moments.data()};
  Value& y = make(x.size);

  forward_.emplace_back([=, this, &y] {
    ops::Affine affine{layer, y.data};
    if (training_) {
      device_.average(moments);
    } else {
      affine.norm = running;
    }
    device_.run(affine);
  });
  backward_.emplace_back([=, this, &x, &y] {
    // With a skip, the first pass stores the gradient before the activation: it is the skip's, and it saves the second
    // pass reading the skip.
    device_.run(ops::AffineSums{layer, y.gradient, skip != nullptr ? y.gradient : nullptr, learned_gradient.data()});
    device_.average(learned_gradient);
    ops::NormGradient second{layer, y.gradient, learned_gradient.data(), x.data};
    if (skip != nullptr) second.activation = ops::Activation::kNone;
    device_.run(second);
    x.gradient = x.data;
    if (skip != nullptr) pass_gradient(y, *skip);
    release(y);
  });
  return y;
}

Value& Tape::add_bias(Value& x, const std::string& bias, ops::Activation activation) {
  const Slot& slot = parameters_.layout[bias];
  const ops::Norm norm{parameters_.values + slot.offset, nullptr, false};
  const ops::AffineLayer layer{{rows_of(x, slot.width()), slot.width()}, norm, activation, x.data, nullptr};
  Value& y = make(x.size);
  forward_.emplace_back([this, layer, &y] { device_.run(ops::Affine{layer, y.data}); });
  backward_.emplace_back([this, layer, &slot, &x, &y] {
    device_.run(ops::AffineSums{layer, y.gradient, x.data, parameters_.findings_of(slot)});
    x.gradient = x.data;
    release(y);
  });
  return y;
}

ops::BoardPass Tape::by_board(const Value& x) const {
  const std::size_t items = x.size / ops::kSquares / ops::kLanes;
  return {{items}, items / boards_};
}

Value& Tape::pool(Value& x) {
  Value& y = make(x.size / ops::kSquares);
  forward_.emplace_back([this, &x, &y] { device_.run(ops::Pool{by_board(x), x.data, y.data}); });
  backward_.emplace_back([this, &x, &y] {
    device_.run(ops::PoolGradient{by_board(x), y.gradient, x.gradient});
    release(y);
  });
  return y;
}

Value& Tape::excite(Value& x, Value& gates, Value& skip, ops::Activation activation) {
  Value& y = make(x.size);
  const ops::Excite pass{by_board(x), activation, x.data, gates.data, skip.data, y.data};
  forward_.emplace_back([this, pass] { device_.run(pass); });
  backward_.emplace_back([this, pass, &x, &gates, &skip, &y] {
    x.gradient = borrow(x.size);
    gates.gradient = borrow(gates.size);
    device_.run(ops::ExciteGradient{pass, y.gradient, x.gradient, gates.gradient});
    pass_gradient(y, skip);
  });
  return y;
}

void Tape::lose(Value& logits, Value* values, ops::Loss loss) {
  loss.logits = logits.data;
  loss.logits_gradient = device_.allocate_scalars(logits.size);
  if (values != nullptr) {
    loss.values = values->data;
    loss.values_gradient = device_.allocate_scalars(values->size);
  }
  forward_.emplace_back([this, loss] { device_.run(loss); });
  backward_.emplace_back([loss, &logits, values] {
    logits.gradient = loss.logits_gradient;
    if (values != nullptr) values->gradient = loss.values_gradient;
  });
}

void Tape::forward(bool training) {
  training_ = training;
  for (const auto& op : forward_) op();
}

void Tape::backward() {
  const Layout& layout = parameters_.layout;
  const auto groups = static_cast<unsigned>(layout.tower_channels / ops::kLanes);
  device_.run(ops::Reverse{{layout.tower_end / ops::kLanes / ops::kLanes}, groups, parameters_.matrices, reversed_});
  std::for_each(backward_.rbegin(), backward_.rend(), [](const auto& op) { op(); });
  device_.join();
}

}  // namespace yagura::trainer
