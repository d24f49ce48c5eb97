#pragma once

// Where a network's tensors lie in the flat arrays that a device trains:
//
//   | the tower's convolutions | other matrices | biases, norms' (shift, scale) | norms' (mean, variance) |
//   0                      tower_end      matrices_end                    learned_end                   size
//
// Matrices are [output][tap][input]. Channels are padded with zeros, which training leaves at zero.

#include <cstddef>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "weights/network.h"

namespace yagura::trainer {

struct Slot {
  std::vector<int> shape;  // As the file has it.
  std::size_t offset = 0;
  int stride = 1;   // 2 for either half of a pair.
  int outputs = 1;  // These three are not padded. A layer that takes a flattened board has 81 taps.
  int inputs = 1;
  int taps = 1;

  int height() const;
  int width() const;
};

class Layout {
 public:
  // learned_end and size are multiples of this.
  static constexpr int kRun = 4096;

  explicit Layout(const weights::Architecture& architecture);

  const Slot& operator[](const std::string& name) const { return slots_.at(name); }

  // Tensors that are missing are left at zero.
  std::vector<float> flatten(const weights::Tensors& tensors) const;
  // The tensors that lie within `values`, which may stop at learned_end.
  weights::Tensors unflatten(std::span<const float> values) const;

  int tower_channels;  // Padded.
  std::size_t tower_end = 0;
  std::size_t matrices_end = 0;
  std::size_t learned_end = 0;
  std::size_t size = 0;

 private:
  std::map<std::string, Slot> slots_;
};

}  // namespace yagura::trainer
