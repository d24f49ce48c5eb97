#pragma once

// A ResNet as inference runs it: every batch norm folded into the layer before it.

#include <optional>
#include <vector>

namespace yagura::weights {

enum class Activation { kRelu, kSwish };

// A convolution, or with one tap a 1x1 convolution or a fully connected layer.
struct Layer {
  int outputs = 0;
  int inputs = 0;
  int taps = 1;                // 9 for 3x3: tap t reads the square (t / 3 - 1) files and (t % 3 - 1) ranks away.
  std::vector<float> weights;  // [output][input][tap]
  std::vector<float> bias;     // [output], zeros where the layer has none.

  float weight(int output, int input, int tap = 0) const {
    return weights[(static_cast<std::size_t>(output) * inputs + input) * taps + tap];
  }
};

// Scales each channel by sigmoid(expand(activation(reduce(the channels' means over the board)))).
struct SqueezeExcitation {
  Layer reduce;
  Layer expand;
};

// Without excitation: x -> activation(x + second(activation(first(x))))
// With it, as in dlshogi's SE-ResNets, the second convolution is activated too:
//                     x -> activation(x + excitation(activation(second(activation(first(x))))))
struct Block {
  Layer first;
  Layer second;
  std::optional<SqueezeExcitation> excitation;
};

struct FoldedNetwork {
  Activation activation = Activation::kRelu;
  Layer stem_board;  // 3x3 over the 62 board planes; carries the stem's bias.
  Layer stem_hand;   // 1x1 over the 57 or 119 hand planes, added before the activation.
  std::vector<Block> blocks;
  Layer policy;                    // 1x1 to 27 planes.
  std::vector<float> policy_bias;  // [label]
  Layer value_planes;              // 1x1 to 27 planes, then the activation.
  Layer value_hidden;              // From [plane][square], then the activation.
  Layer value_output;              // To one logit.

  // The calibrated range of the input of each of the tower's convolutions, in order. Empty until `yagura quantize`.
  struct Range {
    float low = 0;
    float high = 0;
  };
  std::vector<Range> int8_ranges;

  int channels() const { return stem_board.outputs; }
};

// policy13, which has no batch norm to fold and no value head.
struct PlainNetwork {
  std::vector<Layer> layers;       // 3x3, each followed by ReLU.
  Layer policy;                    // 1x1 to 14 planes.
  std::vector<float> policy_bias;  // [piece label]
};

}  // namespace yagura::weights
