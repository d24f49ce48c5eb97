#include <utility>

#include "runtime/cpu/model.h"
#include "weights/architecture.h"

namespace yagura::runtime::cpu {
namespace {

using weights::kSquares;

struct Policy13 final : Model {
  explicit Policy13(const weights::PlainNetwork& network)
      : channels(network.policy.inputs),
        layers(network.layers.begin(), network.layers.end()),
        policy(network.policy),
        policy_bias(network.policy_bias) {}

  std::unique_ptr<Pass> make_pass(Probe probe) const override;
  bool policy_only() const override { return true; }
  double multiplications() const override { return 9.0 * kSquares * channels * channels * weights::kPlainLayers; }

  int channels;
  std::vector<Convolution> layers;
  Dense policy;
  std::vector<float> policy_bias;
};

class Policy13Pass final : public Pass {
 public:
  explicit Policy13Pass(const Policy13& net) : net_(net) {}

  void run(std::span<const shogi::BoardView> positions, std::span<Output> outputs) override {
    const int boards = static_cast<int>(positions.size());
    planes_.clear(boards);
    for (int board = 0; board < boards; ++board) {
      for (int square = 0; square < kSquares; ++square) {
        shogi::for_piece_planes(positions[board], square, [&](int plane) { planes_.at(board, plane, square) = 1; });
      }
    }
    const Boards* input = &planes_;
    for (const Convolution& layer : net_.layers) {
      layer.apply(*std::exchange(input, &x_), boards, {weights::Activation::kRelu}, scratch_, x_);
    }
    net_.policy.apply(x_, boards, {}, head_);
    for (int board = 0; board < boards; ++board) write(board, positions[board], outputs[board]);
  }

 private:
  void write(int board, const shogi::BoardView& position, Output& output) const {
    constexpr float kImpossible = -1e9F;
    float* own = &output.logits[shogi::kLabels];
    head_.flatten(board, weights::kPlainHeadPlanes,
                  [&](int label, float x) { own[label] = x + net_.policy_bias[label]; });
    for (int label = 0; label < shogi::kLabels; ++label) {
      const int own_label = shogi::piece_label(position, label);
      output.logits[label] = own_label == shogi::kNoPieceLabel ? kImpossible : own[own_label];
    }
    output.value_logit = 0;
  }

  const Policy13& net_;
  Boards planes_{shogi::kPiecePlanes};
  Boards x_{net_.channels};
  Boards head_{weights::kPlainHeadPlanes};
  Convolution::Scratch scratch_{std::max(net_.channels, shogi::kPiecePlanes)};
};

std::unique_ptr<Pass> Policy13::make_pass(Probe /*probe*/) const { return std::make_unique<Policy13Pass>(*this); }

}  // namespace

std::unique_ptr<Model> make_model(const weights::PlainNetwork& network) { return std::make_unique<Policy13>(network); }

}  // namespace yagura::runtime::cpu
