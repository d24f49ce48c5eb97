// A job is one file of 24 boards. A warpgroup computes 64 of its output channels.

#include <algorithm>

#include "kernels/launch.h"
#include "trainer/cuda/hopper/convolutions.h"
#include "trainer/cuda/hopper/tiles.cuh"

namespace yagura::trainer::cuda::hopper {
namespace {

// A batch of 1024 then makes 387 jobs, just under three for each of 132 multiprocessors.
constexpr int kBoards = 24;
constexpr int kColumns = kSide * kBoards;

struct Layer {
  TileMap input;
  TileMap weights;
  TileMap output;
  int jobs;
  int inputs;
  int outputs;
  bool add;
  Float2* moments;
};

template <int kWarpgroups>
struct Shared {
  static constexpr int kInputStages = 2;
  static constexpr int kWeightStages = kWarpgroups == 3 ? 3 : 4;

  Tile<kPaddedSide * kBoards> inputs[kInputStages];
  Tile<kWarpgroups * kTileChannels> weights[kWeightStages];
  Tile<kColumns> outputs[kWarpgroups];
  Turns<kInputStages> input_turns;
  Turns<kWeightStages> weight_turns;
};

// One tile of a job's input, which meets three taps.
struct Step {
  YAGURA_DEVICE explicit Step(int first_of) : job(first_of), tap_file(file() == 0 ? 1 : 0) {}

  YAGURA_DEVICE int file() const { return job % kSide; }
  // The last come first: the pass before has left them in the cache, and the pass after starts with the first.
  YAGURA_DEVICE int board(const Layer& layer) const { return (layer.jobs - 1 - job) / kSide * kBoards; }

  YAGURA_DEVICE Step next(const Layer& layer) const {
    Step step = *this;
    step.channel += kTileChannels;
    if (step.channel < layer.inputs) return step;
    step.channel = 0;
    return ++step.tap_file < (file() == kSide - 1 ? 2 : 3) ? step : Step(job + static_cast<int>(gridDim.x));
  }

  int job;
  int tap_file;
  int channel = 0;
};

// The sums leave no registers for a warp that only starts copies, so two threads do that while their products run.
template <int kWarpgroups>
class Multiplier {
 public:
  YAGURA_DEVICE Multiplier(const Layer& layer, Shared<kWarpgroups>& shared) : layer_(layer), shared_(shared) {
    fetch_input(step_, 0);
    for (int tap = 0; tap < kTapsAhead; ++tap) fetch_weights(step_, tap, tap);
  }

  YAGURA_DEVICE static int first_output() { return static_cast<int>(blockIdx.y) * kWarpgroups * kTileChannels; }
  YAGURA_DEVICE const Step& step() const { return step_; }

  // The other warpgroups keep the tensor cores busy while this one waits for its products.
  YAGURA_DEVICE void take_step(Sums<kColumns>& sums) {
    const Step next = step_.next(layer_);
    shared_.input_turns.wait(turn_);
    const auto& input = shared_.inputs[turn_ % shared_.kInputStages];
    YAGURA_UNROLL
    for (int tap_rank = 0; tap_rank < 3; ++tap_rank) {
      const unsigned tap = 3 * turn_ + tap_rank;
      shared_.weight_turns.wait(tap);
      start(sums, shared_.weights[tap % shared_.kWeightStages].rows[warpgroup_ * kTileChannels],
            input.rows[tap_rank * kBoards]);
      const int ahead = tap_rank + kTapsAhead;
      fetch_weights(ahead < 3 ? step_ : next, ahead % 3, tap + kTapsAhead);
      if (tap_rank == 0) fetch_input(next, turn_ + 1);
      wait_for_products<0>();
      shared_.weight_turns.release(tap);
    }
    shared_.input_turns.release(turn_++);
    step_ = next;
  }

 private:
  static constexpr int kTapsAhead = Shared<kWarpgroups>::kWeightStages - 1;

  YAGURA_DEVICE static void start(Sums<kColumns>& sums, const std::byte* weights, const std::byte* input) {
    const MatrixDescriptor a = describe_tile(shared_address(weights));
    const MatrixDescriptor b = describe_tile(shared_address(input));
    begin_products();
    YAGURA_UNROLL
    for (int unit = 0; unit < 8; unit += 2) wgmma(sums.of, ProductColumns<kColumns>(), a + unit, b + unit);
    commit_products();
  }

  YAGURA_DEVICE void fetch_input(Step step, unsigned turn) {
    if (threadIdx.x != kWarpgroupThreads || step.job >= layer_.jobs) return;
    shared_.input_turns.claim(turn).copy_in(shared_.inputs[turn % shared_.kInputStages], layer_.input,
                                            {step.channel, step.board(layer_), -1, step.file() + step.tap_file - 1});
  }

