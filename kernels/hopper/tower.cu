// The resident tower for sm_90a. A producer warpgroup streams the weights through a ring in shared memory, where the
// tensor cores read them. After each layer, the blocks of a cluster send each other the channels that they computed.

#include "kernels/hopper/products.cuh"
#include "kernels/launch.h"

namespace yagura::kernels {
namespace hopper {
namespace {

constexpr int kThreads = kConsumerThreads + kWarpgroupThreads;

// A block that has all the channels finds a stage's weights in one piece, and any other in a piece for each product.
// Starting a copy is slow, so each of the producer's warps starts a share of them.
template <class G>
YAGURA_DEVICE void produce(typename G::Shared& shared, const Tower& tower, int warp) {
  constexpr int kPieces = G::kBlocks == 1 ? 1 : G::kDepth;
  constexpr int kProductStride = G::kChannels * kProductBytes;
  if (warp >= kPieces) return;
  const std::byte* weights = reinterpret_cast<const std::byte*>(tower.first.fragments) + G::rank() * G::kWeightBytes;
  RingCursor<G::kStages> cursor;
  YAGURA_NO_UNROLL
  for (int tap = 0; tap < tower.layer_count * kTaps;
       ++tap, weights += G::shape().operand().steps * 2 * kProductStride) {
    YAGURA_NO_UNROLL
    for (int first = 0; first < G::kProducts; first += G::kDepth, cursor.advance()) {
      shared.empty[cursor.stage].wait(cursor.parity ^ 1);  // The first lap passes at once.
      PhaseBarrier& full = shared.full[cursor.stage];
      if (warp == 0) full.arrive_and_expect(G::kDepth * G::kWeightBytes);
      YAGURA_NO_UNROLL
      for (int i = warp; i < kPieces; i += kWarpgroupThreads / kWarpSize) {
        full.copy_in(shared.ring[cursor.stage][i], weights + (first + i) * kProductStride,
                     G::kDepth / kPieces * G::kWeightBytes);
      }
    }
  }
}

// A thread of the consumer warpgroups: everything around the products.
template <class G>
class Consumer {
 public:
  YAGURA_DEVICE Consumer(typename G::Shared& shared, int live_boards)
      : shared_(shared), live_rows_(live_boards * kSquares) {}

  YAGURA_DEVICE void run(Activation activation, const Tower& tower, const Boards& boards) {
    fetch_boards(boards);
    set_padding(tower.input);
    Products<G> products(shared_, live_rows_);
    wait_for_copies();
    sync();

    YAGURA_NO_UNROLL
    for (int index = 0; index < tower.layer_count; ++index) {
      fetch_finish(tower, index);
      products.accumulate();
      wait_for_copies();
      wait_until_all_have_read(index % 2);  // The output replaces the input.
      with_activation(activation, [&](auto constant) {
        // Two calls, so that each is compiled for its role.
        if (index % 2 == 0) {
          products.template finish<decltype(constant)::value>(Role::kMiddle);
        } else {
          products.template finish<decltype(constant)::value>(Role::kEnd);
        }
      });
      if (G::kInt8) set_padding(shared_.finish.output);
      if (G::kBlocks > 1) publish_to_copies();
      sync();
      if (G::kBlocks > 1 && index + 1 < tower.layer_count) exchange_slices(index % 2);
    }

    const auto store = [](const std::byte* from, std::byte* to) {
      *reinterpret_cast<Bytes16*>(to) = *reinterpret_cast<const Bytes16*>(from);
    };
    if (tower.layer_count % 2 == 0) {
      for_each_unit(shared_.own_trunk(), G::trunk(), G::rank(), boards.trunk, G::shape().trunk(), store);
    } else {
      for_each_unit(shared_.own_operand(), G::operand(), G::rank(), boards.middle, G::shape().operand(), store);
    }
  }

 private:
  YAGURA_DEVICE static int thread() { return static_cast<int>(threadIdx.x); }
  YAGURA_DEVICE static void sync() { sync_group(1, kConsumerThreads); }

