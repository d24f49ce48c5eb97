#pragma once

// One warpgroup's way through the tower. Warpgroups wait for each other slice by slice, never for a whole layer. So one
// can finish its sums while the others keep the tensor cores busy, and a slice crosses the cluster while its block goes
// on.

#include "kernels/hopper/products.cuh"
#include "kernels/hopper/ring.cuh"

namespace yagura::kernels::hopper {

template <Arithmetic kArithmetic, int kBoards>
class Warpgroup {
 public:
  YAGURA_DEVICE Warpgroup(const TowerShape& shape, const HopperPlan& plan, const Tower& tower)
      : shape_{.channels = shape.channels, .activation = shape.activation, .arithmetic = kArithmetic},
        blocks_(plan.blocks),

        layout_(shape_, columns(), blocks_),
        index_(same_in_warp(static_cast<int>(threadIdx.x / kWarpgroupThreads))),
        first_slice_(static_cast<int>(blockIdx.x) % blocks_ * warpgroups()),
        ring_(dynamic_shared() + layout_.rings + index_ * plan.stages * columns().stage_bytes(),
              barriers().landed[index_], plan.stages, weights_of(tower)) {}

  YAGURA_DEVICE void run(const Tower& tower, const Boards& boards) {
    fetch_boards(tower.input, boards);
    // Warpgroups that start apart stay apart, and so do not all finish a layer at once.
    constexpr int kHeadStartClocks = 1500;
    if (columns().skips()) pause(index_ * kHeadStartClocks);
    YAGURA_NO_UNROLL
    for (int layer = 0; layer < tower.layer_count; ++layer) {
      accumulate(layer);
      with_activation(shape_.activation, [&](auto activation) { finish<decltype(activation)::value>(tower, layer); });
      publish_to_async_units();
      sync();
      if (layer + 1 < tower.layer_count) send_slice();
    }
    store_slice(tower.layer_count % 2 == 0, boards);
  }

 private:
  using Sums = Products<kArithmetic, kBoards>;
  static constexpr Columns columns() { return {kBoards}; }
  static constexpr bool kInt8 = kArithmetic == Arithmetic::kInt8;
  static constexpr int kStripBytes = columns().strip_bytes();
  using WeightRing = Ring<columns().stage_bytes()>;

  YAGURA_DEVICE static Barriers& barriers() { return *reinterpret_cast<Barriers*>(dynamic_shared()); }
  YAGURA_DEVICE static int warpgroups() { return static_cast<int>(blockDim.x / kWarpgroupThreads); }
  YAGURA_DEVICE static int thread() { return static_cast<int>(threadIdx.x % kWarpgroupThreads); }
  YAGURA_DEVICE void sync() const { sync_group(1 + index_, kWarpgroupThreads); }
  YAGURA_DEVICE int own_slice() const { return first_slice_ + index_; }
  YAGURA_DEVICE int operand_strips() const { return shape_.operand().steps * kStepStrips; }
  YAGURA_DEVICE std::byte* operand(int slice) const {
    return dynamic_shared() + layout_.operand + slice * layout_.slice_strips * kStripBytes;
  }
  YAGURA_DEVICE std::byte* own_trunk() const {
    return kInt8 ? dynamic_shared() + layout_.trunk + index_ * 2 * layout_.slice_strips * kStripBytes
                 : operand(own_slice());
  }

  YAGURA_DEVICE typename WeightRing::Source weights_of(const Tower& tower) const {
    constexpr int kStripWeights = kTaps * kSliceChannels * kUnitBytes;
    const int bytes = operand_strips() * kStripWeights;
    return {.first_layer = reinterpret_cast<const std::byte*>(tower.first.fragments) + own_slice() * bytes,
            .layers = tower.layer_count,
            .layer_stride = shape_.slices() * bytes,
            .bytes = bytes,
            .start = first_slice_ * layout_.slice_strips * kStripWeights};
  }

  // A block starts with its own slices, which it has first.
  YAGURA_DEVICE void accumulate(int layer) {
    sums_.pin_sums();
    int slice = first_slice_;
    YAGURA_NO_UNROLL
    do {
      barriers().written[slice].wait((layer + 1) % 2);  // The first layer passes at once.
      const int strips = operand_strips() - slice * layout_.slice_strips;
      const SharedAddress first = shared_address(operand(slice));
      const SharedAddress end = first + (strips < layout_.slice_strips ? strips : layout_.slice_strips) * kStripBytes;
      multiply<0>(first, end);
      multiply<1>(first, end);
      multiply<2>(first, end);
      if (columns().skips() && thread() == 0) release(slice);
      slice = slice + 1 == shape_.slices() ? 0 : slice + 1;
    } while (slice != first_slice_);
    if (!columns().skips()) {
      drain();
      if (thread() < shape_.slices()) release(thread());
    }
    sums_.pin_sums();
  }

  // Keeps one stage queued behind the one that runs.
  template <int kTapFile>
  YAGURA_DEVICE void multiply(SharedAddress strip, SharedAddress end) {
    YAGURA_NO_UNROLL
    do {
      sums_.template start<kTapFile>(ring_.take(), strip);
      wait_for_products<1>();
      if (running_) retire();
      running_ = true;
      strip += 2 * columns().stage_depth() * kStripBytes;
    } while (strip < end);
    if (columns().skips() && kTapFile > 0) drain();
  }

  YAGURA_DEVICE void drain() {
    wait_for_products<0>();
    retire();
    running_ = false;
  }

  YAGURA_DEVICE void retire() {
    sync();
    ring_.refill();
  }

  YAGURA_DEVICE void release(int slice) const {
    barriers().read[slice % warpgroups()].arrive_in_block(slice / warpgroups());
  }

