// A block sums all nine taps of 64 inputs by 64 outputs, over its part of the batch. A warpgroup has one file of taps:
// it multiplies a square of the input by three neighbouring squares of the output's gradient at once.

#include <algorithm>

#include "kernels/launch.h"
#include "trainer/cuda/hopper/convolutions.h"
#include "trainer/cuda/hopper/tiles.cuh"

namespace yagura::trainer::cuda::hopper {
namespace {

constexpr int kWarpgroups = 3;
constexpr int kThreads = kWarpgroups * kWarpgroupThreads;
constexpr int kBoards = kProductDepth;
constexpr int kColumns = 3 * kTileChannels;
constexpr int kStages = 5;
constexpr int kFilesAhead = kStages - 2;
constexpr int kAdderThreads = 128;

struct Batch {
  TileMap input;
  TileMap gradient;
  TileMap parts;  // [output][part][tap][input]
  int files;      // Of all the groups of kBoards boards.
  int input_slices;
};

struct Stage {
  Tile<kSide * kBoards> input;
  Tile<kPaddedSide * kBoards> gradient;
};

struct Shared {
  union {
    Stage stages[kStages];
    Tile<kColumns> results[kWarpgroups];
  };
  Turns<kStages> turns;
};

// A block's files of the batch. Each pair of neighbouring files counts with the later one.
struct Share {
  YAGURA_DEVICE explicit Share(const Batch& batch)
      : first(static_cast<int>(blockIdx.y * batch.files / gridDim.y)),
        end(static_cast<int>((blockIdx.y + 1) * batch.files / gridDim.y)),
        first_fetched(first % kSide == 0 ? first : first - 1),
        input(static_cast<int>(blockIdx.x) % batch.input_slices * kTileChannels),
        output(static_cast<int>(blockIdx.x) / batch.input_slices * kTileChannels) {}

