#include <bit>

#include "runtime/cpu/chunk_math.h"
#include "runtime/cpu/model.h"
#include "weights/architecture.h"
#include "weights/int8.h"

namespace yagura::runtime::cpu {
namespace {

using weights::kHeadPlanes;
using weights::kSquares;

struct Excitation {
  Dense reduce;
  Dense expand;
};

weights::Layer rounded_to_int8(weights::Layer layer) {
  const weights::Int8Weights bytes = weights::to_int8(layer);
  const std::size_t row = layer.weights.size() / layer.outputs;
  for (std::size_t i = 0; i < layer.weights.size(); ++i) {
    layer.weights[i] = static_cast<float>(bytes.values[i]) * bytes.steps[i / row];
  }
  return layer;
}

struct ResNet final : Model {
  ResNet(const weights::FoldedNetwork& network, Arithmetic arithmetic)
      : activation(network.activation),
        channels(network.channels()),
        hand_planes(network.stem_hand.inputs),
        widest_vector(std::max(channels, network.value_hidden.outputs)),
        stem_board(network.stem_board),
        stem_hand(network.stem_hand),
        policy(network.policy),
        policy_bias(network.policy_bias),
        value_planes(network.value_planes),
        value_hidden(network.value_hidden),
        value_output(network.value_output) {
    const bool int8 = arithmetic == Arithmetic::kSimulatedInt8;
    for (const weights::Block& block : network.blocks) {
      for (const weights::Layer* layer : {&block.first, &block.second}) {
        if (int8) scales.emplace_back(network.int8_ranges.at(tower.size()));
        tower.push_back(int8 ? Convolution(rounded_to_int8(*layer)) : Convolution(*layer));
      }
      excitations.emplace_back();
      if (!block.excitation) continue;
      excitations.back() = {Dense(block.excitation->reduce), Dense(block.excitation->expand)};
      widest_vector = std::max(widest_vector, block.excitation->reduce.outputs);
    }
  }

  std::unique_ptr<Pass> make_pass(Probe probe) const override;
  bool policy_only() const override { return false; }
  double multiplications() const override {
    return 9.0 * kSquares * channels * channels * static_cast<double>(tower.size());
  }

  weights::Activation activation;
  int channels;
  int hand_planes;
  int widest_vector;
  Convolution stem_board;
  Dense stem_hand;
  std::vector<Convolution> tower;
  std::vector<std::optional<Excitation>> excitations;  // [block]
  std::vector<weights::ActivationScale> scales;        // Parallel to the tower, if INT8 is simulated.
  Dense policy;
  std::vector<float> policy_bias;
  Dense value_planes;
  Dense value_hidden;
  Dense value_output;
};

class ResNetPass final : public Pass {
 public:
  ResNetPass(const ResNet& net, Probe probe) : net_(net), probe_(std::move(probe)) {}

  void run(std::span<const shogi::BoardView> positions, std::span<Output> outputs) override {
    boards_ = static_cast<int>(positions.size());
    stem(positions);
    for (int block = 0; block < std::ssize(net_.excitations); ++block) {
      tower_layer(2 * block, x_, {net_.activation}, y_);
      if (const std::optional<Excitation>& excitation = net_.excitations[block]) {
        tower_layer(2 * block + 1, y_, {net_.activation}, y_);
        excite_and_add(*excitation);
      } else {
        tower_layer(2 * block + 1, y_, {net_.activation, &x_}, x_);
      }
    }
    policy_head(outputs);
    value_head(outputs);
  }

 private:
  // Calls `visit` with the board, the chunk and the part of each vector of channels.
  template <class Visit>
  void for_channels(Visit visit) const {
    for (int board = 0; board < boards_; ++board) {
      for (int chunk = 0; chunk < x_.chunks(); ++chunk) {
        for (int part = 0; part < kParts; ++part) visit(board, chunk, part);
      }
    }
  }

  // The hand planes are the same on every square, so their convolution is a bias.
  void stem(std::span<const shogi::BoardView> positions) {
    planes_.clear(boards_);
    for (int board = 0; board < boards_; ++board) {
      for (int square = 0; square < kSquares; ++square) {
        for (std::uint64_t bits = shogi::board_planes(positions[board], square); bits != 0; bits &= bits - 1) {
          planes_.at(board, std::countr_zero(bits), square) = 1;
        }
      }
      const shogi::HandPlanes held = shogi::hand_planes(positions[board], net_.hand_planes);
      for (int plane = 0; plane < net_.hand_planes; ++plane) hands_.at(board, plane) = held[plane] ? 1 : 0;
    }
    net_.stem_hand.apply(hands_, boards_, {}, outer_);
    convolve(net_.stem_board, 0, planes_, {net_.activation, nullptr, &outer_}, x_);
  }

