#include "trainer/cuda/yardstick.h"

#include <immintrin.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <random>
#include <vector>

#include "kernels/device.h"

namespace yagura::trainer::cuda {
namespace {

using Halves = kernels::DeviceArray<std::uint16_t>;

struct FusedCudnn : Cudnn {
  static constexpr int kRelu = 1;
  static constexpr int kPrecomputedGemm = 1;  // What cuDNN fuses on tensor cores, and what PyTorch asks it for.

  explicit FusedCudnn(const Finder& find)
      : Cudnn(find),
        create_activation(find, "cudnnCreateActivationDescriptor"),
        destroy_activation(find, "cudnnDestroyActivationDescriptor"),
        set_activation(find, "cudnnSetActivationDescriptor"),
        workspace_bytes(find, "cudnnGetConvolutionForwardWorkspaceSize"),
        run_fused(find, "cudnnConvolutionBiasActivationForward") {}

  Function<void**> create_activation;
  Function<void*> destroy_activation;
  Function<void*, int, int, double> set_activation;
  Function<void*, void*, void*, void*, void*, int, std::size_t*> workspace_bytes;
  Function<void*, const float*, void*, const void*, void*, const void*, void*, int, void*, std::size_t, const float*,
           void*, const void*, void*, const void*, void*, void*, void*>
      run_fused;
};

// Zeros would draw less power, and so run faster, than real data.
Halves random_halves(std::size_t count, float largest) {
  std::minstd_rand random(count);
  std::uniform_real_distribution<float> uniform(-largest, largest);
  std::vector<std::uint16_t> values(count);
  for (std::uint16_t& value : values) value = _mm_extract_epi16(_mm_cvtps_ph(_mm_set_ss(uniform(random)), 0), 0);
  return Halves(values);
}

double milliseconds_each(kernels::Graph& graph, kernels::Stream& stream, double seconds) {
  constexpr int kQueued = 4;
  double best = INFINITY;
  for (double spent = 0; spent < seconds || std::isinf(best);) {
    const auto start = std::chrono::steady_clock::now();
    for (int i = 0; i < kQueued; ++i) graph.launch(stream);
    stream.synchronize();
    const double round = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
    best = std::min(best, 1e3 * round / kQueued);
    spent += round;
  }
  return best;
}

}  // namespace

double time_cudnn_tower(const TowerTrial& trial, const Finder& find) {
  kernels::use_device(trial.card);
  kernels::Stream stream;
  const FusedCudnn cudnn(find);
  const Owned handle = make(cudnn, cudnn.create, cudnn.destroy);
  const Owned board = make(cudnn, cudnn.create_tensor, cudnn.destroy_tensor);
  const Owned bias_shape = make(cudnn, cudnn.create_tensor, cudnn.destroy_tensor);
  const Owned filter = make(cudnn, cudnn.create_filter, cudnn.destroy_filter);
  const Owned convolution = make(cudnn, cudnn.create_convolution, cudnn.destroy_convolution);
  const Owned relu = make(cudnn, cudnn.create_activation, cudnn.destroy_activation);
  const int channels = trial.channels;
  cudnn.call(cudnn.set_stream, handle.get(), stream.native());
  cudnn.call(cudnn.set_tensor, board.get(), Cudnn::kNhwc, Cudnn::kHalf, trial.batch, channels, 9, 9);
  cudnn.call(cudnn.set_tensor, bias_shape.get(), Cudnn::kNhwc, Cudnn::kHalf, 1, channels, 1, 1);
  cudnn.call(cudnn.set_filter, filter.get(), Cudnn::kHalf, Cudnn::kNhwc, channels, channels, 3, 3);
  cudnn.call(cudnn.set_activation, relu.get(), FusedCudnn::kRelu, 0, 0);

  const std::size_t board_values = std::size_t{81} * trial.batch * channels;
  const std::size_t layer_values = std::size_t{9} * channels * channels;
  const Halves input = random_halves(board_values, 1);
  const Halves weights = random_halves(layer_values * 2 * trial.blocks, 1 / std::sqrt(9.0F * channels));
  const Halves bias = random_halves(channels, 0.1F);
  const Halves middle(board_values);
  const std::array trunks{Halves(board_values), Halves(board_values)};

  double best = INFINITY;
  for (const int sums : {Cudnn::kFloat, Cudnn::kHalf}) {
    cudnn.call(cudnn.set_convolution, convolution.get(), 1, 1, 1, 1, 1, 1, Cudnn::kCrossCorrelation, sums);
    cudnn.call(cudnn.set_math, convolution.get(), Cudnn::kTensorOpMath);
    std::size_t bytes = 0;
    cudnn.call(cudnn.workspace_bytes, handle.get(), board.get(), filter.get(), convolution.get(), board.get(),
               FusedCudnn::kPrecomputedGemm, &bytes);
    const kernels::DeviceArray<std::byte> workspace(bytes);
    const auto run_layer = [&](int layer, const void* from, const void* skip, void* to) {
      const float one = 1;
      const float skip_share = skip != nullptr ? 1 : 0;
      cudnn.call(cudnn.run_fused, handle.get(), &one, board.get(), from, filter.get(),
                 weights.data() + layer * layer_values, convolution.get(), FusedCudnn::kPrecomputedGemm,
                 workspace.data(), bytes, &skip_share, board.get(), skip != nullptr ? skip : to, bias_shape.get(),
                 bias.data(), relu.get(), board.get(), to);
    };
    const auto run_tower = [&] {
      for (int block = 0; block < trial.blocks; ++block) {
        const void* from = block == 0 ? input.data() : trunks[(block + 1) % 2].data();
        run_layer(2 * block, from, nullptr, middle.data());
        run_layer(2 * block + 1, middle.data(), from, trunks[block % 2].data());
      }
    };
    run_tower();  // cuDNN loads its kernels now, which it cannot do in a graph.
    stream.synchronize();
    kernels::Graph graph(stream, run_tower);
    best = std::min(best, milliseconds_each(graph, stream, trial.seconds / 2));
  }
  return best;
}

}  // namespace yagura::trainer::cuda
