#include "trainer/layout.h"

#include "trainer/ops/lanes.h"

namespace yagura::trainer {
namespace {

using weights::Role;

enum class Region { kTower, kMatrices, kVectors, kStatistics };

Region region_of(const weights::TensorSpec& spec) {
  if (spec.role == Role::kNormMean || spec.role == Role::kNormVariance) return Region::kStatistics;
  if (spec.role != Role::kWeight) return Region::kVectors;
  const bool square_3x3 = spec.shape.size() == 4 && spec.shape[2] == 3 && spec.shape[0] == spec.shape[1];
  return square_3x3 && !spec.name.starts_with("stem") ? Region::kTower : Region::kMatrices;
}

Slot slot_of(const weights::TensorSpec& spec) {
  Slot slot{spec.shape};
  const bool matrix = spec.role == Role::kWeight;
  slot.stride = matrix || spec.role == Role::kBias ? 1 : 2;
  slot.outputs = matrix ? spec.shape[0] : 1;
  slot.inputs = spec.shape[matrix ? 1 : 0];
  if (spec.shape.size() == 4) slot.taps = spec.shape[2] * spec.shape[3];
  if (spec.name == "policy.bias" || spec.name == "value.hidden.weight") {
    slot.taps = ops::kSquares;
    slot.inputs /= ops::kSquares;
  }
  return slot;
}

// Calls visit(index in the file's tensor, index in the flat array).
template <class Visit>
void each_element(const Slot& slot, Visit visit) {
  std::size_t index = 0;
  for (std::size_t output = 0; output < static_cast<std::size_t>(slot.outputs); ++output) {
    for (int input = 0; input < slot.inputs; ++input) {
      for (int tap = 0; tap < slot.taps; ++tap) {
        visit(index++, slot.offset + ((output * slot.taps + tap) * ops::padded(slot.inputs) + input) * slot.stride);
      }
    }
  }
}

std::size_t rounded_up(std::size_t size, std::size_t unit) { return (size + unit - 1) / unit * unit; }

}  // namespace

int Slot::height() const { return shape.size() == 1 ? 1 : ops::padded(outputs); }
int Slot::width() const { return taps * ops::padded(inputs); }

Layout::Layout(const weights::Architecture& architecture) : tower_channels(ops::padded(architecture.channels)) {
  const std::vector<weights::TensorSpec> specs = weights::tensor_specs(architecture);
  const auto place = [&](Region region) {
    for (const weights::TensorSpec& spec : specs) {
      if (region_of(spec) != region) continue;
      Slot& slot = slots_[spec.name] = slot_of(spec);
      // A norm lists its scale before its shift, and its mean before its variance.
      slot.offset = size + (spec.role == Role::kNormScale || spec.role == Role::kNormVariance ? 1 : 0);
      if (spec.role == Role::kNormScale || spec.role == Role::kNormMean) continue;
      size += static_cast<std::size_t>(slot.height()) * slot.width() * slot.stride;
    }
    if (region >= Region::kVectors) size = rounded_up(size, kRun);
    return size;
  };
  tower_end = place(Region::kTower);
  matrices_end = place(Region::kMatrices);
  learned_end = place(Region::kVectors);
  place(Region::kStatistics);
}

std::vector<float> Layout::flatten(const weights::Tensors& tensors) const {
  std::vector<float> values(size);
  for (const auto& [name, tensor] : tensors) {
    const std::vector<float>& source = tensor.values;
    each_element(slots_.at(name), [&](std::size_t from, std::size_t to) { values[to] = source[from]; });
  }
  return values;
}

weights::Tensors Layout::unflatten(std::span<const float> values) const {
  weights::Tensors tensors;
  for (const auto& [name, slot] : slots_) {
    if (slot.offset >= values.size()) continue;
    weights::Tensor& tensor = tensors[name] = {slot.shape, std::vector<float>(weights::element_count(slot.shape))};
    each_element(slot, [&](std::size_t to, std::size_t from) { tensor.values[to] = values[from]; });
  }
  return tensors;
}

}  // namespace yagura::trainer