  YAGURA_DEVICE void fetch_weights(Step step, int tap_rank, unsigned tap) {
    if (threadIdx.x != 0 || step.job >= layer_.jobs) return;
    shared_.weight_turns.claim(tap).copy_in(shared_.weights[tap % shared_.kWeightStages], layer_.weights,
                                            {step.channel, first_output(), tap_rank, step.tap_file});
  }

  const Layer& layer_;
  Shared<kWarpgroups>& shared_;
  int warpgroup_ = warpgroup_index();
  Step step_{static_cast<int>(blockIdx.x)};
  unsigned turn_ = 0;
};

// Of a thread's two channels.
struct Moments {
  Float2 of[2] = {};

  YAGURA_DEVICE void add(const Sums<kColumns>& sums) {
    YAGURA_UNROLL
    for (int i = 0; i < kColumns / 2; ++i) {
      const float value = sums.of[i / 4][i % 4];
      Float2& own = of[i / 2 % 2];
      own = {own.x + value, own.y + value * value};
    }
  }

  YAGURA_DEVICE void store(const Layer& layer, int first_channel) const {
    YAGURA_UNROLL
    for (int i = 0; i < 2; ++i) {
      const Float2 total{warp_sum<1, 4>(of[i].x), warp_sum<1, 4>(of[i].y)};
      const int channel = first_channel + warp_index() % 4 * 16 + 8 * i + lane_index() / 4;
      if (lane_index() % 4 == 0 && channel < layer.outputs) layer.moments[channel * gridDim.x + blockIdx.x] = total;
    }
  }
};

}  // namespace

// blockIdx.y picks the output channels.
template <int kWarpgroups>
__global__ void __launch_bounds__(kWarpgroups* kWarpgroupThreads, 1) forward(const __grid_constant__ Layer layer) {
  auto& shared = aligned_shared<Shared<kWarpgroups>>();
  if (threadIdx.x == 0) {
    shared.input_turns.reset(1, kWarpgroups);
    shared.weight_turns.reset(1, kWarpgroups);
  }
  sync_block();

  Multiplier multiplier(layer, shared);
  const int channel = multiplier.first_output() + warpgroup_index() * kTileChannels;
  Tile<kColumns>& tile = shared.outputs[warpgroup_index()];
  Moments moments;
  YAGURA_NO_UNROLL
  while (multiplier.step().job < layer.jobs) {
    const Step first = multiplier.step();
    Sums<kColumns> sums;
    pin_sums(sums.of);
    YAGURA_NO_UNROLL
    while (multiplier.step().job == first.job) multiplier.take_step(sums);
    pin_sums(sums.of);
    wait_until_tiles_are_read();
    sync_warpgroup(warpgroup_index());
    sums.write_to(tile);
    if (thread_in_warpgroup() == 0)
      copy_out(layer.output, {channel, first.board(layer), 0, first.file()}, &tile, layer.add);
    if (layer.moments != nullptr) moments.add(sums);
  }
  if (layer.moments != nullptr) moments.store(layer, channel);
  wait_until_tiles_are_read();
}

int convolve(const Convolution& convolution, Float2* moments, int multiprocessors, Stream& stream) {
  const auto [wanted, input, weights, output, boards, inputs, outputs, add] = convolution;
  const int slices = divide_up(outputs, kTileChannels);
  const int warpgroups = round_up(slices, 3) <= round_up(slices, 2) ? 3 : 2;
  const Layer layer{map_tiles(input, {inputs, boards, kSide, kSide}, kBoards, kPaddedSide),
                    map_tiles(weights, {inputs, outputs, 3, 3}, warpgroups * kTileChannels, 1),
                    map_tiles(output, {outputs, boards, kSide, kSide}, kBoards, kSide),
                    divide_up(boards, kBoards) * kSide,
                    inputs,
                    outputs,
                    add,
                    moments};
  const int parts = divide_up(slices, warpgroups);
  const int blocks = std::clamp(multiprocessors / parts, 1, layer.jobs);
  const std::size_t bytes = kSwizzleBytes + (warpgroups == 3 ? sizeof(Shared<3>) : sizeof(Shared<2>));
  launch(warpgroups == 3 ? forward<3> : forward<2>,
         {{blocks, parts}, {warpgroups * kWarpgroupThreads}, static_cast<int>(bytes)}, stream, layer);
  return blocks;
}

}  // namespace yagura::trainer::cuda::hopper
