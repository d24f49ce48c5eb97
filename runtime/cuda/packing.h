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

kernels::Quantizer quantizer_for(weights::FoldedNetwork::Range range);

}  // namespace yagura::runtime
