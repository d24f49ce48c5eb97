#pragma once

// The one way to run a network. The search depends on this header alone.

#include <algorithm>
#include <cassert>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>

#include "shogi/board_view.h"

namespace yagura::runtime {

// Positions on their way through a network: clear(), add() some, submit(), do other work, wait(), read the results.
// One thread at a time uses a batch. Different batches run side by side, so keep two to hide the wait.
class Batch {
 public:
  // The memory that a back end lends to its batch: pinned, when a GPU reads it.
  struct Storage {
    std::span<shogi::BoardView> positions;
    std::span<std::uint32_t> label_starts;  // One more than positions: the last used one is the end.
    std::span<std::uint16_t> labels;
    std::span<float> priors;  // Parallel to labels.
    std::span<float> values;  // Parallel to positions.
  };

  Batch(const Batch&) = delete;
  Batch& operator=(const Batch&) = delete;
  // Waits for work in flight.
  virtual ~Batch() = default;

  int size() const { return size_; }
  int capacity() const { return static_cast<int>(storage_.positions.size()); }
  void clear() { size_ = 0; }

  // Adds a position with the labels of the moves that share its softmax, and returns its index.
  int add(const shogi::BoardView& position, std::span<const std::uint16_t> labels) {
    const std::uint32_t start = size_ == 0 ? 0 : storage_.label_starts[size_];
    assert(size_ < capacity() && start + labels.size() <= storage_.labels.size());
    storage_.positions[size_] = position;
    std::copy(labels.begin(), labels.end(), storage_.labels.data() + start);
    storage_.label_starts[size_] = start;
    storage_.label_starts[size_ + 1] = start + static_cast<std::uint32_t>(labels.size());
    return size_++;
  }

  // Starts the evaluation. Logits are divided by `temperature` before the softmax. An empty batch is fine.
  virtual void submit(float temperature) = 0;
  // Blocks until the results are in. Throws base::Error if the device failed or an output is not finite.
  virtual void wait() = 0;

  // The mover's win rate, from 0 to 1.
  float value(int index) const { return storage_.values[index]; }
  // One probability a label, in the order given to add().
  std::span<const float> priors(int index) const {
    const std::uint32_t start = storage_.label_starts[index];
    return storage_.priors.subspan(start, storage_.label_starts[index + 1] - start);
  }

 protected:
  Batch() = default;

  Storage storage_;

 private:
  int size_ = 0;
};

// A loaded network on a device. Its methods may be called from any thread, and it must outlive its batches.
class Evaluator {
 public:
  // What keeps this evaluator busy. The search takes these unless the user says otherwise.
  struct Appetite {
    int batch_size = 1;
    int threads = 1;  // Threads that gather positions, each with two batches.
  };

  static constexpr int kMostLegalMoves = 599;

  virtual ~Evaluator() = default;

  // Room for `capacity` positions of up to `labels_each` labels: kMostLegalMoves, or shogi::kLabels to score them all.
  virtual std::unique_ptr<Batch> make_batch(int capacity, int labels_each) = 0;
  virtual Appetite appetite() const = 0;
  // True for a network with no value head, whose values are all 0.5: play its best legal move instead of searching.
  // Such an evaluator also takes its own labels (shogi/piece_planes.h), each with shogi::kLabels added.
  virtual bool policy_only() const { return false; }
  // What the hardware could do at best in this arithmetic, in operations a second, or 0 if that is not known.
  virtual double peak_operations() const { return 0; }
  // One ASCII line for the user: the network, the device and the arithmetic.
  virtual std::string description() const = 0;
};

}  // namespace yagura::runtime
