// Stand-ins for cuDNN, cuBLAS and NCCL on the emulated GPU. They have the signatures, constants and structs of the real
// headers, go by their descriptors alone, and refuse what the libraries' documentation rules out.

#include <cublas_v2.h>
#include <cudnn.h>
#include <immintrin.h>
#include <nccl.h>

#include <algorithm>
#include <barrier>
#include <bit>
#include <cstring>
#include <map>
#include <memory>
#include <vector>

#include "tests/emulation/emulator.h"
#include "tests/trainer/gpu/card.h"

// NOLINTBEGIN(readability-identifier-naming): these are the libraries' names.
struct cudnnContext {
  void* stream = nullptr;
};
struct cublasContext {
  void* stream = nullptr;
  bool has_workspace = false;
};
struct cudnnTensorStruct {
  bool channels_last;
  int n, c, h, w;

  int size() const { return n * c * h * w; }
  int at(int item, int channel, int y, int x) const {
    return channels_last ? ((item * h + y) * w + x) * c + channel : ((item * c + channel) * h + y) * w + x;
  }
};
struct cudnnFilterStruct : cudnnTensorStruct {};
struct cudnnConvolutionStruct {
  int pad_h, pad_w;
  bool flipped;
  cudnnMathType_t math;
  cudnnDataType_t sums;
};
struct cudnnActivationStruct {};
struct ncclComm {
  struct Meeting {
    std::barrier<> barrier{2};
    const float* values[2];
  };
  Meeting* meeting;
  int rank;
};
// NOLINTEND(readability-identifier-naming)

