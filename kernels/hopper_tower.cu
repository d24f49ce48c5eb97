// The resident tower for sm_90a. Here squares go down the side of the matrix product and channels across the top: the
// boards of a block lie end to end, and each consumer warpgroup gathers 64 of their squares at a time into registers.
// One producer thread streams the weights through a ring in shared memory, where the tensor cores read them.

#include <algorithm>

#include "kernels/epilogue.cuh"
#include "kernels/launch.h"
#include "kernels/ptx_hopper.h"

namespace yagura::kernels {
namespace {

constexpr int kWarpgroupThreads = 4 * kWarpSize;
constexpr int kConsumerThreads = 2 * kWarpgroupThreads;
constexpr int kTileRows = 64;
constexpr int kProductBytes = kStepBytes / 2;  // The depth of one wgmma().
constexpr int kSliceBytes = kSliceChannels * kProductBytes;

// Everything about one kernel that follows from its arithmetic and width.
template <Arithmetic kArithmetic, int kWidth>
struct Geometry {
  static constexpr int kChannels = kWidth;
  static constexpr bool kInt8 = kArithmetic == Arithmetic::kInt8;
  static constexpr bool kHalfSums = kArithmetic == Arithmetic::kHalfSums;
  static constexpr TowerShape shape() { return {.channels = kChannels, .arithmetic = kArithmetic}; }
  static constexpr int kSlices = divide_up(kChannels, kSliceChannels);
  using Sum = std::conditional_t<kHalfSums, Half2, std::conditional_t<kInt8, int, float>>;
  static constexpr int kSliceSums = kHalfSums ? 16 : 32;

  // Three boards fill 243 of four tiles' 256 rows, and each consumer takes two tiles. Where registers or shared memory
  // do not allow that, two boards take three tiles, and each consumer half of the channels.
  static constexpr bool kSplitsChannels = kChannels > (kHalfSums ? 256 : 192);
  static constexpr int kRows = (kSplitsChannels ? 3 : 4) * kTileRows;
  static constexpr int kTilesEach = kSplitsChannels ? 3 : 2;
  static constexpr int kSlicesEach = kSplitsChannels ? kSlices / 2 : kSlices;
  static constexpr int kBoards = kRows / kSquares;

  // Rows past the last board are computed and stored like any other, but no other row reads them.
  static constexpr int kTrunkBytes = kRows * BoardShape::halves(kChannels).stride();
  static constexpr int kQuantizedBytes = kInt8 ? kRows * BoardShape::bytes(kChannels).stride() : 0;
  // How many products deep a stage of the ring is. Its inputs must fit in the registers that the sums leave.
  static constexpr int kDepth = kSplitsChannels && kInt8 ? 1 : 2;
  static constexpr int kStageBytes = kDepth * kSlices * kSliceBytes;
  static constexpr int kStagesPerTap = shape().operand().steps * 2 / kDepth;
  static constexpr int kMostStages = 8;
  static constexpr int kStages = std::min(
      kMostStages, (kMostHopperSharedBytes - kTrunkBytes - kQuantizedBytes - kZerosBytes - kBankBytes) / kStageBytes);
  static_assert(kStages >= 3);

  struct Shared {
    std::byte ring[kStages][kStageBytes];
    std::byte zeros[kZerosBytes];
    std::byte boards[kTrunkBytes + kQuantizedBytes];  // The trunk, then for INT8 the operand.
    PhaseBarrier full[kStages];
    PhaseBarrier empty[kStages];
  };
  static_assert(sizeof(Shared) <= kMostHopperSharedBytes);
};

template <int kStages>
struct RingCursor {
  int stage = 0;
  int parity = 0;

  YAGURA_DEVICE void advance() {
    if (++stage < kStages) return;
    stage = 0;
    parity ^= 1;
  }
};

template <class G>
YAGURA_DEVICE void produce(typename G::Shared& shared, const Bytes16* weights, int layer_count) {
  RingCursor<G::kStages> cursor;
  for (int i = 0; i < layer_count * kTaps * G::kStagesPerTap; ++i, weights += G::kStageBytes / 16, cursor.advance()) {
    shared.empty[cursor.stage].wait(cursor.parity ^ 1);  // The first lap passes at once.
    shared.full[cursor.stage].arrive_after_copy(shared.ring[cursor.stage], weights, G::kStageBytes);
  }
}

// One thread of a consumer warpgroup. Its warp owns 16 rows of each of its tiles.
template <class G>
class Consumer {
 public:
  YAGURA_DEVICE Consumer(typename G::Shared& shared, int live_rows) : shared_(shared) {
    YAGURA_UNROLL
    for (int i = 0; i < G::kTilesEach * kTaps; ++i) {
      const int row = first_row(i / kTaps) + lane_index() % 16;
      taps_on_board_ |= (row < live_rows && !tap_leaves_board(row % kSquares, i % kTaps) ? 1U : 0U) << i;
    }
  }

