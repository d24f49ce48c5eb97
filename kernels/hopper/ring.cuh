#pragma once

#include "kernels/hopper/geometry.cuh"

namespace yagura::kernels::hopper {

// A warpgroup's weights, on their way through shared memory. All of its threads keep count, and one starts the copies.
template <int kStageBytes>
class Ring {
 public:
  // A layer's weights are taken from `start` on, going round to end there.
  struct Source {
    const std::byte* first_layer;
    int layers;
    int layer_stride;
    int bytes;
    int start;
  };

  YAGURA_DEVICE Ring(std::byte* memory, PhaseBarrier* landed, int stages, const Source& source)
      : memory_(memory), landed_(landed), stages_(stages), source_(source), offset_(source.start) {
    YAGURA_NO_UNROLL
    for (int i = 0; i < stages; ++i) refill();
  }

  // Waits for the next stage.
  YAGURA_DEVICE SharedAddress take() {
    landed_[taken_].wait(parity_);
    const SharedAddress stage = shared_address(memory_) + taken_ * kStageBytes;
    if (++taken_ == stages_) {
      taken_ = 0;
      parity_ ^= 1;
    }
    return stage;
  }

  // Reuses the oldest stage that was taken. The whole warpgroup must be done with it.
  YAGURA_DEVICE void refill() {
    if (source_.layers > 0 && thread_in_warpgroup() == 0) {
      landed_[filled_].copy_in(memory_ + filled_ * kStageBytes, source_.first_layer + offset_, kStageBytes);
    }
    filled_ = filled_ + 1 == stages_ ? 0 : filled_ + 1;
    offset_ = offset_ + kStageBytes == source_.bytes ? 0 : offset_ + kStageBytes;
    if (offset_ != source_.start) return;
    source_.first_layer += source_.layer_stride;
    --source_.layers;
  }

 private:
  std::byte* memory_;
  PhaseBarrier* landed_;
  int stages_;
  Source source_;
  int offset_;
  int filled_ = 0;
  int taken_ = 0;
  int parity_ = 0;
};

}  // namespace yagura::kernels::hopper