  template <Activation kActivation>
  YAGURA_DEVICE void finish(const Tower& tower, int layer) {
    const int warp = warp_index() % 4;
    const int channel = warp * kGroupChannels + quad_channel(lane_index());
    // The last slice may be half empty. Its weights are then zeros, and nothing reads what it gives.
    const int real_channel = (own_slice() * kSliceChannels + channel) % shape_.channels;
    const auto affines =
        Sums::template affines<kActivation>(tower.weights(shape_, layer), shape_.channels, real_channel);
    const Quantizer output = kInt8 ? tower.layers[layer].output : Quantizer();
    // The output replaces the input. This wait also proves that the slice that was sent last has left.
    barriers().read[index_].wait(layer % 2);

    const int column = (columns().margin() + quad_slot(lane_index(), 0)) * kUnitBytes;
    const auto place = [&](int byte) { return byte / kUnitBytes * kStripBytes + column + byte % kUnitBytes; };
    std::byte* trunk = own_trunk() + place(2 * channel);
    const auto write = [&](Role role) {
      const Destination to =
          in_place(shape_, role, output, trunk, kInt8 ? operand(own_slice()) + place(channel) : trunk);

      sums_.template finish<kActivation>(affines, to);
    };
    // Two calls, so that each is compiled for its role.
    layer % 2 == 0 ? write(Role::kMiddle) : write(Role::kEnd);
    if (kInt8 && kActivation == Activation::kSwish) pad(operand(own_slice()) + warp * kStripBytes, output);
  }

  // By one warp. Padding holds zero, which in INT8 is the zero point.
  YAGURA_DEVICE static void pad(std::byte* strip, Quantizer quantizer) {
    const std::uint32_t word = kInt8 ? pick_bytes(quantizer.offset, 0, 0) : 0;
    YAGURA_NO_UNROLL
    for (int column = lane_index() - columns().margin(); column < columns().strip_units() - columns().margin();
         column += kWarpSize) {
      if (column >= 0 && column < columns().used() && column % 10 != 9) continue;
      reinterpret_cast<Bytes16*>(strip)[columns().margin() + column] = {{word, word, word, word}};
    }
  }

  YAGURA_DEVICE void send_slice() const {
    if (thread() >= blocks_) return;
    PhaseBarrier& written = barriers().written[own_slice()];
    if (thread() * warpgroups() == first_slice_) return written.arrive();
    written.copy_to_block(thread(), operand(own_slice()), layout_.slice_strips * kStripBytes);
  }

  // Calls `move(shared, global)` for each 16 bytes of a slice of the live boards.
  template <class Move>
  YAGURA_DEVICE void for_each_unit(std::byte* strips, int slice, int slice_strips, std::byte* global, BoardShape shape,
                                   const Boards& boards, Move move) const {
    const int first_board = static_cast<int>(blockIdx.x) / blocks_ * kBoards;
    const int left = *boards.count - first_board;
    const int first_strip = slice * slice_strips;
    const int count = shape.steps * kStepStrips - first_strip < slice_strips ? slice_strips / 2 : slice_strips;
    YAGURA_NO_UNROLL
    for (int i = thread(); i < (left < kBoards ? left : kBoards) * kSquares; i += kWarpgroupThreads) {
      std::byte* in_block = strips + (columns().margin() + columns().of(i / kSquares, i % kSquares)) * kUnitBytes;
      std::byte* in_batch =
          board_at(global, first_board + i / kSquares, shape) + board_offset(i % kSquares, first_strip * kUnitBytes);
      for (int strip = 0; strip < count; ++strip)
        move(in_block + strip * kStripBytes, in_batch + strip * kSquares * kUnitBytes);
    }
  }

  YAGURA_DEVICE void fetch_boards(Quantizer quantizer, const Boards& boards) const {
    const auto fetch = [](std::byte* to, const std::byte* from) { copy_async(to, from); };
    YAGURA_NO_UNROLL
    for (int slice = index_; slice < shape_.slices(); slice += warpgroups()) {
      for_each_unit(operand(slice), slice, layout_.slice_strips, kInt8 ? boards.quantized : boards.trunk,
                    shape_.operand(), boards, fetch);
    }
    if (kInt8) {
      for_each_unit(own_trunk(), own_slice(), 2 * layout_.slice_strips, boards.trunk, shape_.trunk(), boards, fetch);
    }
    YAGURA_NO_UNROLL
    for (int strip = warp_index(); strip < shape_.slices() * layout_.slice_strips; strip += warp_count()) {
      pad(operand(0) + strip * kStripBytes, quantizer);
    }
    wait_for_copies();
    publish_to_async_units();
    blocks_ == 1 ? sync_block() : sync_cluster();
  }

  YAGURA_DEVICE void store_slice(bool ends_block, const Boards& boards) const {
    const bool bytes = kInt8 && !ends_block;
    for_each_unit(bytes ? operand(own_slice()) : own_trunk(), own_slice(),
                  kSliceChannels / kUnitBytes * (bytes ? 1 : 2), ends_block ? boards.trunk : boards.middle,
                  bytes ? shape_.operand() : shape_.trunk(), boards, [](const std::byte* from, std::byte* to) {
                    *reinterpret_cast<Bytes16*>(to) = *reinterpret_cast<const Bytes16*>(from);
                  });
  }

  TowerShape shape_;
  int blocks_;

  SharedLayout layout_;
  int index_;        // In the block.
  int first_slice_;  // Of the block's own.
  WeightRing ring_;
  Sums sums_;
  bool running_ = false;  // A stage has been started and not retired.
};

}  // namespace yagura::kernels::hopper