  YAGURA_DEVICE void accumulate() {
    constexpr int kStride = G::shape().operand().stride();
    const int column = lane_index() / 16 * 16;
    YAGURA_NO_UNROLL
    for (int tap = 0; tap < kTaps; ++tap) {
      int offsets[G::kTilesEach];
      YAGURA_UNROLL
      for (int tile = 0; tile < G::kTilesEach; ++tile) {
        offsets[tile] = (first_row(tile) + lane_index() % 16 + tap_shift(tap)) * kStride + column;
      }
      YAGURA_UNROLL
      for (int stage = 0; stage < G::kStagesPerTap; ++stage) {
        Bytes16 inputs[G::kDepth][G::kTilesEach];
        YAGURA_UNROLL
        for (int i = 0; i < G::kDepth * G::kTilesEach; ++i) {
          const int tile = i % G::kTilesEach;
          const int offset = offsets[tile] + (stage * G::kDepth + i / G::kTilesEach) * kProductBytes;
          const bool on_board = (taps_on_board_ >> (tile * kTaps + tap) & 1) != 0;
          inputs[i / G::kTilesEach][tile] =
              load_matrices(on_board ? shared_address(operand()) + offset
                                     : shared_address(shared_.zeros) + (offset & (kBankBytes - 1)));
        }
        multiply(inputs);
      }
    }
  }

  template <Activation kActivation>
  YAGURA_DEVICE void finish(const TowerLayer& layer, bool ends_block) {
    const Destination to = in_place(G::shape(), layer, ends_block, shared_.boards, operand());
    const int top_row = opaque(first_row(0) + lane_index() / 4);
    const int first_channel = opaque(first_slice() * kSliceChannels + lane_index() % 4 * 2);
    YAGURA_UNROLL
    for (int eight = 0; eight < G::kSlicesEach * 8; ++eight) {
      if (G::kChannels % kSliceChannels != 0 && first_channel + 8 * eight >= G::kChannels) break;
      const PairFinisher<G::shape().arithmetic, kActivation> finisher(layer.weights, first_channel + 8 * eight);
      YAGURA_UNROLL
      for (int i = 0; i < 2 * G::kTilesEach; ++i) {
        Sum* sums = &sums_[i / 2][eight / 8][(eight % 8 * 2 + i % 2) * (G::kHalfSums ? 1 : 2)];
        set_pair(sums, finisher.finish(top_row + i / 2 * kTileRows + i % 2 * 8, get_pair(sums), to));
      }
    }
  }

 private:
  using Sum = typename G::Sum;

  YAGURA_DEVICE static int first_row(int tile) {
    return ((G::kSplitsChannels ? 0 : warp_index() / 4 * G::kTilesEach) + tile) * kTileRows + warp_index() % 4 * 16;
  }
  YAGURA_DEVICE static int first_slice() { return G::kSplitsChannels ? warp_index() / 4 * G::kSlicesEach : 0; }
  YAGURA_DEVICE std::byte* operand() const { return shared_.boards + (G::kInt8 ? G::kTrunkBytes : 0); }

  YAGURA_DEVICE static Float2 get_pair(const Sum* sums) {
    if constexpr (G::kHalfSums) {
      return unpack_half2(*sums);
    } else {
      return {static_cast<float>(sums[0]), static_cast<float>(sums[1])};
    }
  }

  YAGURA_DEVICE static void set_pair(Sum* sums, Float2 pair) {
    if constexpr (G::kHalfSums) {
      *sums = pack_half2(pair.x, pair.y);
    } else {
      sums[0] = static_cast<Sum>(pair.x);
      sums[1] = static_cast<Sum>(pair.y);
    }
  }

  YAGURA_DEVICE void pin_sums() {
    YAGURA_UNROLL
    for (int i = 0; i < G::kTilesEach * G::kSlicesEach; ++i) {
      YAGURA_UNROLL
      for (Sum& sum : sums_[i / G::kSlicesEach][i % G::kSlicesEach]) pin(sum);
    }
  }

  // With the ring's next stage. While this warpgroup waits, the other keeps the tensor cores busy.
  YAGURA_DEVICE void multiply(const Bytes16 (&inputs)[G::kDepth][G::kTilesEach]) {
    shared_.full[cursor_.stage].wait(cursor_.parity);
    const SharedAddress weights = shared_address(shared_.ring[cursor_.stage]) + first_slice() * kSliceBytes;
    pin_sums();
    begin_products();
    YAGURA_UNROLL
    for (int i = 0; i < G::kDepth * G::kSlicesEach; ++i) {
      const int depth = i / G::kSlicesEach;
      const int slice = i % G::kSlicesEach;
      YAGURA_UNROLL
      for (int tile = 0; tile < G::kTilesEach; ++tile) {
        wgmma(sums_[tile][slice], inputs[depth][tile], weights + (depth * G::kSlices + slice) * kSliceBytes);
      }
    }
    end_products();
    pin_sums();
    if (lane_index() == 0) shared_.empty[cursor_.stage].arrive();
    cursor_.advance();
  }

