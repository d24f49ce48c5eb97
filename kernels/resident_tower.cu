// The whole tower in one launch. A board never leaves its multiprocessor: a layer's output is complete in registers
// before any of it is stored, so it can replace its input. Only weights stream in, and the boards of a block fetch
// the same ones at about the same time, so L1 serves all but the first.

#include <algorithm>

#include "kernels/excitation.cuh"
#include "kernels/launch.h"

namespace yagura::kernels {
namespace {

constexpr int kMostWarps = 8;  // Leaves each thread 255 registers.

// One board's shared memory, as offsets: zeros, the trunk, then what this kind of tower needs beside it.
struct ResidentLayout {
  int trunk = kZerosBytes;
  int second = 0;   // See in_place().
  int scratch = 0;  // Excited only.
  int size = 0;

  constexpr explicit ResidentLayout(const TowerShape& shape) {
    second = trunk + (shape.int8() || shape.excited ? shape.trunk().size() : 0);
    scratch = second + shape.operand().size();
    size = scratch + (shape.excited ? static_cast<int>(sizeof(ExcitationScratch)) : 0);
  }
};

YAGURA_DEVICE void store_board(std::byte* global, const std::byte* shared, BoardShape shape) {
  for (int i = static_cast<int>(threadIdx.x); i < shape.size() / 16; i += static_cast<int>(blockDim.x)) {
    reinterpret_cast<Bytes16*>(global)[i] = reinterpret_cast<const Bytes16*>(shared)[i];
  }
}

}  // namespace

// threadIdx.y picks a board of the block. Warp w of that board owns groups [w * kGroups, (w + 1) * kGroups).
template <Arithmetic kArithmetic, int kGroups>
__global__ void __launch_bounds__(kMostWarps* kWarpSize, 1)
    resident_tower(TowerShape shape, Tower tower, Boards boards) {
  constexpr bool kInt8 = kArithmetic == Arithmetic::kInt8;
  // What the compiler can know, it should.
  shape.arithmetic = kArithmetic;
  shape.excited = shape.excited && !kInt8;
  const int board = static_cast<int>(blockIdx.x * blockDim.y + threadIdx.y);
  if (board >= *boards.count) return;
  const auto sync_board = [] { sync_group(1 + static_cast<int>(threadIdx.y), static_cast<int>(blockDim.x)); };

  const ResidentLayout layout(shape);
  std::byte* zeros = dynamic_shared() + static_cast<int>(threadIdx.y) * layout.size;
  std::byte* trunk = zeros + layout.trunk;
  std::byte* second = zeros + layout.second;
  std::byte* global_trunk = board_at(boards.trunk, board, shape.trunk());
  fetch_board(trunk, global_trunk, shape.trunk());
  if (kInt8) fetch_board(second, board_at(boards.quantized, board, shape.operand()), shape.operand());
  clear_zeros(zeros);

  const int first_group = warp_index() * kGroups;
  // Two pieces ahead, if the sums leave registers for them.
  constexpr int kAhead = sizeof(Sums<kArithmetic, kGroups>) / 4 + 24 * kGroups <= 144 ? 2 : 1;
  WeightStream<kGroups, kAhead> weights(tower.first.fragments, shape.channels / kGroupChannels, first_group,
                                        {0, tower.layer_count * shape.operand().steps * kTaps});
  Sums<kArithmetic, kGroups> sums{};
  wait_for_copies();
  sync_board();

  YAGURA_NO_UNROLL
  for (int index = 0; index < tower.layer_count; ++index) {
    const TowerLayer& layer = tower.layers[index];
    const bool ends_block = index % 2 == 1;
    accumulate<kTaps>(sums, weights, {kInt8 || ends_block ? second : trunk, zeros}, {0, shape.operand().steps});
    sync_board();  // The output replaces the input, so every warp must have finished reading.

    const bool excites = shape.excited && layer.excitation.hidden > 0;
    const Role role = excites ? Role::kBeforeExcitation : ends_block ? Role::kEnd : Role::kMiddle;
    finish_layer(sums, tower.weights(shape, index), first_group, shape.activation,
                 in_place(shape, role, layer.output, trunk, second));
    sync_board();

    if (excites) {
      with_activation(shape.activation, [&](auto activation) {
        excite<decltype(activation)::value>(
            layer.excitation, second, *reinterpret_cast<ExcitationScratch*>(zeros + layout.scratch),
            {.channels = shape.channels, .halves = trunk, .adds_skip = true}, sync_board);
      });
      sync_board();
    }
  }

  if (tower.layer_count % 2 == 0) {
    store_board(global_trunk, trunk, shape.trunk());
  } else {
    store_board(board_at(boards.middle, board, shape.operand()), second, shape.operand());
  }
}

std::optional<ResidentPlan> plan_resident(const TowerShape& shape) {
  if (shape.int8() && shape.excited) return std::nullopt;  // It would need a third board.
  const int groups = shape.channels / kGroupChannels;
  const int shared = ResidentLayout(shape).size;
  // Prefer many warps, to keep all four tensor cores busy, then many groups a warp: they share each load of the board.
  const auto merit = [](const ResidentPlan& plan) {
    const int warps = plan.warps_per_board * plan.boards_per_block;
    return std::pair(warps, plan.groups_per_warp);
  };
  std::optional<ResidentPlan> best;
  for (int each = 2; each <= (shape.arithmetic == Arithmetic::kHalfSums ? 4 : 3); ++each) {
    if (groups % each != 0) continue;
    const ResidentPlan plan{each, groups / each, std::min(kMostWarps / (groups / each), kMostSharedBytes / shared),
                            shared};
    if (plan.boards_per_block > 0 && (!best || merit(plan) > merit(*best))) best = plan;
  }
  return best;
}

void run_resident_tower(const TowerShape& shape, const ResidentPlan& plan, const Tower& tower, const Boards& boards,
                        Stream& stream) {
  with_arithmetic(shape.arithmetic, [&](auto arithmetic) {
    constexpr Arithmetic kArithmetic = decltype(arithmetic)::value;
    auto kernel = plan.groups_per_warp == 2 ? resident_tower<kArithmetic, 2> : resident_tower<kArithmetic, 3>;
    if (plan.groups_per_warp == 4) kernel = resident_tower<Arithmetic::kHalfSums, 4>;
    launch(kernel,
           {.blocks = {divide_up(boards.slots, plan.boards_per_block)},
            .threads = {plan.warps_per_board * kWarpSize, plan.boards_per_block},
            .shared_bytes = plan.boards_per_block * plan.shared_per_board},
           stream, shape, tower, boards);
  });
}

}  // namespace yagura::kernels
