#pragma once

// One warpgroup's way through the tower. Warpgroups wait for each other slice by slice, never for a whole layer. So one
// can finish its sums while the others keep the tensor cores busy, and a slice crosses the cluster while its block goes
// on.

#include "kernels/hopper/products.cuh"
#include "kernels/hopper/ring.cuh"
#include "kernels/hopper/strips.cuh"

namespace yagura::kernels::hopper {

YAGURA_DEVICE Barriers& barriers() { return *reinterpret_cast<Barriers*>(dynamic_shared()); }

// A stage of its ring holds the weights of kStage products.
template <Arithmetic kArithmetic, int kBoards, int kStage>
class Warpgroup {
 public:
  YAGURA_DEVICE Warpgroup(const TowerShape& shape, const HopperPlan& plan, const Tower& tower)
      : shape_{.channels = shape.channels, .activation = shape.activation, .arithmetic = kArithmetic},
        strips_(shape_, plan.blocks),
        ring_(dynamic_shared() + strips_.layout().rings + strips_.index() * plan.stages * kStageBytes,
              barriers().landed[strips_.index()], plan.stages, weights_of(tower)),
        owner_(thread_in_warpgroup() / warpgroup_count()),
        owners_index_(thread_in_warpgroup() % warpgroup_count()) {}

  YAGURA_DEVICE void run(const Tower& tower, const Boards& boards) {
    constexpr int kHeadStartClocks = 1500;
    strips_.fetch(tower.input, boards);
    // Warpgroups that start apart stay apart, and so do not all finish a layer at once.
    if (columns().skips()) pause(strips_.index() * kHeadStartClocks);
    YAGURA_NO_UNROLL
    for (int layer = 0; layer < tower.layer_count; ++layer) {
      const auto affines = fetch_affines(tower, layer);
      const Quantizer output = kInt8 ? tower.layers[layer].output : Quantizer();
      accumulate(layer);
      barriers().free_here[strips_.index()].wait(layer % 2);  // The output replaces the input.
      with_activation(shape_.activation,
                      [&](auto activation) { finish<decltype(activation)::value>(layer, affines, output); });
      publish_to_async_units();
      sync();
      send_slice(layer, layer + 1 < tower.layer_count);
    }
    strips_.store_own_slice(tower.layer_count % 2 == 0, boards);
  }

 private:
  using Sums = Products<kArithmetic, kBoards>;
  static constexpr Columns columns() { return {kBoards}; }
  static constexpr bool kInt8 = kArithmetic == Arithmetic::kInt8;
  static constexpr int kStripBytes = columns().strip_bytes();
  static constexpr int kStageBytes = kStage * kProductWeightBytes;
  static constexpr int kSliceSteps = kInt8 ? 1 : 2;

  YAGURA_DEVICE void sync() const { sync_warpgroup(strips_.index()); }
  // A block starts with its own slices, which it has first.
  YAGURA_DEVICE int first_step() const { return strips_.first_slice() * kSliceSteps; }

  YAGURA_DEVICE typename Ring<kStageBytes>::Source weights_of(const Tower& tower) const {
    constexpr int kStepWeightBytes = kStepProducts * kProductWeightBytes;
    const int bytes = shape_.operand().steps * kStepWeightBytes;
    return {.first_layer = reinterpret_cast<const std::byte*>(tower.first.fragments) + strips_.own_slice() * bytes,
            .layers = tower.layer_count,
            .layer_stride = shape_.slices() * bytes,
            .bytes = bytes,
            .start = first_step() * kStepWeightBytes};
  }

  YAGURA_DEVICE void accumulate(int layer) {
    sums_.pin();
    int step = first_step();
    YAGURA_NO_UNROLL
    do {
      const int slice = step / kSliceSteps;
      const bool reports = thread_in_warpgroup() == slice;
      if (step % kSliceSteps == 0) {
        barriers().written[slice].wait((layer + 1) % 2);  // The first layer passes at once.
        if (reports && owner_ != rank_in_cluster()) barriers().free_here[owners_index_].arrive_in_block(owner_);
      }
      multiply<0>(shared_address(strips_.operand(0)) + step * kStepStrips * kStripBytes, step != first_step());
      step = step + 1 == shape_.operand().steps ? 0 : step + 1;
      if (columns().skips() && step % kSliceSteps == 0 && reports) release();
    } while (step != first_step());
    if (!columns().skips()) {
      retire<0>();
      if (thread_in_warpgroup() < shape_.slices()) release();
    }
    sums_.pin();
  }