  int first;
  int end;
  int first_fetched;
  int input;
  int output;
};

YAGURA_DEVICE void fetch(const Batch& batch, const Share& share, unsigned turn, Shared& shared) {
  const int file = share.first_fetched + static_cast<int>(turn);
  if (threadIdx.x != 0 || file >= share.end) return;
  PhaseBarrier& filled = shared.turns.claim(turn);
  Stage& stage = shared.stages[turn % kStages];
  filled.copy_in(stage.input, batch.input, {share.input, file / kSide * kBoards, 0, file % kSide});
  filled.copy_in(stage.gradient, batch.gradient, {share.output, file / kSide * kBoards, -1, file % kSide});
}

YAGURA_DEVICE void multiply(const Stage& with_input, const Stage& with_gradient, Sums<kColumns>& sums) {
  constexpr int kSquareBytes = kBoards * kTileRowBytes;
  const MatrixDescriptor input = describe_tile(shared_address(&with_input.input), kSquareBytes);
  const MatrixDescriptor gradient = describe_tile(shared_address(&with_gradient.gradient), kSquareBytes);
  begin_products();
  YAGURA_UNROLL
  for (int rank = 0; rank < kSide; ++rank) {
    const int units = rank * kSquareBytes / static_cast<int>(sizeof(Bytes16));
    wgmma<Factors::kTransposed>(sums.of, ProductColumns<kColumns>(), input + units, gradient + units);
  }
  commit_products();
  wait_for_products<0>();
}

YAGURA_DEVICE void compute(const Batch& batch, const Share& share, Shared& shared) {
  const int tap_file = warpgroup_index();
  Sums<kColumns> sums;
  for (int turn = 0; turn < kFilesAhead; ++turn) fetch(batch, share, turn, shared);
  pin_sums(sums.of);
  YAGURA_NO_UNROLL
  for (int file = share.first_fetched; file < share.end; ++file) {
    const unsigned turn = file - share.first_fetched;
    shared.turns.wait(turn);
    if (file >= share.first && (tap_file == 1 || file % kSide != 0)) {
      multiply(shared.stages[(turn - (tap_file == 0 ? 1 : 0)) % kStages],
               shared.stages[(turn - (tap_file == 2 ? 1 : 0)) % kStages], sums);
    }
    if (turn > 0) shared.turns.release(turn - 1);
    fetch(batch, share, turn + kFilesAhead, shared);
  }
  pin_sums(sums.of);

  sync_block();
  Tile<kColumns>& result = shared.results[tap_file];
  sums.write_to(result);
  // The gradient of the rank before meets the input through the last tap.
  if (const int nth = thread_in_warpgroup(); nth < 3) {
    copy_out(batch.parts, {share.input, share.output, 2 - nth, 3 * static_cast<int>(blockIdx.y) + tap_file},
             result.rows[nth * kTileChannels]);
  }
  wait_until_tiles_are_read();
}

int tiles_of(const Convolution& convolution) {
  return divide_up(convolution.inputs, kTileChannels) * divide_up(convolution.outputs, kTileChannels);
}
int files_of(const Convolution& convolution) { return divide_up(convolution.boards, kBoards) * kSide; }
int parts_of(const Convolution& convolution, int multiprocessors) {
  return std::clamp(multiprocessors / tiles_of(convolution), 1, files_of(convolution));
}

}  // namespace

// blockIdx.x picks the channels, and blockIdx.y the part of the batch.
__global__ void __launch_bounds__(kThreads, 1) weight_gradient(const __grid_constant__ Batch batch) {
  auto& shared = aligned_shared<Shared>();
  if (threadIdx.x == 0) shared.turns.reset(2, kWarpgroups);
  sync_block();
  compute(batch, Share(batch), shared);
}

// blockIdx.y picks the output.
__global__ void __launch_bounds__(kAdderThreads)
    add_parts(const Bytes16* parts, int count, int units, Bytes16* totals) {
  const int unit = static_cast<int>(blockIdx.x * kAdderThreads + threadIdx.x);
  if (unit >= units) return;
  Float2 sums[4] = {};
  for (int part = 0; part < count; ++part) {
    const Bytes16 pairs = load_constant(parts + (blockIdx.y * count + part) * units + unit);
    for (int i = 0; i < 4; ++i) {
      const Float2 pair = unpack_half2(pairs.word[i]);
      sums[i] = {sums[i].x + pair.x, sums[i].y + pair.y};
    }
  }
  Bytes16 total;
  for (int i = 0; i < 4; ++i) total.word[i] = pack_half2(sums[i].x, sums[i].y);
  totals[blockIdx.y * units + unit] = total;
}

std::size_t weight_gradient_scratch(const Convolution& convolution, int multiprocessors) {
  return std::size_t{ops::kTaps} * convolution.inputs * convolution.outputs * parts_of(convolution, multiprocessors);
}

void find_weight_gradient(const Convolution& convolution, void* scratch, int multiprocessors, Stream& stream) {
  const auto [wanted, input, weights, output, boards, inputs, outputs, add] = convolution;
  const int parts = parts_of(convolution, multiprocessors);
  launch(weight_gradient, {{tiles_of(convolution), parts}, {kThreads}, kSwizzleBytes + sizeof(Shared)}, stream,
         {map_tiles(input, {inputs, boards, kSide, kSide}, kBoards, kSide),
          map_tiles(output, {outputs, boards, kSide, kSide}, kBoards, kPaddedSide),
          map_tiles(scratch, {inputs, outputs, 3, 3 * parts}, kTileChannels, 1), files_of(convolution),
          divide_up(inputs, kTileChannels)});
  const int units = ops::kTaps * inputs / ops::kLanes;
  launch(add_parts, {{divide_up(units, kAdderThreads), outputs}, {kAdderThreads}}, stream,
         static_cast<const Bytes16*>(scratch), parts, units, static_cast<Bytes16*>(weights));
}

}  // namespace yagura::trainer::cuda::hopper
