#pragma once

// A network as it is trained and stored.

#include <cstdint>
#include <string_view>
#include <vector>

#include "base/file.h"
#include "weights/architecture.h"
#include "weights/folded.h"
#include "weights/safetensors.h"

namespace yagura::weights {

struct Network {
  Architecture architecture;
  Tensors tensors;    // Exactly those of tensor_specs(architecture).
  Metadata metadata;  // Free text, kept in the file.
  // From `yagura quantize`. Whoever changes the tensors clears them.
  std::vector<FoldedNetwork::Range> int8_ranges;
  // ONNX exporters fold batch norms away. Such a network's outputs are right, but its running means and variances say
  // nothing of the data: call runtime::restore_statistics() before training it.
  bool norms_folded = false;

  std::vector<float>& operator[](std::string_view name);
  const std::vector<float>& operator[](std::string_view name) const;
};

// Where training starts: PyTorch's defaults for a ResNet, and He's initialisation for policy13, which has no norms.
Network initial_network(const Architecture& architecture, std::uint64_t seed);
// For tests and benchmarks: every tensor is random and matters, and activations stay near 1 at any depth.
Network random_network(const Architecture& architecture, std::uint64_t seed);

bool all_finite(std::span<const float> values);
// Throws base::Error unless the tensors are those of the architecture, and finite.
void check(const Network& network);

// A .safetensors or .onnx file, by its extension.
Network load(const base::Path& path);
void save(const Network& network, const base::Path& path);
// The network inside the program. Only programs that call this carry it.
Network built_in_network();
// The content of a .safetensors network file.
Network parse_network(std::string_view bytes);

FoldedNetwork fold(const Network& resnet);
PlainNetwork fold_plain(const Network& policy13);

}  // namespace yagura::weights
