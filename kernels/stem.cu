// From 96-byte positions to the tower's first board.

#include <algorithm>

#include "kernels/epilogue.cuh"
#include "kernels/launch.h"
#include "shogi/planes.h"

namespace yagura::kernels {
namespace {

constexpr int kGroups = kChannelMultiple / kGroupChannels;
constexpr int kMostWarps = 8;

struct StemShared {
  std::byte zeros[kZerosBytes];
  std::byte planes[BoardShape::halves(kStemInputs).size()];
  shogi::BoardView position;
  float bias[kMostChannels];
  int count;
};

YAGURA_DEVICE void write_planes(std::uint64_t bits, std::byte* row) {
  constexpr Half2 kOne = kHalfOnes & 0xFFFF;
  YAGURA_UNROLL
  for (int chunk = 0; chunk < kStemInputs / 8; ++chunk) {
    Bytes16 planes;
    YAGURA_UNROLL
    for (int i = 0; i < 4; ++i) {
      const auto pair = static_cast<Half2>(bits >> (8 * chunk + 2 * i));
      planes.word[i] = (pair & 1) * kOne + (pair & 2) * (kOne << 15);
    }
    reinterpret_cast<Bytes16*>(row)[chunk] = planes;
  }
}

// A hand plane is constant over the board, so its 1x1 convolution is a bias.
YAGURA_DEVICE void add_hand_to_bias(const StemWeights& weights, int channels, StemShared& shared) {
  const shogi::HandPlanes planes = shogi::hand_planes(shared.position, weights.hand_planes);
  for (int channel = static_cast<int>(threadIdx.x); channel < channels; channel += static_cast<int>(blockDim.x)) {
    float bias = weights.board.bias[channel];
    for (int plane = 0; plane < weights.hand_planes; ++plane) {
      // No branch, so that the loads overlap.
      bias += weights.hand[plane * channels + channel] * static_cast<float>(planes[plane]);
    }
    shared.bias[channel] = bias;
  }
}

}  // namespace

// A block a board, with at least a thread a square.
__global__ void __launch_bounds__(kMostWarps* kWarpSize, 1)
    stem(TowerShape shape, StemWeights weights, Request request, Boards boards) {
  auto& shared = *reinterpret_cast<StemShared*>(dynamic_shared());
  const int board = static_cast<int>(blockIdx.x);
  const int thread = static_cast<int>(threadIdx.x);
  // Reads of host memory are slow, so different warps make them, side by side.
  if (thread < static_cast<int>(sizeof(shogi::BoardView) / sizeof(Bytes16))) {
    reinterpret_cast<Bytes16*>(&shared.position)[thread] =
        reinterpret_cast<const Bytes16*>(request.positions + board)[thread];
  } else if (thread == kWarpSize) {
    shared.count = request.header->count;
    if (board == 0) *boards.count = shared.count;
  }
  clear_zeros(shared.zeros);
  sync_block();
  if (board >= shared.count) return;

  const Operand input{shared.planes, shared.zeros, BoardShape::halves(kStemInputs)};
  if (thread < kSquares)
    write_planes(shogi::board_planes(shared.position, thread), shared.planes + thread * input.shape.stride());
  add_hand_to_bias(weights, shape.channels, shared);
  sync_block();

  const Destination to{.channels = shape.channels,
                       .halves = board_at(boards.trunk, board, shape.trunk()),
                       .bytes = shape.int8() ? board_at(boards.quantized, board, shape.operand()) : nullptr,
                       .quantizer = weights.output,
                       .writes_bytes = shape.int8()};
  const int groups = shape.channels / kGroupChannels;
  YAGURA_NO_UNROLL
  for (int group = warp_index() * kGroups; group < groups; group += warp_count() * kGroups) {
    WeightStream<kGroups> stream(weights.board.fragments, groups, group);
    Sums<Arithmetic::kFloatSums, kGroups> sums{};
    accumulate<kTaps>(sums, stream, input, {0, input.shape.steps});
    finish_layer(sums, {.bias = shared.bias}, group, shape.activation, to);
  }
}

void run_stem(const TowerShape& shape, const StemWeights& weights, const Request& request, const Boards& boards,
              Stream& stream) {
  const int warps = std::clamp(shape.channels / kChannelMultiple, divide_up(kSquares, kWarpSize), kMostWarps);
  launch(stem, {.blocks = {boards.slots}, .threads = {warps * kWarpSize}, .shared_bytes = sizeof(StemShared)}, stream,
         shape, weights, request, boards);
}

}  // namespace yagura::kernels
