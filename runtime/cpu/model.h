#pragma once

// Whole networks, packed for the CPU. A model never changes; each thread runs it through a Pass of its own.

#include <functional>
#include <memory>
#include <span>

#include "runtime/cpu/layers.h"
#include "shogi/piece_planes.h"

namespace yagura::runtime::cpu {

struct Output {
  std::array<float, shogi::kLabels + shogi::kPieceLabels> logits;  // By label, as Batch::add() takes them.
  float value_logit;
};

// The buffers for running a model, which must outlive them.
class Pass {
 public:
  virtual ~Pass() = default;
  // At most kGroup positions.
  virtual void run(std::span<const shogi::BoardView> positions, std::span<Output> outputs) = 0;
};

// Shows the inside of a ResNet to those who calibrate it. Each is called once a layer for each run.
struct Probe {
  using Watcher = std::function<void(int layer, const Boards& values, int boards)>;
  Watcher tower_input;  // The input of each of the tower's convolutions.
  Watcher norm_output;  // What each batch norm gives: the stem's, the tower's, then the value head's.
};

class Model {
 public:
  virtual ~Model() = default;
  virtual std::unique_ptr<Pass> make_pass(Probe probe) const = 0;
  virtual bool policy_only() const = 0;
  // As the plain algorithm counts them, in the 3x3 convolutions of one position.
  virtual double multiplications() const = 0;
};

enum class Arithmetic {
  kFloat,
  kSimulatedInt8,  // The tower's inputs and weights are rounded as the GPU's INT8 kernels round them.
};

std::unique_ptr<Model> make_model(const weights::FoldedNetwork& network, Arithmetic arithmetic = Arithmetic::kFloat);
std::unique_ptr<Model> make_model(const weights::PlainNetwork& network);

}  // namespace yagura::runtime::cpu
