#include "trainer/cuda/products.h"

#include <algorithm>

#include "base/error.h"

namespace yagura::trainer::cuda {
namespace {

// What NVIDIA recommends for Hopper. With its own workspace, cuBLAS allocates nothing inside a graph.
constexpr std::size_t kCublasWorkspace = std::size_t{32} << 20;
constexpr std::size_t kMostCudnnWorkspace = std::size_t{512} << 20;

// A convolution's three tensors in the order that cuDNN takes them: two that it reads, and the one that it writes.
std::array<void*, 3> in_order(Convolution::Wanted wanted, void* input, void* weights, void* output) {
  if (wanted == Convolution::kOutput) return {input, weights, output};
  if (wanted == Convolution::kInputGradient) return {weights, output, input};
  return {input, output, weights};
}

}  // namespace

Products::Products(Device& device, kernels::Stream& stream, const Finder& find)
    : device_(device),
      stream_(stream),
      cudnn_(find),
      cublas_(find),
      cudnn_handle_(make(cudnn_, cudnn_.create, cudnn_.destroy)),
      cublas_handle_(make(cublas_, cublas_.create, cublas_.destroy)) {
  cudnn_.call(cudnn_.set_stream, cudnn_handle_.get(), stream.native());
  // In this order: setting the stream resets the workspace.
  cublas_.call(cublas_.set_stream, cublas_handle_.get(), stream.native());
  cublas_.call(cublas_.set_workspace, cublas_handle_.get(), device.allocate<std::byte>(kCublasWorkspace),
               kCublasWorkspace);
  cublas_.call(cublas_.set_math, cublas_handle_.get(), Cublas::kNoHalfReductions);
}

// cuBLAS is column-major, so it sees each matrix transposed, and works out c' = b' a'.
void Products::multiply(const Product& product) {
  const auto& [a, b, c, rows, columns, depth, alpha, beta, batch] = product;
  const int a_pitch = a.transposed ? rows : depth;
  const int b_pitch = b.transposed ? depth : columns;
  constexpr int kHalf = Cublas::kHalf;
  if (batch == 1) {
    cublas_.call(cublas_.multiply, cublas_handle_.get(), b.transposed, a.transposed, columns, rows, depth, &alpha,
                 b.data, kHalf, b_pitch, a.data, kHalf, a_pitch, &beta, c, kHalf, columns, Cublas::kFloatSums,
                 Cublas::kDefaultAlgorithm);
  } else {
    cublas_.call(cublas_.multiply_batch, cublas_handle_.get(), b.transposed, a.transposed, columns, rows, depth, &alpha,
                 b.data, kHalf, b_pitch, 1LL * depth * columns, a.data, kHalf, a_pitch, 1LL * rows * depth, &beta, c,
                 kHalf, columns, 1LL * rows * columns, batch, Cublas::kFloatSums, Cublas::kDefaultAlgorithm);
  }
}

Products::Plan Products::make_plan(const Convolution& convolution) {
  Plan plan{make(cudnn_, cudnn_.create_tensor, cudnn_.destroy_tensor),
            make(cudnn_, cudnn_.create_filter, cudnn_.destroy_filter),
            make(cudnn_, cudnn_.create_tensor, cudnn_.destroy_tensor),
            make(cudnn_, cudnn_.create_convolution, cudnn_.destroy_convolution)};
  const int boards = convolution.boards;
  cudnn_.call(cudnn_.set_tensor, plan.input.get(), Cudnn::kNhwc, Cudnn::kHalf, boards, convolution.inputs, 9, 9);
  cudnn_.call(cudnn_.set_tensor, plan.output.get(), Cudnn::kNhwc, Cudnn::kHalf, boards, convolution.outputs, 9, 9);
  cudnn_.call(cudnn_.set_filter, plan.weights.get(), Cudnn::kHalf, Cudnn::kNhwc, convolution.outputs,
              convolution.inputs, 3, 3);
  // Padding, stride and dilation are all 1.
  cudnn_.call(cudnn_.set_convolution, plan.convolution.get(), 1, 1, 1, 1, 1, 1, Cudnn::kCrossCorrelation,
              Cudnn::kFloat);
  cudnn_.call(cudnn_.set_math, plan.convolution.get(), Cudnn::kTensorOpMath);
  choose_algorithm(plan, convolution.wanted);
  return plan;
}

void Products::choose_algorithm(Plan& plan, Convolution::Wanted wanted) {
  stream_.synchronize();  // Earlier work would disturb the timing.
  const auto [first, second, result] = in_order(wanted, plan.input.get(), plan.weights.get(), plan.output.get());
  std::array<Cudnn::Timing, 8> timings{};  // Fastest first.
  int count = 0;
  cudnn_.call(cudnn_.directions.at(wanted).time, cudnn_handle_.get(), first, second, plan.convolution.get(), result,
              static_cast<int>(timings.size()), &count, timings.data());
  const auto* best = std::find_if(timings.data(), timings.data() + count, [](const Cudnn::Timing& timing) {
    return timing.status == 0 && timing.workspace_bytes <= kMostCudnnWorkspace;
  });
  if (best == timings.data() + count)
    base::fail("GPU: cuDNN has no convolution that fits in memory; raise --accumulate");
  plan.choice = *best;
  // An algorithm is timed with and without tensor cores, and the descriptor picks between the two.
  cudnn_.call(cudnn_.set_math, plan.convolution.get(), best->math);
  if (best->workspace_bytes > workspace_.size()) {
    workspace_ = {device_.allocate<std::byte>(best->workspace_bytes), best->workspace_bytes};
  }
  plan.workspace = workspace_.data();
}

void Products::convolve(const Convolution& convolution) {
  const Convolution::Wanted wanted = convolution.wanted;
  const std::tuple key(wanted, convolution.boards, convolution.inputs, convolution.outputs);
  if (!plans_.contains(key)) plans_.emplace(key, make_plan(convolution));
  const Plan& plan = plans_.at(key);
  const std::array shapes = in_order(wanted, plan.input.get(), plan.weights.get(), plan.output.get());
  const std::array data = in_order(wanted, convolution.input, convolution.weights, convolution.output);
  const float alpha = 1;
  const float beta = convolution.add ? 1 : 0;
  cudnn_.call(cudnn_.directions.at(wanted).run, cudnn_handle_.get(), &alpha, shapes[0], data[0], shapes[1], data[1],
              plan.convolution.get(), plan.choice.algorithm, plan.workspace, plan.choice.workspace_bytes, &beta,
              shapes[2], data[2]);
}

}  // namespace yagura::trainer::cuda