  typename G::Shared& shared_;
  unsigned taps_on_board_ = 0;  // For the row that this lane gathers: a bit for each tile and tap.
  RingCursor<G::kStages> cursor_;
  Sum sums_[G::kTilesEach][G::kSlicesEach][G::kSliceSums] = {};
};

// Calls `move(shared, global)` for each 16 bytes of the block's boards.
template <class G, class Move>
YAGURA_DEVICE void for_each_unit(std::byte* shared, std::byte* global, BoardShape shape, int live_boards, Move move) {
  const int bytes = kSquares * shape.stride();
  for (int at = static_cast<int>(threadIdx.x) * 16; at < live_boards * bytes; at += kConsumerThreads * 16) {
    move(shared + at, board_at(global, static_cast<int>(blockIdx.x) * G::kBoards + at / bytes, shape) + at % bytes);
  }
}

template <class G>
YAGURA_DEVICE void consume(typename G::Shared& shared, Activation activation, const TowerLayer* layers, int layer_count,
                           const Boards& boards, int live_boards) {
  constexpr BoardShape kTrunk = G::shape().trunk();
  constexpr BoardShape kOperand = G::shape().operand();
  const auto sync_consumers = [] { sync_group(1, kConsumerThreads); };
  const auto fetch = [](std::byte* to, const std::byte* from) { copy_async(to, from); };
  for_each_unit<G>(shared.boards, boards.trunk, kTrunk, live_boards, fetch);
  if (G::kInt8) for_each_unit<G>(shared.boards + G::kTrunkBytes, boards.quantized, kOperand, live_boards, fetch);
  Consumer<G> consumer(shared, live_boards * kSquares);
  wait_for_copies();
  sync_consumers();

  YAGURA_NO_UNROLL
  for (int index = 0; index < layer_count; ++index) {
    consumer.accumulate();
    sync_consumers();  // The output replaces the input, so every warp must have finished reading.
    with_activation(activation, [&](auto constant) {
      consumer.template finish<decltype(constant)::value>(layers[index], index % 2 == 1);
    });
    sync_consumers();
  }
  for_each_unit<G>(shared.boards, boards.trunk, kTrunk, live_boards, [](const std::byte* from, std::byte* to) {
    *reinterpret_cast<Bytes16*>(to) = *reinterpret_cast<const Bytes16*>(from);
  });
}

}  // namespace

// The last warpgroup is the producer's.
template <Arithmetic kArithmetic, int kChannels>
__global__ void __launch_bounds__(kConsumerThreads + kWarpgroupThreads, 1)
    hopper_tower(Activation activation, const TowerLayer* layers, int layer_count, Boards boards) {
  using G = Geometry<kArithmetic, kChannels>;
  const int boards_left = *boards.count - static_cast<int>(blockIdx.x) * G::kBoards;
  if (boards_left <= 0) return;
  auto& shared = *reinterpret_cast<typename G::Shared*>(dynamic_shared());
  const int thread = static_cast<int>(threadIdx.x);
  if (thread < G::kStages) {
    shared.full[thread].reset(1);
    shared.empty[thread].reset(kConsumerThreads / kWarpSize);
  }
  clear_zeros(shared.zeros);
  sync_block();

  if (thread >= kConsumerThreads) {
    give_up_registers<24>();
    if (thread == kConsumerThreads) produce<G>(shared, layers->weights.fragments, layer_count);
  } else {
    take_registers<240>();
    consume<G>(shared, activation, layers, layer_count, boards, boards_left < G::kBoards ? boards_left : G::kBoards);
  }
}

namespace {

struct Variant {
  Arithmetic arithmetic;
  int channels;
  void (*kernel)(Activation, const TowerLayer*, int, Boards);
  int boards;
  int shared_bytes;
};

template <Arithmetic kArithmetic, int kChannels>
Variant variant() {
  using G = Geometry<kArithmetic, kChannels>;
  return {kArithmetic, kChannels, hopper_tower<kArithmetic, kChannels>, G::kBoards, sizeof(typename G::Shared)};
}

const Variant* find_variant(const TowerShape& shape) {
  using enum Arithmetic;
  // fp32 sums cost Hopper nothing, so fp16 sums are only for widths that need the registers.
  static const Variant kVariants[] = {variant<kFloatSums, 128>(), variant<kFloatSums, 192>(), variant<kHalfSums, 224>(),
                                      variant<kHalfSums, 256>(),  variant<kHalfSums, 384>(),  variant<kInt8, 128>(),
                                      variant<kInt8, 192>(),      variant<kInt8, 224>(),      variant<kInt8, 256>()};
  for (const Variant& each : kVariants) {
    if (!shape.excited && each.arithmetic == shape.arithmetic && each.channels == shape.channels) return &each;
  }
  return nullptr;
}

}  // namespace

int hopper_boards_per_block(const TowerShape& shape) {
  const Variant* found = find_variant(shape);
  return found == nullptr ? 0 : found->boards;
}

void run_hopper_tower(const TowerShape& shape, const TowerLayer* layers, int layer_count, const Boards& boards,
                      Stream& stream) {
  const Variant& chosen = *find_variant(shape);
  launch(chosen.kernel,
         {.blocks = {divide_up(boards.slots, chosen.boards)},
          .threads = {kConsumerThreads + kWarpgroupThreads},
          .shared_bytes = chosen.shared_bytes},
         stream, shape.activation, layers, layer_count, boards);
}

}  // namespace yagura::kernels
