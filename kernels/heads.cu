// From the tower's last board to priors and values, written straight into the host's memory.

#include "kernels/epilogue.cuh"
#include "kernels/launch.h"

namespace yagura::kernels {
namespace {

constexpr int kPolicyGroups = kHeadPlanes / kGroupChannels;
constexpr int kHeadWarps = 2 * kPolicyGroups;
constexpr int kHeadThreads = (kHeadWarps + 1) * kWarpSize;
enum Barrier { kBoardReady = 1, kLogitsReady };
constexpr int kValueWarps = 9;
constexpr int kValueTiles = kValueBoards / 8;

// The board follows it.
struct alignas(kBankBytes) HeadsShared {
  float logits[shogi::kLabels];
  std::uint16_t labels[shogi::kLabels];
};
static_assert(sizeof(HeadsShared) + BoardShape::halves(kMostChannels).size() <= kMostSharedBytes);

YAGURA_DEVICE void write_logits(const Sums<Arithmetic::kFloatSums, 1>& sums, const float* bias, float* logits) {
  const int plane = warp_index() * kGroupChannels + quad_channel(lane_index());
  const auto write = [&](int label, float sum) {
    if (label < shogi::kLabels) logits[label] = sum + load_constant(bias + label);
  };
  YAGURA_UNROLL
  for (int tile = 0; tile < kTiles; ++tile) {
    const Quad quad = sums.of[0][tile].get();
    YAGURA_UNROLL
    for (int i = 0; i < 2; ++i) {
      const int slot = quad_slot(lane_index(), i);
      if (!slot_is_used(tile, slot)) continue;
      write(plane * kSquares + square_of(tile, slot), quad.at[i].x);
      write((plane + 1) * kSquares + square_of(tile, slot), quad.at[i].y);
    }
  }
}

// By one warp. Its reads of host memory are slow, so it makes them while the others compute the logits.
YAGURA_DEVICE void softmax(HeadsShared& shared, const Request& request, int board) {
  const auto [boards, inverse_temperature] = *request.header;
  const std::uint32_t start = request.label_starts[board];
  const int count = static_cast<int>(request.label_starts[board + 1] - start);
  if (board >= boards) return;
  constexpr int kAtOnce = 8;
  for (int first = lane_index(); first < count; first += kAtOnce * kWarpSize) {
    std::uint16_t labels[kAtOnce];
    YAGURA_UNROLL
    for (int i = 0; i < kAtOnce; ++i)
      labels[i] = first + i * kWarpSize < count ? request.labels[start + first + i * kWarpSize] : 0;
    YAGURA_UNROLL
    for (int i = 0; i < kAtOnce; ++i) {
      if (first + i * kWarpSize < count) shared.labels[first + i * kWarpSize] = labels[i];
    }
  }
  sync_group(kLogitsReady, kHeadThreads);

  const auto logit = [&](int i) { return shared.logits[shared.labels[i]]; };
  float highest = -INFINITY;
  for (int i = lane_index(); i < count; i += kWarpSize) highest = max_or_nan(highest, logit(i));
  highest = warp_max(highest);
  const auto weight = [&](int i) { return fast_exp((logit(i) - highest) * inverse_temperature); };
  float total = 0;
  for (int i = lane_index(); i < count; i += kWarpSize) total += weight(i);
  total = warp_sum(total);
  for (int i = lane_index(); i < count; i += kWarpSize) request.priors[start + i] = fast_divide(weight(i), total);
}

}  // namespace

// A block a board. Warps 0 and 1 compute the policy's planes, 2 and 3 the value's, and the last the softmax.
__global__ void __launch_bounds__(kHeadThreads, 3)
    head_planes_and_softmax(TowerShape shape, HeadWeights weights, Request request, Boards boards) {
  const int board = static_cast<int>(blockIdx.x);
  auto& shared = *reinterpret_cast<HeadsShared*>(dynamic_shared());
  if (warp_index() == kHeadWarps) return softmax(shared, request, board);
  follow_previous_kernel();
  if (board >= *boards.count) return;

  std::byte* trunk = dynamic_shared() + sizeof(HeadsShared);
  fetch_board(trunk, board_at(boards.trunk, board, shape.trunk()), shape.trunk(), kHeadWarps * kWarpSize);
  const Range steps{0, shape.trunk().steps};
  WeightStream<1, 1> stream(weights.planes.fragments, kHeadWarps, warp_index(), steps);
  wait_for_copies();
  sync_group(kBoardReady, kHeadWarps * kWarpSize);

  Sums<Arithmetic::kFloatSums, 1> sums{};
  accumulate<1>(sums, stream, {trunk, trunk}, steps);
  if (warp_index() < kPolicyGroups) {
    write_logits(sums, weights.policy_bias, shared.logits);
  } else {
    finish_layer(sums, {.bias = weights.planes.bias + kHeadPlanes}, warp_index() - kPolicyGroups, shape.activation,
                 {.channels = kHeadPlanes, .halves = board_at(boards.value_planes, board, kValuePlanes)});
  }
  sync_group(kLogitsReady, kHeadThreads);
}

// One group of the hidden layer (blockIdx.x) for 32 boards (blockIdx.y), which stand where squares would.
// A step is a square, and each warp takes a file of them.
__global__ void __launch_bounds__(kValueWarps* kWarpSize, 2)
    value_layers(Activation activation, HeadWeights weights, Request request, Boards boards) {
  constexpr int kSteps = kSquares / kValueWarps;
  __shared__ Quad partials[kValueTiles][kValueWarps][kWarpSize];
  __shared__ float terms[kValueBoards];
  const int group = static_cast<int>(blockIdx.x);
  const int first_board = static_cast<int>(blockIdx.y) * kValueBoards;
  const int lane = lane_index();

  follow_previous_kernel();
  const int count = *boards.count - first_board;
  if (count <= 0) return;

  const Bytes16* fragments = weights.value_hidden.fragments + group * kGroupFragments + lane;
  const std::byte* planes = board_at(boards.value_planes, first_board + lane / 4, kValuePlanes);
  Fragment<Arithmetic::kFloatSums> sums[kValueTiles] = {};
  YAGURA_UNROLL
  for (int i = 0; i < kSteps; ++i) {
    const int square = warp_index() * kSteps + i;
    const Bytes16* piece = fragments + square * weights.value_groups * kGroupFragments;
    const Bytes16 halves[2] = {load_constant(piece), load_constant(piece + kWarpSize)};
    YAGURA_UNROLL
    for (int tile = 0; tile < kValueTiles; ++tile) {
      const std::byte* place = planes + 8 * tile * kValuePlanes.size() + board_offset(square, lane % 4 * kUnitBytes);
      const Bytes16 inputs = 8 * tile < count ? *reinterpret_cast<const Bytes16*>(place) : Bytes16{};
      mma(sums[tile].sums, halves[0], inputs.word[0], inputs.word[1]);
      mma(sums[tile].sums, halves[1], inputs.word[2], inputs.word[3]);
    }
  }
  YAGURA_UNROLL
  for (int tile = 0; tile < kValueTiles; ++tile) partials[tile][warp_index()][lane] = sums[tile].get();
  const int unit = group * kGroupChannels + quad_channel(lane);
  Float2 hidden = *reinterpret_cast<const Float2*>(weights.value_hidden.bias + unit);
  const Float2 output = *reinterpret_cast<const Float2*>(weights.value_output + unit);
  sync_block();

  // Two warps finish a tile, each taking one of a lane's two boards.
  if (const int tile = warp_index() / 2; tile < kValueTiles && 8 * tile < count) {
    for (const auto& partial : partials[tile]) {
      const Float2 part = partial[lane].at[warp_index() % 2];
      hidden = {hidden.x + part.x, hidden.y + part.y};
    }
    with_activation(activation, [&](auto constant) {
      hidden = {activate<decltype(constant)::value>(hidden.x), activate<decltype(constant)::value>(hidden.y)};
    });
    const float term = warp_sum<4>(hidden.x * output.x + hidden.y * output.y);
    if (lane < 4) terms[8 * tile + quad_slot(lane, warp_index() % 2)] = term;
  }
  sync_block();
  // Each write to host memory costs the same, however few bytes it has.
  if (warp_index() == 0 && lane < count)
    request.value_terms[group * request.capacity + first_board + lane] = terms[lane];
}

void run_heads(const TowerShape& shape, const HeadWeights& weights, const Request& request, const Boards& boards,
               Stream& stream) {
  launch(head_planes_and_softmax,
         {.blocks = {boards.slots},
          .threads = {kHeadThreads},
          .shared_bytes = static_cast<int>(sizeof(HeadsShared)) + shape.trunk().size(),
          .early = boards.start_early()},
         stream, shape, weights, request, boards);
  launch(value_layers,
         {.blocks = {weights.value_groups, divide_up(boards.slots, kValueBoards)},
          .threads = {kValueWarps * kWarpSize},
          .early = boards.start_early()},
         stream, shape.activation, weights, request, boards);
}

}  // namespace yagura::kernels
