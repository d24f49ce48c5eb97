#include <cmath>

#include "base/error.h"
#include "weights/network.h"

namespace yagura::weights {
namespace {

Layer layer_of(const Network& network, const std::string& name) {
  const Tensor& tensor = network.tensors.at(name + ".weight");
  const int taps = static_cast<int>(element_count(std::span(tensor.shape).subspan(2)));
  Layer layer{tensor.shape[0], tensor.shape[1], taps, tensor.values, std::vector<float>(tensor.shape[0])};
  if (network.tensors.contains(name + ".bias")) layer.bias = network[name + ".bias"];
  return layer;
}

Layer normed_layer(const Network& network, const std::string& name, const std::string& norm) {
  Layer layer = layer_of(network, name);
  const std::vector<float>& scale = network[norm + ".weight"];
  const std::vector<float>& shift = network[norm + ".bias"];
  const std::vector<float>& mean = network[norm + ".running_mean"];
  const std::vector<float>& variance = network[norm + ".running_var"];
  const std::size_t row = layer.weights.size() / layer.outputs;
  for (int output = 0; output < layer.outputs; ++output) {
    const float gain = scale[output] / std::sqrt(variance[output] + kNormEpsilon);
    for (float& weight : std::span(layer.weights).subspan(output * row, row)) weight *= gain;
    layer.bias[output] = shift[output] - gain * mean[output];
  }
  if (!all_finite(layer.weights) || !all_finite(layer.bias)) base::fail("{} overflows when {} is applied", name, norm);
  return layer;
}

}  // namespace

FoldedNetwork fold(const Network& resnet) {
  const Architecture& architecture = resnet.architecture;
  if (architecture.family != Family::kResNet) base::fail("this needs a ResNet, not {}", architecture.name());
  check(resnet);
  FoldedNetwork folded;
  folded.activation = architecture.activation;
  folded.stem_board = normed_layer(resnet, "stem.board", "stem.norm");
  folded.stem_hand = normed_layer(resnet, "stem.hand", "stem.norm");
  folded.stem_hand.bias.assign(architecture.channels, 0);
  for (int index = 0; index < architecture.blocks; ++index) {
    const std::string name = block_name(index);
    Block& block = folded.blocks.emplace_back();
    block.first = normed_layer(resnet, name + ".conv1", name + ".norm1");
    block.second = normed_layer(resnet, name + ".conv2", name + ".norm2");
    if (architecture.excited(index)) {
      block.excitation = {layer_of(resnet, name + ".se.reduce"), layer_of(resnet, name + ".se.expand")};
    }
  }
  folded.policy = layer_of(resnet, "policy.conv");
  folded.policy_bias = resnet["policy.bias"];
  folded.value_planes = normed_layer(resnet, "value.conv", "value.norm");
  folded.value_hidden = layer_of(resnet, "value.hidden");
  folded.value_output = layer_of(resnet, "value.output");
  folded.int8_ranges = resnet.int8_ranges;
  return folded;
}

PlainNetwork fold_plain(const Network& policy13) {
  check(policy13);
  PlainNetwork plain;
  for (int layer = 0; layer < kPlainLayers; ++layer) plain.layers.push_back(layer_of(policy13, layer_name(layer)));
  plain.policy = layer_of(policy13, "policy.conv");
  plain.policy_bias = policy13["policy.bias"];
  return plain;
}

}  // namespace yagura::weights
