#pragma once

// Layers rearranged as the kernels read them: see kernels/layout.h.

#include <vector>

#include "kernels/inference.h"
#include "weights/folded.h"

namespace yagura::runtime {

enum class WeightOrder { kAmpere, kHopper };

struct PackedLayer {
  std::vector<kernels::Bytes16> fragments;
  std::vector<float> bias;
  std::vector<float> scale;
};

// `outputs` and `inputs` are the padded sizes.
PackedLayer pack_halves(const weights::Layer& layer, int outputs, int inputs, WeightOrder order = WeightOrder::kAmpere);
// A layer of the tower, whose input bytes were made by `input`.
PackedLayer pack_bytes(const weights::Layer& layer, int channels, kernels::Quantizer input, WeightOrder order);

float first_of(kernels::Half2 pair);

kernels::Quantizer quantizer_for(weights::FoldedNetwork::Range range);

// A byte stands for (byte - zero_point) * step.
struct Levels {
  float step;
  float zero_point;
};
Levels levels_of(kernels::Quantizer quantizer);

}  // namespace yagura::runtime