  // Calls `move(shared, global)` for each 16 bytes of the slice of this rank.
  template <class Move>
  YAGURA_DEVICE void for_each_unit(std::byte* shared, Slice slice, int rank, std::byte* global, BoardShape shape,
                                   Move move) const {
    const int units = slice.row_bytes / 16;
    YAGURA_NO_UNROLL
    for (int i = thread(); i < live_rows_ * units; i += kConsumerThreads) {
      const int row = i / units;
      move(shared + row * slice.stride() + i % units * 16, board_at(global, G::first_board() + row / kSquares, shape) +
                                                               row % kSquares * shape.stride() +
                                                               rank * slice.row_bytes + i % units * 16);
    }
  }

  YAGURA_DEVICE void fetch_boards(const Boards& boards) const {
    const auto fetch = [](std::byte* to, const std::byte* from) { copy_async(to, from); };
    YAGURA_NO_UNROLL
    for (int rank = 0; rank < G::kBlocks; ++rank) {
      for_each_unit(shared_.boards + rank * G::operand().size(), G::operand(), rank,
                    G::kInt8 ? boards.quantized : boards.trunk, G::shape().operand(), fetch);
    }
    if (G::kInt8) for_each_unit(shared_.own_trunk(), G::trunk(), G::rank(), boards.trunk, G::shape().trunk(), fetch);
  }

  YAGURA_DEVICE void set_padding(Quantizer quantizer) const {
    if (thread() < kZerosBytes / 4) {
      reinterpret_cast<std::uint32_t*>(shared_.padding)[thread()] = G::kInt8 ? pick_bytes(quantizer.offset, 0, 0) : 0;
    }
  }

  // No tap is skipped and the padding holds the zero point, so every square has the interior's bias.
  YAGURA_DEVICE void fetch_finish(const Tower& tower, int index) const {
    const ConvolutionWeights weights = tower.weights(G::shape(), index);
    const int at = 4 * thread();
    if (at >= G::kOwnChannels) return;
    const int channel = G::rank() * G::kOwnChannels + at;
    copy_async(shared_.finish.bias + at, weights.bias + (G::kInt8 ? kInteriorClass * G::kChannels : 0) + channel);
    if (G::kInt8) copy_async(shared_.finish.scale + at, weights.scale + channel);
    if (G::kInt8 && at == 0) copy_async(&shared_.finish.output, &tower.layers[index].output);
  }

  // This also proves that the slice that this block sent last has left, so that the block may overwrite it or end.
  YAGURA_DEVICE void wait_until_all_have_read(int parity) const {
    sync();
    if (G::kBlocks == 1) return;
    if (thread() < G::kBlocks) shared_.all_have_read.arrive_in_block(thread());
    shared_.all_have_read.wait(parity);
  }

  YAGURA_DEVICE void exchange_slices(int parity) const {
    if (thread() == 0) {
      const int bytes = live_rows_ * G::operand().stride();
      shared_.slices_landed.arrive_and_expect((G::kBlocks - 1) * bytes);
      YAGURA_UNROLL
      for (int i = 1; i < G::kBlocks; ++i) {
        shared_.slices_landed.copy_to_block((G::rank() + i) % G::kBlocks, shared_.own_operand(), bytes);
      }
    }
    shared_.slices_landed.wait(parity);
  }

  typename G::Shared& shared_;
  int live_rows_;
};

}  // namespace
}  // namespace hopper

// The last warpgroup is the producer's.
template <Arithmetic kArithmetic, int kChannels, int kBoards, int kBlocks>
__global__ void __launch_bounds__(hopper::kThreads, 1) hopper_tower(Activation activation, Tower tower, Boards boards) {
  using namespace hopper;
  using G = Geometry<kArithmetic, kChannels, kBoards, kBlocks>;
  const int boards_left = *boards.count - G::first_board();
  if (boards_left <= 0) return;
  auto& shared = *reinterpret_cast<typename G::Shared*>(dynamic_shared());
  const int thread = static_cast<int>(threadIdx.x);
  if (thread < G::kStages) {
    shared.full[thread].reset(1);
    shared.empty[thread].reset(kConsumerThreads / kWarpSize);
  } else if (thread == G::kStages) {
    shared.all_have_read.reset(kBlocks);
    shared.slices_landed.reset(1);
  }
  kBlocks == 1 ? sync_block() : sync_cluster();

  if (thread >= kConsumerThreads) {
    give_up_registers<24>();
    if (lane_index() == 0) produce<G>(shared, tower, warp_index() % 4);
  } else {
    take_registers<240>();
    Consumer<G>(shared, boards_left < kBoards ? boards_left : kBoards).run(activation, tower, boards);
  }
}

namespace hopper {
namespace {

struct Variant {
  TowerShape shape;
  HopperPlan plan;
  void (*kernel)(Activation, Tower, Boards);
  int shared_bytes;

