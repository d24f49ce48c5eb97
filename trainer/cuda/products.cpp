#include "trainer/cuda/products.h"

namespace yagura::trainer::cuda {
namespace {

// What NVIDIA recommends for Hopper. With its own workspace, cuBLAS allocates nothing inside a graph.
constexpr std::size_t kCublasWorkspace = std::size_t{32} << 20;

}  // namespace

Products::Products(Device& device, kernels::Stream& stream, const Finder& find)
    : cublas_(find), handle_(make(cublas_, cublas_.create, cublas_.destroy)) {
  // In this order: setting the stream resets the workspace.
  cublas_.call(cublas_.set_stream, handle_.get(), stream.native());
  cublas_.call(cublas_.set_workspace, handle_.get(), device.allocate<std::byte>(kCublasWorkspace), kCublasWorkspace);
  cublas_.call(cublas_.set_math, handle_.get(), Cublas::kNoHalfReductions);
}

// cuBLAS is column-major, so it sees each matrix transposed, and works out c' = b' a'.
void Products::multiply(const Product& product) {
  const auto& [a, b, c, rows, columns, depth, alpha, beta, batch] = product;
  const int a_pitch = a.transposed ? rows : depth;
  const int b_pitch = b.transposed ? depth : columns;
  constexpr int kHalf = Cublas::kHalf;
  if (batch == 1) {
    cublas_.call(cublas_.multiply, handle_.get(), b.transposed, a.transposed, columns, rows, depth, &alpha, b.data,
                 kHalf, b_pitch, a.data, kHalf, a_pitch, &beta, c, kHalf, columns, Cublas::kFloatSums,
                 Cublas::kDefaultAlgorithm);
  } else {
    cublas_.call(cublas_.multiply_batch, handle_.get(), b.transposed, a.transposed, columns, rows, depth, &alpha,
                 b.data, kHalf, b_pitch, 1LL * depth * columns, a.data, kHalf, a_pitch, 1LL * rows * depth, &beta, c,
                 kHalf, columns, 1LL * rows * columns, batch, Cublas::kFloatSums, Cublas::kDefaultAlgorithm);
  }
}

}  // namespace yagura::trainer::cuda
