#include "runtime/cuda/cuda_batch.h"

#include <bit>
#include <cmath>

#include "base/error.h"

namespace yagura::runtime {
namespace {

constexpr int kLargestBatch = 32768;

// Also makes the network's GPU the one that the batch's other members are created on.
Workspace first_allocation(const DeviceNetwork& network, int capacity) {
  if (capacity < 1 || capacity > kLargestBatch)
    base::fail("a GPU batch holds 1 to {} positions, not {}", kLargestBatch, capacity);
  kernels::use_device(network.device());
  return {network.shape(), capacity, network.variants(KernelFamily::kAuto).back().family == KernelFamily::kLayered};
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
  return {header_.data(),      positions_.data(), label_starts_.data(), labels_.data(), priors_.data(),
          value_terms_.data(), capacity()};
}

Schedule CudaBatch::schedule() const {
  return {options_.variant.value_or(network_.choose(options_.family, size())),
          std::min(static_cast<int>(std::bit_ceil(static_cast<unsigned>(size()))), capacity())};
}

void CudaBatch::submit(float temperature) {
  in_flight_ = size();
  if (size() == 0) return;
  const kernels::ProfilerRange range("submit batch");
  kernels::use_device(network_.device());
  *header_.data() = {size(), 1 / temperature};

  const auto enqueue = [&] { network_.enqueue(schedule(), network_.layer_count(), request(), workspace_, stream_); };
  if (options_.graphs) {
    graphs_.try_emplace(schedule(), stream_, enqueue).first->second.launch(stream_);
  } else {
    enqueue();
  }
}

void CudaBatch::wait() {
  const int count = std::exchange(in_flight_, 0);
  if (count == 0) return;
  const kernels::ProfilerRange range("wait for batch");
  stream_.synchronize();
  for (int i = 0; i < count; ++i) {
    float logit = network_.value_bias();
    for (int term = 0; term < network_.value_terms(); ++term) logit += value_terms_.data()[term * capacity() + i];
    // One bad logit makes the softmax's total, and so every prior, NaN.
    if (!std::isfinite(logit) || (!priors(i).empty() && !std::isfinite(priors(i)[0]))) {
      base::fail("the network overflowed fp16 on the GPU; choose the precision fp32-sums or the device cpu");
    }
    values_[i] = 1 / (1 + std::exp(-logit));
  }
}

std::vector<float> CudaBatch::output_after(int layers) {
  kernels::use_device(network_.device());
  *header_.data() = {size(), 1};
  network_.enqueue(schedule(), layers, request(), workspace_, stream_);
  stream_.synchronize();

  const bool middle = layers % 2 == 1;
  const kernels::Boards on_device = workspace_.boards(size());
  const kernels::BoardShape shape = middle ? network_.shape().operand() : network_.shape().trunk();
  std::vector<std::uint8_t> boards(static_cast<std::size_t>(size()) * shape.size());
  kernels::copy_now(boards.data(), middle ? on_device.middle : on_device.trunk, boards.size());
  const std::size_t channels = network_.shape().channels;
  std::vector<float> values(channels * kernels::kSquares * size());
  for (std::size_t i = 0; i < values.size(); ++i) {
    const std::size_t square = i / channels;
    const auto byte = [&](std::size_t nth) {
      return boards[square / kernels::kSquares * shape.size() +
                    kernels::board_offset(static_cast<int>(square % kernels::kSquares), static_cast<int>(nth))];
    };
    if (middle && network_.shape().int8()) {
      const Levels levels = levels_of(network_.quantizer_after(layers - 1));
      values[i] = (static_cast<float>(byte(i % channels)) - levels.zero_point) * levels.step;
    } else {
      values[i] = first_of(byte(i % channels * 2) | byte(i % channels * 2 + 1) << 8);
    }
  }
  return values;
}

}  // namespace yagura::runtime
