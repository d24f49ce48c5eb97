// From 96-byte positions to the tower's first board.

#include <algorithm>

#include "kernels/epilogue.cuh"
#include "kernels/launch.h"
#include "shogi/planes.h"

namespace yagura::kernels {
namespace {

constexpr int kWarps = 4;

struct StemShared {
  std::byte zeros[kZerosBytes];
  std::byte planes[BoardShape::halves(kStemInputs).size()];
  shogi::BoardView position;
  shogi::HandPlanes hands;
  int count;
};

// Of the two lowest bits.
YAGURA_DEVICE Half2 pair_of(std::uint64_t bits) {
  constexpr Half2 kOne = kHalfOnes & 0xFFFF;
  const auto low = static_cast<Half2>(bits);
  return (low & 1) * kOne + (low & 2) * (kOne << 15);
}

YAGURA_DEVICE void write_planes(std::uint64_t bits, std::byte* square) {
  YAGURA_UNROLL
  for (int chunk = 0; chunk < kStemInputs / 8; ++chunk) {
    Bytes16 planes;
    YAGURA_UNROLL
    for (int i = 0; i < 4; ++i) planes.word[i] = pair_of(bits >> (8 * chunk + 2 * i));
    reinterpret_cast<Bytes16*>(square)[chunk * kSquares] = planes;
  }
}

// A hand plane is constant over the board, so one tile of its 1x1 convolution starts the sums of all.
YAGURA_DEVICE Sums<Arithmetic::kFloatSums, 1> convolve_hands(const Bytes16* weights, int groups, int group,
                                                             shogi::HandPlanes hands) {
  constexpr int kSteps = BoardShape::halves(kHandInputs).steps;
  const WeightStream<1, kSteps> stream(weights, groups, group, {0, kSteps});
  Fragment<Arithmetic::kFloatSums> tile{};
  YAGURA_UNROLL
  for (int half = 0; half < 2 * kSteps; ++half) {
    const std::uint64_t bits =
        (half < kSteps ? hands.held : hands.declaration) >> (half % kSteps * 16 + lane_index() % 4 * 2);
    mma(tile.sums, stream[half / 2].halves[0][half % 2], pair_of(bits), pair_of(bits >> 8));
  }
  Sums<Arithmetic::kFloatSums, 1> sums;
  YAGURA_UNROLL
  for (int i = 0; i < kTiles; ++i) sums.of[0][i] = tile;
  return sums;
}

}  // namespace

// blockIdx.x picks the board. The blocks along y share its channels.
__global__ void __launch_bounds__(kWarps* kWarpSize, 3)
    stem(TowerShape shape, StemWeights weights, Request request, Boards boards) {
  auto& shared = *reinterpret_cast<StemShared*>(dynamic_shared());
  const int board = static_cast<int>(blockIdx.x);
  const int thread = static_cast<int>(threadIdx.x);
  follow_previous_kernel();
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

  if (thread < kSquares) {
    write_planes(shogi::board_planes(shared.position, thread), shared.planes + board_offset(thread, 0));
  } else if (thread == (kWarps - 1) * kWarpSize) {
    shared.hands = shogi::hand_planes(shared.position, weights.hand_planes);
  }
  sync_block();

  const Destination to{.channels = shape.channels,
                       .halves = board_at(boards.trunk, board, shape.trunk()),
                       .bytes = shape.int8() ? board_at(boards.quantized, board, shape.operand()) : nullptr,
                       .quantizer = weights.output,
                       .writes_bytes = shape.int8()};
  constexpr int kSteps = BoardShape::halves(kStemInputs).steps;
  const int groups = shape.channels / kGroupChannels;
  YAGURA_NO_UNROLL
  for (int group = static_cast<int>(blockIdx.y) * kWarps + warp_index(); group < groups;
       group += static_cast<int>(gridDim.y) * kWarps) {
    WeightStream<1, 2> stream(weights.board.fragments, groups, group, {0, kSteps * kTaps});
    auto sums = convolve_hands(weights.hand, groups, group, shared.hands);
    accumulate<kTaps>(sums, stream, {shared.planes, shared.zeros}, {0, kSteps});
    finish_layer(sums, weights.board, group, shape.activation, to);
  }
}

void run_stem(const TowerShape& shape, const StemWeights& weights, const Request& request, const Boards& boards,
              int multiprocessors, Stream& stream) {
  const int blocks_each =
      std::clamp(multiprocessors / boards.slots, 1, divide_up(shape.channels, kWarps * kGroupChannels));
  launch(stem,
         {.blocks = {boards.slots, blocks_each}, .threads = {kWarps * kWarpSize}, .shared_bytes = sizeof(StemShared)},
         stream, shape, weights, request, boards);
}

}  // namespace yagura::kernels
