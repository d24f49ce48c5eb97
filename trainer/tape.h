#pragma once

// Reverse-mode differentiation. Each op adds what it does in both directions to the tape, which is written once for a
// network and a batch size and then played for every batch.

#include <deque>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "trainer/device.h"
#include "trainer/parameters.h"

namespace yagura::trainer {

// A matrix of activations. Its width is that of whichever op takes it, so flattening a board costs nothing.
struct Value {
  void* data = nullptr;
  std::size_t size = 0;
  bool constant = false;
  void* gradient = nullptr;             // Set while the backward pass is between the value's last use and its making.
  std::optional<ops::Moments> moments;  // What a norm needs of a product in training.
};

class Tape {
 public:
  struct Term {
    Value& x;
    std::string weights;
  };

  Tape(Device& device, const Parameters& parameters, int boards)
      : device_(device),
        parameters_(parameters),
        boards_(boards),
        reversed_(device.allocate_scalars(parameters.layout.tower_end)) {}
  Tape(const Tape&) = delete;
  Tape& operator=(const Tape&) = delete;

  Value& planes(const shogi::BoardView* views, ops::Planes::Kind kind, int count);
  // The sum of convolutions or fully connected layers. Exactly one of the next two ops must take it, since they
  // replace it by its gradient.
  Value& product(const std::vector<Term>& terms);
  Value& normalize(Value& x, const std::string& norm, ops::Activation activation, Value* skip = nullptr);
  Value& add_bias(Value& x, const std::string& bias, ops::Activation activation);
  // The means over each board, of a value that excite() takes later.
  Value& pool(Value& x);
  Value& excite(Value& x, Value& gates, Value& skip, ops::Activation activation);
  // Ends the tape, and fills in the tensors of `loss`.
  void lose(Value& logits, Value* values, ops::Loss loss);

  // In training, norms use the batch's statistics and leave them in the parameters' findings.
  void forward(bool training);
  void backward();

 private:
  struct Spare {
    void* data;
    std::size_t size;
    bool lent;
  };

  Value& make(std::size_t size);
  // A gradient lives briefly, so a few buffers serve all layers.
  void* borrow(std::size_t size);
  void release(Value& value);
  static void pass_gradient(Value& from, Value& to);

  void apply(const Term& term, Value& y, bool add, bool last);
  void pull_back(const Term& term, const Value& y);
  ops::BoardPass by_board(const Value& x) const;

  Device& device_;
  const Parameters& parameters_;
  int boards_;
  std::byte* reversed_;  // The tower's weights, as its backward pass takes them.
  bool training_ = false;
  std::deque<Value> values_;
  std::vector<Spare> spares_;
  std::vector<std::function<void()>> forward_;
  std::vector<std::function<void()>> backward_;
};

}  // namespace yagura::trainer
