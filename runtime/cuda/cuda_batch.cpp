#include "runtime/cuda/cuda_batch.h"

#include <immintrin.h>

#include <cmath>
#include <numeric>

#include "base/error.h"

namespace yagura::runtime {
namespace {

constexpr int kLargestBatch = 32768;

// Also makes the network's GPU the one that the batch's other members are created on.
Workspace first_allocation(const DeviceNetwork& network, int capacity) {
  if (capacity < 1 || capacity > kLargestBatch)
    base::fail("a GPU batch holds 1 to {} positions, not {}", kLargestBatch, capacity);
  kernels::use_device(network.device());
  return {network.shape(), capacity};
}

}  // namespace

CudaBatch::CudaBatch(const DeviceNetwork& network, LaunchOptions options, int capacity, int labels_each)
    : network_(network),
      options_(options),
      workspace_(first_allocation(network, capacity)),
      header_(1),
      positions_(capacity),
      label_starts_(capacity + 1),
      labels_(positions_.size() * labels_each),
      priors_(labels_.size()),
      value_terms_(positions_.size() * network.value_terms()),
      values_(capacity) {
  storage_ = {positions_.span(), label_starts_.span(), labels_.span(), priors_.span(), values_};
}

CudaBatch::~CudaBatch() {
  try {
    stream_.synchronize();
  } catch (const base::Error&) {  // NOLINT(bugprone-empty-catch): a failed GPU no longer touches the memory.
  }
}

kernels::Request CudaBatch::request() const {
  return {header_.data(), positions_.data(), label_starts_.data(), labels_.data(), priors_.data(), value_terms_.data()};
}

void CudaBatch::submit(float temperature) {
  in_flight_ = size();
  if (size() == 0) return;
  const kernels::ProfilerRange range("submit batch");
  kernels::use_device(network_.device());
  *header_.data() = {size(), 1 / temperature};
  const Schedule schedule = network_.schedule(options_.family, size(), capacity());
  const auto enqueue = [&] { network_.enqueue(schedule, network_.blocks(), request(), workspace_, stream_); };
  if (options_.graphs) {
    graphs_.try_emplace(schedule, stream_, enqueue).first->second.launch(stream_);
  } else {
    enqueue();
  }
}

void CudaBatch::wait() {
  const int count = std::exchange(in_flight_, 0);
  if (count == 0) return;
  const kernels::ProfilerRange range("wait for batch");
  stream_.synchronize();
  const std::size_t terms = network_.value_terms();
  for (int i = 0; i < count; ++i) {
    const float* first = value_terms_.data() + i * terms;
    const float logit = std::accumulate(first, first + terms, network_.value_bias());
    // One bad logit makes the softmax's total, and so every prior, NaN.
    if (!std::isfinite(logit) || (!priors(i).empty() && !std::isfinite(priors(i)[0]))) {
      base::fail("the network overflowed fp16 on the GPU; choose the precision fp32-sums or the device cpu");
    }
    values_[i] = 1 / (1 + std::exp(-logit));
  }
}

std::vector<float> CudaBatch::trunk_after(int blocks) {
  kernels::use_device(network_.device());
  *header_.data() = {size(), 1};
  network_.enqueue(network_.schedule(options_.family, size(), capacity()), blocks, request(), workspace_, stream_);
  stream_.synchronize();

  const int channels = network_.shape().channels;
  const kernels::BoardShape shape = network_.shape().trunk();
  std::vector<std::byte> boards(static_cast<std::size_t>(size()) * shape.size());
  kernels::copy_now(boards.data(), workspace_.boards(size()).trunk, boards.size());
  std::vector<float> values(static_cast<std::size_t>(size()) * kernels::kSquares * channels);
  for (std::size_t i = 0; i < values.size(); i += 8) {
    const std::size_t row = i / channels;
    const std::byte* halves =
        &boards[row / kernels::kSquares * shape.size() + row % kernels::kSquares * shape.stride() + i % channels * 2];
    _mm256_storeu_ps(&values[i], _mm256_cvtph_ps(_mm_loadu_si128(reinterpret_cast<const __m128i*>(halves))));
  }
  return values;
}

}  // namespace yagura::runtime
