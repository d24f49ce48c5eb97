// Each set of routines that this processor runs, against the plain sums.

#include <gtest/gtest.h>

#include <cmath>
#include <random>

#include "base/hardware.h"
#include "runtime/cpu/layers.h"
#include "shogi/planes.h"

namespace yagura::runtime::cpu {
namespace {

class CpuRoutines : public testing::TestWithParam<const Routines*> {
 protected:
  void SetUp() override {
    if (GetParam() == &kAvx512Routines && !base::has_avx512()) GTEST_SKIP() << "this processor has no AVX-512";
  }

  float draw() { return std::uniform_real_distribution<float>(-1, 1)(random_); }

  Boards random_boards(int channels) {
    Boards boards(channels);
    for (int i = 0; i < kGroup * channels * 81; ++i) boards.at(i / 81 / channels, i / 81 % channels, i % 81) = draw();
    return boards;
  }

 private:
  std::mt19937 random_{5};
};

double plain_sum(const weights::Layer& layer, Boards& input, int board, int output, int square) {
  double sum = layer.bias[output];
  for (int tap = 0; tap < 9; ++tap) {
    const int file = square / 9 + tap / 3 - 1;
    const int rank = square % 9 + tap % 3 - 1;
    if (!shogi::planes::on_board(file, rank)) continue;
    for (int i = 0; i < layer.inputs; ++i) sum += layer.weight(output, i, tap) * input.at(board, i, file * 9 + rank);
  }
  return sum;
}

TEST_P(CpuRoutines, ConvolveAnyNumberOfBoards) {
  weights::Layer layer{19, 37, 9, std::vector<float>(std::size_t{19} * 37 * 9), std::vector<float>(19)};
  for (float& weight : layer.weights) weight = draw() / 4;
  for (float& bias : layer.bias) bias = draw();
  const Convolution convolution(layer, *GetParam());
  Convolution::Scratch scratch(layer.inputs);
  Boards input = random_boards(layer.inputs);
  Boards skip = random_boards(layer.outputs);
  for (int boards = 1; boards <= kGroup; ++boards) {
    const bool swish = boards % 2 == 0;
    Boards output(layer.outputs);
    convolution.apply(input, boards, {swish ? weights::Activation::kSwish : weights::Activation::kRelu, &skip}, scratch,
                      output);
    for (int i = 0; i < boards * layer.outputs * 81; ++i) {
      const int board = i / 81 / layer.outputs;
      const int channel = i / 81 % layer.outputs;
      const double x = plain_sum(layer, input, board, channel, i % 81) + skip.at(board, channel, i % 81);
      ASSERT_NEAR(output.at(board, channel, i % 81), swish ? x / (1 + std::exp(-x)) : std::max(x, 0.0), 1e-4)
          << boards << " boards, " << i;
    }
  }
}

TEST_P(CpuRoutines, AddOuterProducts) {
  const auto random_chunks = [&](int count) {
    Chunks chunks(count);
    for (Chunk& chunk : chunks) std::ranges::generate(chunk.lanes, [&] { return draw(); });
    return chunks;
  };
  const Chunks left = random_chunks(7);
  const Chunks right = random_chunks(7);
  const Chunks before = random_chunks(kChunk);
  Chunks sums = before;
  GetParam()->add_outer_products(left.data(), right.data(), 7, sums.data());
  for (int row = 0; row < kChunk; ++row) {
    for (int lane = 0; lane < kChunk; ++lane) {
      double expected = before[row].lanes[lane];
      for (int i = 0; i < 7; ++i) expected += left[i].lanes[row] * right[i].lanes[lane];
      ASSERT_NEAR(sums[row].lanes[lane], expected, 1e-5) << row << ", " << lane;
    }
  }
}

INSTANTIATE_TEST_SUITE_P(Each, CpuRoutines, testing::Values(&kAvx2Routines, &kAvx512Routines),
                         [](const auto& each) { return each.param == &kAvx2Routines ? "Avx2" : "Avx512"; });

}  // namespace
}  // namespace yagura::runtime::cpu