namespace yagura::trainer {
namespace {

using Shape = cudnnTensorStruct;
constexpr int kAlgorithm = 1;
constexpr std::size_t kWorkspaceBytes = 1000;

float read(const void* halves, std::int64_t i) { return _cvtsh_ss(static_cast<const std::uint16_t*>(halves)[i]); }
void blend(void* halves, std::int64_t i, float alpha, float sum, float beta) {
  static_cast<std::uint16_t*>(halves)[i] = _cvtss_sh(alpha * sum + (beta == 0 ? 0 : beta * read(halves, i)), 0);
}
bool aligned(const void* pointer) { return reinterpret_cast<std::uintptr_t>(pointer) % 16 == 0; }

template <class Status, class Object>
Status create(Object** object) {
  *object = new Object{};
  return {};
}
template <class Status, class Object>
Status destroy(Object* object) {
  delete object;
  return {};
}
template <class Status, class Context>
Status set_stream(Context* context, cudaStream_t stream) {
  *context = {stream};  // cuBLAS forgets its workspace here.
  return {};
}
template <class Status>
const char* explain(Status /*status*/) {
  return "refused by the stand-in";
}

cudnnStatus_t unless(bool fine) { return fine ? CUDNN_STATUS_SUCCESS : CUDNN_STATUS_NOT_SUPPORTED; }

cudnnStatus_t set_tensor(Shape* shape, cudnnTensorFormat_t format, cudnnDataType_t type, int n, int c, int h, int w) {
  *shape = {format == CUDNN_TENSOR_NHWC, n, c, h, w};
  return unless(type == CUDNN_DATA_HALF && c % 8 == 0);
}
cudnnStatus_t set_filter(cudnnFilterStruct* shape, cudnnDataType_t type, cudnnTensorFormat_t format, int k, int c,
                         int h, int w) {
  return set_tensor(shape, format, type, k, c, h, w);
}
cudnnStatus_t set_convolution(cudnnConvolutionStruct* convolution, int pad_h, int pad_w, int stride_h, int stride_w,
                              int dilation_h, int dilation_w, cudnnConvolutionMode_t mode, cudnnDataType_t sums) {
  *convolution = {pad_h, pad_w, mode == CUDNN_CONVOLUTION, CUDNN_DEFAULT_MATH, sums};
  return unless(stride_h * stride_w * dilation_h * dilation_w == 1 &&
                (sums == CUDNN_DATA_FLOAT || sums == CUDNN_DATA_HALF));
}
cudnnStatus_t set_math(cudnnConvolutionStruct* convolution, cudnnMathType_t math) {
  convolution->math = math;
  return {};
}

// The two fastest cannot be used.
template <class First, class Second, class Result, class Timing>
cudnnStatus_t time_algorithms(cudnnContext*, First*, Second*, cudnnConvolutionStruct* convolution, Result*, int room,
                              int* count, Timing* timings) {
  using Algorithm = decltype(Timing::algo);
  const kernels::DeviceArray<char> scratch(1);  // The real one allocates too, which a graph forbids.
  timings[0] = {static_cast<Algorithm>(3), CUDNN_STATUS_NOT_SUPPORTED, 1, 0};
  timings[1] = {static_cast<Algorithm>(2), CUDNN_STATUS_SUCCESS, 2, std::size_t{1} << 40};
  timings[2] = {static_cast<Algorithm>(kAlgorithm),
                CUDNN_STATUS_SUCCESS,
                3,
                kWorkspaceBytes,
                CUDNN_DETERMINISTIC,
                CUDNN_TENSOR_OP_MATH};
  *count = 3;
  return unless(room >= 3 && convolution->sums == CUDNN_DATA_FLOAT);
}

// `tensors` are x, w and y. The one numbered `wanted` receives the sums of the other two's products.
void convolve(const std::array<Shape, 3>& shapes, const std::array<void*, 3>& tensors, std::size_t wanted,
              const cudnnConvolutionStruct& convolution, float alpha, float beta) {
  std::array<std::vector<float>, 3> values;
  for (std::size_t t = 0; t < 3; ++t) {
    for (int i = 0; i < shapes[t].size(); ++i) values[t].push_back(t == wanted ? 0 : read(tensors[t], i));
  }
  const auto& [x, w, y] = shapes;
  float* sums = values[wanted].data();
  const std::size_t left = (wanted + 1) % 3;
  const std::size_t right = (wanted + 2) % 3;
  const std::array steps = {x.at(0, 1, 0, 0), w.at(0, 1, 0, 0), 0};
  for (int i = 0; i < y.size() * w.h * w.w; ++i) {
    const int s = i % w.w, r = i / w.w % w.h, output = i / (w.w * w.h);
    const int k = output % y.c, q = output / y.c % y.w, p = output / (y.c * y.w) % y.h, n = output / (y.c * y.w * y.h);
    const int row = p - convolution.pad_h + (convolution.flipped ? w.h - 1 - r : r);
    const int column = q - convolution.pad_w + (convolution.flipped ? w.w - 1 - s : s);
    if (row < 0 || row >= x.h || column < 0 || column >= x.w) continue;
    const std::array at = {x.at(n, 0, row, column), w.at(k, 0, r, s), y.at(n, k, p, q)};
    for (int c = 0; c < x.c; ++c) {
      sums[at[wanted] + c * steps[wanted]] +=
          values[left][at[left] + c * steps[left]] * values[right][at[right] + c * steps[right]];
    }
  }
  for (int i = 0; i < shapes[wanted].size(); ++i) blend(tensors[wanted], i, alpha, sums[i], beta);
}

// The first, second and last arguments are tensors number kFirst, kSecond and the remaining one.
template <std::size_t kFirst, std::size_t kSecond, class First, class Second, class Result, class Algorithm>
cudnnStatus_t run_convolution(cudnnContext* context, const void* alpha, First* first_shape, const void* first,
                              Second* second_shape, const void* second, cudnnConvolutionStruct* convolution,
                              Algorithm algorithm, void* workspace, std::size_t workspace_bytes, const void* beta,
                              Result* result_shape, void* result) {
  constexpr std::size_t kWanted = 3 - kFirst - kSecond;
  std::array<Shape, 3> shapes{};
  std::array<void*, 3> tensors{};
  std::tie(shapes[kFirst], shapes[kSecond], shapes[kWanted]) = std::tie(*first_shape, *second_shape, *result_shape);
  std::tie(tensors[kFirst], tensors[kSecond], tensors[kWanted]) =
      std::tuple(const_cast<void*>(first), const_cast<void*>(second), result);
  const auto& [x, w, y] = shapes;
  const bool fits = x.n == y.n && x.c == w.c && y.c == w.n && y.h == x.h + 2 * convolution->pad_h - w.h + 1 &&
                    y.w == x.w + 2 * convolution->pad_w - w.w + 1;
  if (!fits || !aligned(first) || !aligned(second) || !aligned(result) || result == first || result == second ||
      algorithm != kAlgorithm || workspace_bytes < kWorkspaceBytes || convolution->math != CUDNN_TENSOR_OP_MATH) {
    return CUDNN_STATUS_BAD_PARAM;
  }
  emulation::enqueue(context->stream, [=, copy = *convolution, scale = *static_cast<const float*>(alpha),
                                       keep = *static_cast<const float*>(beta)] {
    std::memset(workspace, 0xFF, kWorkspaceBytes);
    convolve(shapes, tensors, kWanted, copy, scale, keep);
  });
  return {};
}

cudnnStatus_t set_activation(cudnnActivationStruct*, cudnnActivationMode_t mode, cudnnNanPropagation_t, double) {
  return unless(mode == CUDNN_ACTIVATION_RELU);
}
cudnnStatus_t size_workspace(cudnnContext*, Shape*, cudnnFilterStruct*, cudnnConvolutionStruct*, Shape*,
                             cudnnConvolutionFwdAlgo_t, std::size_t* bytes) {
  *bytes = kWorkspaceBytes;
  return {};
}
// Only its time matters to Yagura, so this checks the call and runs the convolution alone.
cudnnStatus_t run_fused(cudnnContext* context, const void* alpha, Shape* x_shape, const void* x,
                        cudnnFilterStruct* w_shape, const void* w, cudnnConvolutionStruct* convolution,
                        cudnnConvolutionFwdAlgo_t algorithm, void* workspace, std::size_t bytes, const void* z_share,
                        Shape* z_shape, const void* z, Shape* bias_shape, const void* bias, cudnnActivationStruct*,
                        Shape* y_shape, void* y) {
  if (z == nullptr || z == x || z_shape->size() != y_shape->size() || bias_shape->size() != y_shape->c ||
      !aligned(bias)) {
    return CUDNN_STATUS_BAD_PARAM;
  }
  return run_convolution<0, 1>(context, alpha, x_shape, x, w_shape, w, convolution, algorithm, workspace, bytes,
                               z_share, y_shape, y);
}

cublasStatus_t set_workspace(cublasContext* context, void* workspace, std::size_t /*bytes*/) {
  context->has_workspace = reinterpret_cast<std::uintptr_t>(workspace) % 256 == 0;
  return {};
}
cublasStatus_t set_blas_math(cublasContext* /*context*/, cublasMath_t math) {
  return math == CUBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION ? CUBLAS_STATUS_SUCCESS : CUBLAS_STATUS_INVALID_VALUE;
}

cublasStatus_t multiply_batch(cublasContext* context, cublasOperation_t a_operation, cublasOperation_t b_operation,
                              int m, int n, int k, const void* alpha, const void* a, cudaDataType a_type, int lda,
                              long long a_stride, const void* b, cudaDataType b_type, int ldb, long long b_stride,
                              const void* beta, void* c, cudaDataType c_type, int ldc, long long c_stride, int batch,
                              cublasComputeType_t sums, cublasGemmAlgo_t algorithm) {
  const bool a_plain = a_operation == CUBLAS_OP_N;
  const bool b_plain = b_operation == CUBLAS_OP_N;
  if (a_type != CUDA_R_16F || b_type != CUDA_R_16F || c_type != CUDA_R_16F || sums != CUBLAS_COMPUTE_32F ||
      algorithm != CUBLAS_GEMM_DEFAULT || lda < (a_plain ? m : k) || ldb < (b_plain ? k : n) || ldc < m ||
      (lda | ldb | ldc) % 8 != 0 || !aligned(a) || !aligned(b) || !aligned(c) || c == a || c == b ||
      !context->has_workspace) {
    return CUBLAS_STATUS_INVALID_VALUE;
  }
  emulation::enqueue(context->stream,
                     [=, scale = *static_cast<const float*>(alpha), keep = *static_cast<const float*>(beta)] {
                       for (std::int64_t place = 0; place < std::int64_t{batch} * n * m; ++place) {
                         const std::int64_t i = place % m, j = place / m % n, item = place / m / n;
                         float sum = 0;
                         for (std::int64_t l = 0; l < k; ++l) {
                           sum += read(a, item * a_stride + (a_plain ? i + l * lda : l + i * lda)) *
                                  read(b, item * b_stride + (b_plain ? l + j * ldb : j + l * ldb));
                         }
                         blend(c, item * c_stride + i + j * ldc, scale, sum, keep);
                       }
                     });
  return {};
}
cublasStatus_t multiply(cublasContext* context, cublasOperation_t a_operation, cublasOperation_t b_operation, int m,
                        int n, int k, const void* alpha, const void* a, cudaDataType a_type, int lda, const void* b,
                        cudaDataType b_type, int ldb, const void* beta, void* c, cudaDataType c_type, int ldc,
                        cublasComputeType_t sums, cublasGemmAlgo_t algorithm) {
  return multiply_batch(context, a_operation, b_operation, m, n, k, alpha, a, a_type, lda, 0, b, b_type, ldb, 0, beta,
                        c, c_type, ldc, 0, 1, sums, algorithm);
}

// Two ranks, each a thread. The identifier carries the address of their meeting place in its last bytes.
using AddressBytes = std::array<char, sizeof(void*)>;
constexpr std::size_t kAddressAt = sizeof(ncclUniqueId) - sizeof(void*);
ncclResult_t make_id(ncclUniqueId* id) {
  static ncclComm::Meeting meeting;
  std::ranges::copy(std::bit_cast<AddressBytes>(&meeting), id->internal + kAddressAt);
  return {};
}
ncclResult_t join(ncclComm** communicator, int ranks, ncclUniqueId id, int rank) {
  AddressBytes bytes{};
  std::copy_n(id.internal + kAddressAt, bytes.size(), bytes.data());
  auto* address = std::bit_cast<ncclComm::Meeting*>(bytes);
  *communicator = new ncclComm{address, rank};
  return ranks == 2 && address != nullptr ? ncclSuccess : ncclInvalidArgument;
}
ncclResult_t all_reduce(const void* from, void* to, std::size_t count, ncclDataType_t type, ncclRedOp_t operation,
                        ncclComm* communicator, cudaStream_t stream) {
  emulation::enqueue(stream, [=, meeting = communicator->meeting, rank = communicator->rank] {
    const std::vector<float> own(static_cast<const float*>(from), static_cast<const float*>(from) + count);
    meeting->values[rank] = own.data();
    meeting->barrier.arrive_and_wait();
    for (std::size_t i = 0; i < count; ++i) static_cast<float*>(to)[i] = (own[i] + meeting->values[1 - rank][i]) / 2;
    meeting->barrier.arrive_and_wait();
  });
  return type == ncclFloat32 && operation == ncclAvg ? ncclSuccess : ncclInvalidArgument;
}

template <class Declared>
void* as(Declared* function) {
  return reinterpret_cast<void*>(function);
}
// cuBLAS overloads these two for C++, with an older type for the sums.
template <class... Parameters>
void* as_overload_of(cublasStatus_t (*function)(Parameters...),
                     std::type_identity_t<cublasStatus_t (*)(Parameters...)> /*declared*/) {
  return as(function);
}

}  // namespace

std::string lack_of_cards(int /*cards*/) { return {}; }

// A stand-in compiles only if it has the type that the header declares.
#define STAND_IN(name, ...) \
  { #name, as < decltype(name)>(__VA_ARGS__) }

void* find_for_tests(cuda::Library /*library*/, const char* name) {
  static const std::map<std::string_view, void*> kFunctions = {
      STAND_IN(cudnnGetErrorString, explain),
      STAND_IN(cudnnCreate, create),
      STAND_IN(cudnnCreateTensorDescriptor, create),
      STAND_IN(cudnnCreateFilterDescriptor, create),
      STAND_IN(cudnnCreateConvolutionDescriptor, create),
      STAND_IN(cudnnDestroy, destroy),
      STAND_IN(cudnnDestroyTensorDescriptor, destroy),
      STAND_IN(cudnnDestroyFilterDescriptor, destroy),
      STAND_IN(cudnnDestroyConvolutionDescriptor, destroy),
      STAND_IN(cudnnSetStream, set_stream),
      STAND_IN(cudnnSetTensor4dDescriptor, set_tensor),
      STAND_IN(cudnnSetFilter4dDescriptor, set_filter),
      STAND_IN(cudnnSetConvolution2dDescriptor, set_convolution),
      STAND_IN(cudnnSetConvolutionMathType, set_math),
      STAND_IN(cudnnFindConvolutionForwardAlgorithm, time_algorithms),
      STAND_IN(cudnnFindConvolutionBackwardDataAlgorithm, time_algorithms),
      STAND_IN(cudnnFindConvolutionBackwardFilterAlgorithm, time_algorithms),
      STAND_IN(cudnnConvolutionForward, run_convolution<0, 1>),
      STAND_IN(cudnnConvolutionBackwardData, run_convolution<1, 2>),
      STAND_IN(cudnnConvolutionBackwardFilter, run_convolution<0, 2>),
      STAND_IN(cudnnCreateActivationDescriptor, create),
      STAND_IN(cudnnDestroyActivationDescriptor, destroy),
      STAND_IN(cudnnSetActivationDescriptor, set_activation),
      STAND_IN(cudnnGetConvolutionForwardWorkspaceSize, size_workspace),
      STAND_IN(cudnnConvolutionBiasActivationForward, run_fused),
      STAND_IN(cublasGetStatusString, explain),
      STAND_IN(cublasCreate_v2, create),
      STAND_IN(cublasDestroy_v2, destroy),
      STAND_IN(cublasSetStream_v2, set_stream),
      STAND_IN(cublasSetWorkspace_v2, set_workspace),
      STAND_IN(cublasSetMathMode, set_blas_math),
      {"cublasGemmEx", as_overload_of(multiply, cublasGemmEx)},
      {"cublasGemmStridedBatchedEx", as_overload_of(multiply_batch, cublasGemmStridedBatchedEx)},
      STAND_IN(ncclGetErrorString, explain),
      STAND_IN(ncclGetUniqueId, make_id),
      STAND_IN(ncclCommInitRank, join),
      STAND_IN(ncclCommAbort, destroy),
      STAND_IN(ncclAllReduce, all_reduce),
  };
  return kFunctions.at(name);
}

}  // namespace yagura::trainer
