#pragma once

// The one description of a network: its shape, its name and its tensors.

#include <string>
#include <string_view>
#include <vector>

#include "weights/folded.h"

namespace yagura::weights {

constexpr int kBoardPlanes = 62;
constexpr int kSquares = 81;
constexpr int kHeadPlanes = 27;  // Of both heads of a ResNet.
constexpr float kNormEpsilon = 1e-5F;
constexpr std::size_t kMostParameters = 400'000'000;

// The fixed shape of policy13.
constexpr int kPlainLayers = 12;
constexpr int kPlainInputPlanes = 105;
constexpr int kPlainHeadPlanes = 14;

enum class Family { kResNet, kPolicy13 };

struct Architecture {
  Family family = Family::kResNet;
  int channels = 0;

  // The rest describes ResNets alone.
  int blocks = 0;
  Activation activation = Activation::kRelu;
  int hand_planes = 57;             // Or 119.
  int value_width = 256;            // Of the value head's hidden layer.
  int excitation_width = 0;         // Of the hidden layer of squeeze-and-excitation.
  std::vector<int> excited_blocks;  // The blocks that have it, ascending from 0.

  bool excited(int block) const;
  // The shortest name that parse_architecture() turns into this.
  std::string name() const;
  bool operator==(const Architecture&) const = default;
};

// `policy13` (`policy13x64` for 64 channels), or `resnet15x192` (also `15x192`) followed by any of
//   _swish      swish for ReLU
//   _se         squeeze-and-excitation of an eighth of the channels; _se24 sets its width, _se24@0.2.4 its blocks
//   _nyugyoku   119 hand planes
//   _fcl64      the value head's hidden width
Architecture parse_architecture(std::string_view name);

// Throws base::Error if a size is beyond what Yagura runs.
void check_limits(const Architecture& architecture);

enum class Role { kWeight, kBias, kNormScale, kNormShift, kNormMean, kNormVariance };

struct TensorSpec {
  std::string name;
  std::vector<int> shape;
  Role role;
};

// Every tensor, in the order of the forward pass and in PyTorch's layouts. With C channels, H hand planes, an
// excitation width of E and a value width of V, and where NORM stands for the four vectors .weight (scale), .bias
// (shift), .running_mean and .running_var, a ResNet has
//   stem.board.weight [C,62,3,3]   stem.hand.weight [C,H,1,1]   stem.norm NORM
//   blocks.N.conv1.weight [C,C,3,3]   blocks.N.norm1 NORM   blocks.N.conv2.weight [C,C,3,3]   blocks.N.norm2 NORM
//   blocks.N.se.reduce.weight [E,C]   .bias [E]   blocks.N.se.expand.weight [C,E]   .bias [C]   (excited blocks only)
//   policy.conv.weight [27,C,1,1]   policy.bias [2187]
//   value.conv.weight [27,C,1,1]   value.norm NORM
//   value.hidden.weight [V,2187]   .bias [V]   value.output.weight [1,V]   .bias [1]
// and policy13 has
//   layers.N.weight [256,105 or 256,3,3]   .bias [256]   policy.conv.weight [14,256,1,1]   policy.bias [1134]
// weights/folded.h shows how they connect.
std::vector<TensorSpec> tensor_specs(const Architecture& architecture);
std::size_t parameter_count(const Architecture& architecture);

// "blocks.N" and "layers.N".
std::string block_name(int block);
std::string layer_name(int layer);

}  // namespace yagura::weights
