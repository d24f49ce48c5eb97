// From the tower's last board to priors and values, written straight into the host's memory.

#include "kernels/epilogue.cuh"
#include "kernels/launch.h"

namespace yagura::kernels {
namespace {

constexpr int kPolicyGroups = kHeadPlanes / kGroupChannels;
constexpr int kHeadWarps = 2 * kPolicyGroups;
constexpr int kValueWarps = 9;

// The board follows it.
struct alignas(kBankBytes) HeadsShared {
  float logits[shogi::kLabels];
  std::uint16_t labels[shogi::kLabels];
};
static_assert(sizeof(HeadsShared) + BoardShape::halves(kMostChannels).size() <= kMostSharedBytes);

YAGURA_DEVICE void write_logits(const Sums<Arithmetic::kFloatSums, 1>& sums, const float* bias, float* logits) {
  const int plane = warp_index() * kGroupChannels + quad_channel(lane_index());
  const auto write = [&](int label, float sum) {
    if (label < shogi::kLabels) logits[label] = sum + bias[label];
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

// By one warp.
YAGURA_DEVICE void softmax(const HeadsShared& shared, int count, float inverse_temperature, float* priors) {
  const auto logit = [&](int i) { return shared.logits[shared.labels[i]]; };
  float highest = -INFINITY;
  for (int i = lane_index(); i < count; i += kWarpSize) highest = max_or_nan(highest, logit(i));
  highest = warp_max(highest);
  const auto weight = [&](int i) { return fast_exp((logit(i) - highest) * inverse_temperature); };
  float total = 0;
  for (int i = lane_index(); i < count; i += kWarpSize) total += weight(i);
  total = warp_sum(total);
  for (int i = lane_index(); i < count; i += kWarpSize) priors[i] = fast_divide(weight(i), total);
}

}  // namespace

// A block a board. Warps 0 and 1 compute the policy's planes, and 2 and 3 the value's.
__global__ void __launch_bounds__(kHeadWarps* kWarpSize)
    head_planes_and_softmax(TowerShape shape, HeadWeights weights, Request request, Boards boards) {
  const int board = static_cast<int>(blockIdx.x);
  if (board >= *boards.count) return;
  auto& shared = *reinterpret_cast<HeadsShared*>(dynamic_shared());
  std::byte* trunk = dynamic_shared() + sizeof(HeadsShared);
  fetch_board(trunk, board_at(boards.trunk, board, shape.trunk()), shape.trunk());
  WeightStream<1> stream(weights.planes.fragments, kHeadWarps, warp_index());

  const float inverse_temperature = request.header->inverse_temperature;
  const std::uint32_t start = request.label_starts[board];
  const int label_count = static_cast<int>(request.label_starts[board + 1] - start);
  for (int i = static_cast<int>(threadIdx.x); i < label_count; i += kHeadWarps * kWarpSize) {
    shared.labels[i] = request.labels[start + i];
  }
  wait_for_copies();
  sync_block();

  Sums<Arithmetic::kFloatSums, 1> sums{};
  accumulate<1>(sums, stream, {trunk, trunk, shape.trunk()}, {0, shape.trunk().steps});
  if (warp_index() < kPolicyGroups) {
    write_logits(sums, weights.policy_bias, shared.logits);
  } else {
    finish_layer(sums, {.bias = weights.planes.bias + kHeadPlanes}, warp_index() - kPolicyGroups, shape.activation,
                 {.channels = kHeadPlanes, .halves = board_at(boards.value_planes, board, kValuePlanes)});
  }
  sync_block();
  if (warp_index() == 0) softmax(shared, label_count, inverse_temperature, request.priors + start);
}

// One group of the hidden layer (blockIdx.x) for eight boards (blockIdx.y), which stand where a tile's squares would.
// A step is a square, and each warp takes a file of them.
__global__ void __launch_bounds__(kValueWarps* kWarpSize)
    value_layers(Activation activation, HeadWeights weights, Request request, Boards boards) {
  __shared__ Quad partials[kValueWarps][kWarpSize];
  const int group = static_cast<int>(blockIdx.x);
  const int first_board = static_cast<int>(blockIdx.y) * kValueBoards;
  const int count = *boards.count;
  if (first_board >= count) return;
  const int lane = lane_index();

  std::byte* planes = board_at(boards.value_planes, first_board + lane / 4, kValuePlanes);
  Fragment<Arithmetic::kFloatSums> sums{};
  YAGURA_UNROLL
  for (int i = 0; i < 2 * kSquares / kValueWarps; ++i) {
    const int square = warp_index() * (kSquares / kValueWarps) + i / 2;
    const int plane = i % 2 * 16 + lane % 4 * 2;
    const int fragment = (square * weights.value_groups + group) * kGroupFragments + i % 2 * kWarpSize + lane;
    mma(sums.sums, load_constant(weights.value_hidden.fragments + fragment),
        pair_at(planes, kValuePlanes.stride(), square, plane),
        pair_at(planes, kValuePlanes.stride(), square, plane + 8));
  }
  partials[warp_index()][lane] = sums.get();
  sync_block();
  if (warp_index() >= 2) return;

  // Warp i finishes board i of each lane's two.
  const int unit = group * kGroupChannels + quad_channel(lane);
  Float2 hidden = *reinterpret_cast<const Float2*>(weights.value_hidden.bias + unit);
  for (const auto& partial : partials) {
    const Float2 part = partial[lane].at[warp_index()];
    hidden = {hidden.x + part.x, hidden.y + part.y};
  }
  with_activation(activation, [&](auto constant) {
    hidden = {activate<decltype(constant)::value>(hidden.x), activate<decltype(constant)::value>(hidden.y)};
  });
  const float term = warp_sum<4>(hidden.x * weights.value_output[unit] + hidden.y * weights.value_output[unit + 1]);
  const int board = first_board + quad_slot(lane, warp_index());
  if (lane < 4 && board < count) request.value_terms[board * weights.value_groups + group] = term;
}

void run_heads(const TowerShape& shape, const HeadWeights& weights, const Request& request, const Boards& boards,
               Stream& stream) {
  launch(head_planes_and_softmax,
         {.blocks = {boards.slots},
          .threads = {kHeadWarps * kWarpSize},
          .shared_bytes = static_cast<int>(sizeof(HeadsShared)) + shape.trunk().size()},
         stream, shape, weights, request, boards);
  launch(
      value_layers,
      {.blocks = {weights.value_groups, divide_up(boards.slots, kValueBoards)}, .threads = {kValueWarps * kWarpSize}},
      stream, shape.activation, weights, request, boards);
}

}  // namespace yagura::kernels
