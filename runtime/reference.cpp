#include "runtime/reference.h"

#include <algorithm>
#include <cmath>

#include "shogi/planes.h"
#include "weights/architecture.h"

namespace yagura::runtime {
namespace {

using Values = std::vector<double>;  // [square][channel], or just [channel].
using weights::kSquares;

double sigmoid(double x) { return 1 / (1 + std::exp(-x)); }

// The square that a tap reads, or -1 off the board.
int tapped(int square, int tap, int taps) {
  if (taps == 1) return square;
  const int file = square / 9 + tap / 3 - 1;
  const int rank = square % 9 + tap % 3 - 1;
  return shogi::planes::on_board(file, rank) ? file * 9 + rank : -1;
}

// One input channel and tap at a time, so that the innermost loop vectorises and zeros are skipped.
Values through(const weights::Layer& layer, const Values& input) {
  const std::size_t outputs = layer.outputs;
  const int squares = static_cast<int>(input.size()) / layer.inputs;
  Values output(squares * outputs);
  for (std::size_t i = 0; i < output.size(); ++i) output[i] = layer.bias[i % outputs];
  Values column(outputs);
  for (int channel = 0; channel < layer.inputs; ++channel) {
    for (int tap = 0; tap < layer.taps; ++tap) {
      for (int o = 0; o < layer.outputs; ++o) column[o] = layer.weight(o, channel, tap);
      for (int square = 0; square < squares; ++square) {
        const int source = tapped(square, tap, layer.taps);
        const double x = source < 0 ? 0 : input[source * layer.inputs + channel];
        if (x == 0) continue;
        for (std::size_t o = 0; o < outputs; ++o) output[square * outputs + o] += x * column[o];
      }
    }
  }
  return output;
}

Values activated(Values values, weights::Activation activation) {
  for (double& x : values) x = activation == weights::Activation::kRelu ? std::max(x, 0.0) : x * sigmoid(x);
  return values;
}

// A shorter `addend` repeats on every square.
Values sum(Values values, const Values& addend) {
  for (std::size_t i = 0; i < values.size(); ++i) values[i] += addend[i % addend.size()];
  return values;
}

Values by_plane(const Values& values) {
  const std::size_t planes = values.size() / kSquares;
  Values turned(values.size());
  for (std::size_t i = 0; i < values.size(); ++i) turned[i % planes * kSquares + i / planes] = values[i];
  return turned;
}

Values stem(const weights::FoldedNetwork& network, const shogi::BoardView& position) {
  Values board;
  for (int square = 0; square < kSquares; ++square) {
    const std::uint64_t bits = shogi::board_planes(position, square);
    for (int plane = 0; plane < shogi::kBoardPlanes; ++plane) board.push_back(static_cast<double>(bits >> plane & 1));
  }
  Values hand(network.stem_hand.inputs);
  const shogi::HandPlanes bits = shogi::hand_planes(position, network.stem_hand.inputs);
  for (int plane = 0; plane < network.stem_hand.inputs; ++plane) hand[plane] = bits[plane] ? 1 : 0;
  return activated(sum(through(network.stem_board, board), through(network.stem_hand, hand)), network.activation);
}

Values excited(Values values, const weights::SqueezeExcitation& excitation, weights::Activation activation) {
  Values means(excitation.reduce.inputs);
  for (std::size_t i = 0; i < values.size(); ++i) means[i % means.size()] += values[i] / kSquares;
  const Values gates = through(excitation.expand, activated(through(excitation.reduce, means), activation));
  for (std::size_t i = 0; i < values.size(); ++i) values[i] *= sigmoid(gates[i % gates.size()]);
  return values;
}

}  // namespace

ReferenceOutput reference_forward(const weights::FoldedNetwork& network, const shogi::BoardView& position,
                                  const LayerObserver& observer) {
  const weights::Activation activation = network.activation;
  int layer = 0;
  const auto observed = [&](Values values) {
    if (observer) observer(layer++, values);
    return values;
  };
  Values x = observed(stem(network, position));
  for (const weights::Block& block : network.blocks) {
    Values y = through(block.second, observed(activated(through(block.first, x), activation)));
    if (block.excitation) y = excited(activated(y, activation), *block.excitation, activation);
    x = observed(activated(sum(y, x), activation));
  }
  const Values planes = by_plane(activated(through(network.value_planes, x), activation));
  const Values hidden = activated(through(network.value_hidden, planes), activation);
  return {sum(by_plane(through(network.policy, x)), {network.policy_bias.begin(), network.policy_bias.end()}),
          sigmoid(through(network.value_output, hidden)[0])};
}

}  // namespace yagura::runtime