  // The rest of a step. One stage stays queued behind the one that runs, unless the products change their shape.
  template <int kFirst>
  YAGURA_DEVICE void multiply(SharedAddress strips, bool follows_a_step) {
    const auto drains_before = [](int product) { return columns().skips() && product / 6 != 1 && product % 6 == 0; };
    sums_.template start<kFirst, kStage>(ring_.take(), strips);
    if (!drains_before(kFirst)) retire<1>(follows_a_step || kFirst > 0);
    if (drains_before(kFirst + kStage)) retire<0>();
    if constexpr (kFirst + kStage < kStepProducts) multiply<kFirst + kStage>(strips, follows_a_step);
  }

  // Waits until only kLeft stages are unfinished, and reuses the one before them.
  template <int kLeft>
  YAGURA_DEVICE void retire(bool exists = true) {
    wait_for_products<kLeft>();
    if (!exists) return;
    sync();
    ring_.refill();
  }

  YAGURA_DEVICE void release() const {
    (owner_ == rank_in_cluster() ? barriers().free_here : barriers().free_elsewhere)[owners_index_].arrive_in_block(
        owner_);
  }

  // Of this thread's two, within the slice.
  YAGURA_DEVICE static int first_channel() { return warp_index() % 4 * kGroupChannels + quad_channel(lane_index()); }

  YAGURA_DEVICE typename Sums::Affines fetch_affines(const Tower& tower, int layer) const {
    // The last slice may be half empty. Its weights are then zeros, and nothing uses what it gives.
    const int channel = strips_.own_slice() * kSliceChannels + first_channel();
    return Sums::affines(tower.weights(shape_, layer), shape_.channels, channel < shape_.channels ? channel : 0);
  }

  template <Activation kActivation>
  YAGURA_DEVICE void finish(int layer, const typename Sums::Affines& affines, Quantizer output) {
    const int column = (columns().margin() + quad_slot(lane_index(), 0)) * kUnitBytes;
    const auto place = [&](int byte) { return byte / kUnitBytes * kStripBytes + column + byte % kUnitBytes; };
    std::byte* trunk = strips_.own_trunk() + place(2 * first_channel());
    std::byte* operand = kInt8 ? strips_.own_operand() + place(first_channel()) : trunk;
    const auto write = [&](Role role) {
      sums_.template finish<kActivation>(affines, in_place(shape_, role, output, trunk, operand));
    };
    // Two calls, so that each is compiled for its role.
    layer % 2 == 0 ? write(Role::kMiddle) : write(Role::kEnd);
    if (kInt8 && kActivation == Activation::kSwish)
      strips_.pad(strips_.own_operand() + warp_index() % 4 * kStripBytes, output);
  }

  // Even with nothing to send, the block must stay until the others have told it all.
  YAGURA_DEVICE void send_slice(int layer, bool needed) const {
    const int thread = thread_in_warpgroup();
    PhaseBarrier& written = barriers().written[strips_.own_slice()];
    if (thread == kWarpSize && needed) written.arrive();
    if (thread >= strips_.blocks() || thread == rank_in_cluster()) return;
    barriers().free_elsewhere[strips_.index()].wait(layer % 2);
    if (needed) written.copy_to_block(thread, strips_.own_operand(), strips_.layout().slice_strips * kStripBytes);
  }

  TowerShape shape_;
  Strips<kInt8, kBoards> strips_;
  Ring<kStageBytes> ring_;
  // Thread i tells the owner of slice i how far this warpgroup has come. These are its block, and its place there.
  int owner_;
  int owners_index_;
  Sums sums_;
};

}  // namespace yagura::kernels::hopper