  void convolve(const Convolution& layer, int norm, const Boards& input, const Convolution::Finish& finish,
                Boards& output) {
    if (probe_.norm_output) {
      layer.apply(input, boards_, {.board_bias = finish.board_bias}, scratch_, spare_);
      probe_.norm_output(norm, spare_, boards_);
    }
    layer.apply(input, boards_, finish, scratch_, output);
  }

  void tower_layer(int layer, const Boards& input, const Convolution::Finish& finish, Boards& output) {
    if (probe_.tower_input) probe_.tower_input(layer, input, boards_);
    convolve(net_.tower[layer], layer + 1, net_.scales.empty() ? input : to_bytes(input, net_.scales[layer]), finish,
             output);
  }

  const Boards& to_bytes(const Boards& input, weights::ActivationScale scale) {
    const auto low = static_cast<float>(-scale.zero);
    const Floats step = Floats::all(scale.step);
    for_channels([&](int board, int chunk, int part) {
      for (int cell = 0; cell < kCells; ++cell) {
        const Floats level = at_most(low + weights::ActivationScale::kLevels,
                                     at_least(low, part_of(input.cells(board, chunk)[cell], part) / step));
        set_part(spare_.cells(board, chunk)[cell], part, rounded(level) * step);
      }
    });
    return spare_;
  }

  // x = activation(x + gate * y). The border may take part, since its zeros stay zeros.
  void excite_and_add(const Excitation& excitation) {
    for_channels([&](int board, int chunk, int part) {
      Floats sum = Floats::all(0);
      for (int cell = 0; cell < kCells; ++cell) sum = sum + part_of(y_.cells(board, chunk)[cell], part);
      set_part(outer_.chunk(board, chunk), part, sum / Floats::all(kSquares));
    });
    excitation.reduce.apply(outer_, boards_, net_.activation, inner_);
    excitation.expand.apply(inner_, boards_, {}, outer_);
    for_channels([&](int board, int chunk, int part) {
      const Floats gate = sigmoid(part_of(outer_.chunk(board, chunk), part));
      const Chunk* y = y_.cells(board, chunk);
      Chunk* x = x_.cells(board, chunk);
      for (int square = 0; square < kSquares; ++square) {
        const int cell = cell_of(square);
        set_part(x[cell], part,
                 activate(multiply_add(gate, part_of(y[cell], part), part_of(x[cell], part)), net_.activation));
      }
    });
  }

  void policy_head(std::span<Output> outputs) {
    net_.policy.apply(x_, boards_, {}, head_);
    for (int board = 0; board < boards_; ++board) {
      head_.flatten(board, kHeadPlanes,
                    [&](int label, float x) { outputs[board].logits[label] = x + net_.policy_bias[label]; });
    }
  }

  void value_head(std::span<Output> outputs) {
    if (probe_.norm_output) {
      net_.value_planes.apply(x_, boards_, {}, head_);
      probe_.norm_output(static_cast<int>(net_.tower.size()) + 1, head_, boards_);
    }
    net_.value_planes.apply(x_, boards_, net_.activation, head_);
    for (int board = 0; board < boards_; ++board) {
      head_.flatten(board, kHeadPlanes, [&](int index, float x) { flat_.at(board, index) = x; });
    }
    net_.value_hidden.apply(flat_, boards_, net_.activation, inner_);
    net_.value_output.apply(inner_, boards_, {}, outer_);
    for (int board = 0; board < boards_; ++board) outputs[board].value_logit = outer_.at(board, 0);
  }

  const ResNet& net_;
  Probe probe_;
  int boards_ = 0;
  Boards planes_{shogi::kBoardPlanes};
  Boards x_{net_.channels};
  Boards y_{net_.channels};
  Boards spare_{net_.channels};
  Boards head_{kHeadPlanes};
  Vectors hands_{net_.hand_planes};
  Vectors flat_{kHeadPlanes * kSquares};
  Vectors inner_{net_.widest_vector};
  Vectors outer_{net_.channels};
  Convolution::Scratch scratch_{std::max(net_.channels, shogi::kBoardPlanes)};
};

std::unique_ptr<Pass> ResNet::make_pass(Probe probe) const {
  return std::make_unique<ResNetPass>(*this, std::move(probe));
}

}  // namespace

std::unique_ptr<Model> make_model(const weights::FoldedNetwork& network, Arithmetic arithmetic) {
  return std::make_unique<ResNet>(network, arithmetic);
}

}  // namespace yagura::runtime::cpu
