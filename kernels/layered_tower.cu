// The tower a layer at a time. A block computes 16 or 32 channels of one board and its warps split the input channels,
// so even one board keeps many multiprocessors busy, and any width fits.

#include <algorithm>

#include "kernels/excitation.cuh"
#include "kernels/launch.h"
#include "kernels/split_layer.cuh"

namespace yagura::kernels {
namespace {

constexpr int kMostWarps = 8;

// Destination's pointers are to the first board of the batch.
YAGURA_DEVICE Destination for_board(Destination to, int board) {
  if (to.writes_halves) to.halves = board_at(to.halves, board, BoardShape::halves(to.channels));
  if (to.writes_bytes) to.bytes = board_at(to.bytes, board, BoardShape::bytes(to.channels));
  return to;
}

}  // namespace

// blockIdx.x picks the channels and blockIdx.y the board.
// fp16 sums fit in the 168 registers that twelve warps leave, so a multiprocessor holds two blocks of six.
template <Arithmetic kArithmetic, int kGroups>
__global__ void __launch_bounds__((kArithmetic == Arithmetic::kHalfSums ? 12 : kMostWarps) * kWarpSize, 1)
    layered_convolution(TowerShape shape, ConvolutionWeights layer, std::byte* inputs, Destination outputs,
                        const int* count) {
  const int board = static_cast<int>(blockIdx.y);
  if (board >= *count) return;
  std::byte* zeros = dynamic_shared();
  std::byte* shared_board = zeros + kZerosBytes;

  fetch_board(shared_board, board_at(inputs, board, shape.operand()), shape.operand());
  clear_zeros(zeros);

  const int groups = shape.channels / kGroupChannels;
  const int first_group = static_cast<int>(blockIdx.x) * kGroups;
  const int first_step = warp_index() * shape.operand().steps / warp_count();
  const int end_step = (warp_index() + 1) * shape.operand().steps / warp_count();
  WeightStream<kGroups, kGroups == 1 ? 5 : 1> weights(layer.fragments, groups, first_group,
                                                      {first_step * kTaps, (end_step - first_step) * kTaps});
  Sums<kArithmetic, kGroups> sums{};
  wait_for_copies();
  sync_block();
  accumulate<kTaps>(sums, weights, {shared_board, zeros}, {first_step, end_step - first_step});

  // They take the place of the board, once it has been read.
  auto* partials = reinterpret_cast<PartialSums*>(shared_board);
  const Destination to = for_board(outputs, board);
  YAGURA_UNROLL
  for (int group = 0; group < kGroups; ++group) {
    sync_block();
    partials[warp_index()].set(sums.of[group]);
    sync_block();
    with_activation(shape.activation, [&](auto activation) {
      const Finisher<kArithmetic, decltype(activation)::value, 1> finisher(layer, first_group + group, to);
      for (int tile = warp_index(); tile < kTiles; tile += warp_count()) {
        finish_tile(finisher, partials, warp_count(), tile);
      }
    });
  }
}

// A block a board.
__global__ void layered_excitation(Activation activation, ExcitationWeights weights, std::byte* unscaled,
                                   Destination outputs, const int* count) {
  auto& scratch = *reinterpret_cast<ExcitationScratch*>(dynamic_shared());
  const int board = static_cast<int>(blockIdx.x);
  if (board >= *count) return;
  with_activation(activation, [&](auto constant) {
    excite<decltype(constant)::value>(weights, board_at(unscaled, board, BoardShape::halves(outputs.channels)), scratch,
                                      for_board(outputs, board), [] { sync_block(); });
  });
}

void run_layered_tower(const TowerShape& shape, int groups_per_block, const Tower& tower, const Boards& boards,
                       Stream& stream) {
  const int steps = shape.operand().steps;
  const int warps = divide_up(steps, divide_up(steps, kMostWarps));
  const LaunchShape launch_shape{
      .blocks = {shape.channels / (groups_per_block * kGroupChannels), boards.slots},
      .threads = {warps * kWarpSize},
      .shared_bytes = kZerosBytes + std::max(shape.operand().size(), warps * static_cast<int>(sizeof(PartialSums)))};
  for (int index = 0; index < tower.layer_count; ++index) {
    const auto convolve = [&](std::byte* inputs, const Destination& outputs) {
      with_arithmetic(shape.arithmetic, [&](auto arithmetic) {
        constexpr Arithmetic kArithmetic = decltype(arithmetic)::value;
        launch(groups_per_block == 1 ? layered_convolution<kArithmetic, 1> : layered_convolution<kArithmetic, 2>,
               launch_shape, stream, shape, tower.weights(shape, index), inputs, outputs, boards.count);
      });
    };
    const TowerLayer& layer = tower.layers[index];
    const Destination outputs = output_of(index, shape, boards, layer.output);
    if (layer.excitation.hidden == 0) {
      convolve(input_of(index, shape, boards), outputs);
      continue;
    }
    convolve(boards.middle, {.channels = shape.channels, .halves = boards.unscaled});
    launch(layered_excitation,
           {.blocks = {boards.slots}, .threads = {kMostWarps * kWarpSize}, .shared_bytes = sizeof(ExcitationScratch)},
           stream, shape.activation, layer.excitation, boards.unscaled, outputs, boards.count);
  }
}

}  // namespace yagura::kernels