  LaunchShape launch_shape(int slots) const {
    return {.blocks = {divide_up(slots, plan.boards) * plan.blocks},
            .threads = {kThreads},
            .shared_bytes = shared_bytes,
            .cluster = plan.blocks};
  }
};

// A product takes half a clock a channel on the tensor cores, unless shared memory, at 128 bytes a clock, is slower.
template <class G>
constexpr int layer_clocks() {
  const int product = std::max(G::kOwnChannels / 2, (kTileRows + G::kOwnChannels) * kProductBytes / kBankBytes);
  return kTaps * G::kProducts * 2 * G::kTilesEach * product + (G::kBlocks == 1 ? 1500 : 2500);
}

template <Arithmetic kArithmetic, int kChannels, int kBoards, int kBlocks>
Variant variant() {
  using G = Geometry<kArithmetic, kChannels, kBoards, kBlocks>;
  return {G::shape(),
          {.boards = kBoards, .blocks = kBlocks, .layer_clocks = layer_clocks<G>()},
          hopper_tower<kArithmetic, kChannels, kBoards, kBlocks>,
          sizeof(typename G::Shared)};
}

// Three boards fill 243 of 256 rows, and serve large batches. A block has registers for 192 of their channels.
template <Arithmetic kA>
std::vector<Variant> variants_of() {
  constexpr int kBlocksOf384 = kA == Arithmetic::kInt8 ? 4 : 2;  // With two, INT8 would leave too little for the ring.
  return {variant<kA, 128, 1, 4>(), variant<kA, 128, 3, 2>(), variant<kA, 128, 3, 1>(),  //
          variant<kA, 192, 1, 6>(), variant<kA, 192, 1, 4>(), variant<kA, 192, 3, 2>(),
          variant<kA, 192, 3, 1>(),                                                      //
          variant<kA, 224, 1, 7>(), variant<kA, 224, 1, 2>(), variant<kA, 224, 3, 2>(),  //
          variant<kA, 256, 1, 8>(), variant<kA, 256, 1, 4>(), variant<kA, 256, 3, 2>(),  //
          variant<kA, 384, 1, 8>(), variant<kA, 384, 1, 4>(), variant<kA, 384, 3, kBlocksOf384>()};
}

// fp32 sums cost Hopper nothing, so there is no variant with fp16 sums.
std::vector<Variant> variants_for(const TowerShape& shape) {
  std::vector<Variant> all = shape.int8() ? variants_of<Arithmetic::kInt8>() : variants_of<Arithmetic::kFloatSums>();
  std::erase_if(all, [&](const Variant& each) {
    return shape.excited || each.shape.arithmetic != shape.arithmetic || each.shape.channels != shape.channels;
  });
  return all;
}

}  // namespace
}  // namespace hopper

std::vector<HopperPlan> plan_hopper(const TowerShape& shape) {
  std::vector<HopperPlan> plans;
  for (hopper::Variant& each : hopper::variants_for(shape)) {
    each.plan.clusters_at_once = clusters_at_once(reinterpret_cast<const void*>(each.kernel), each.launch_shape(1));
    if (each.plan.clusters_at_once > 0) plans.push_back(each.plan);
  }
  return plans;
}

void run_hopper_tower(const TowerShape& shape, const HopperPlan& plan, const Tower& tower, const Boards& boards,
                      Stream& stream) {
  for (const hopper::Variant& each : hopper::variants_for(shape)) {
    if (each.plan.boards != plan.boards || each.plan.blocks != plan.blocks) continue;
    launch(each.kernel, each.launch_shape(boards.slots), stream, shape.activation, tower, boards);
  }
}

}  // namespace yagura::kernels
