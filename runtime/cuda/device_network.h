#pragma once

#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "kernels/inference.h"
#include "runtime/cuda/packing.h"
#include "runtime/device_name.h"

namespace yagura::runtime {

// How one batch is launched. Batches with equal schedules share a graph.
struct Schedule {
  int slots = 0;
  int boards_per_block = 0;  // Of a resident tower, or 0 for the layered kernels.

  auto operator<=>(const Schedule&) const = default;
};

// The device memory that one batch works in.
class Workspace {
 public:
  Workspace(const kernels::TowerShape& shape, int capacity);

  kernels::Boards boards(int slots) const;

 private:
  kernels::DeviceArray<int> count_;
  kernels::DeviceArray<std::byte> trunk_, quantized_, middle_, unscaled_, value_planes_;
};

// A network's weights on one GPU, packed for one arithmetic. It does not change, so threads may share it.
class DeviceNetwork {
 public:
  // Throws if `family` cannot run it. Packed for kHopper it runs on that alone, and otherwise on both other families.
  DeviceNetwork(const weights::FoldedNetwork& network, kernels::Arithmetic arithmetic, int device,
                KernelFamily family = KernelFamily::kAuto);

  int device() const { return device_; }
  const kernels::DeviceInfo& info() const { return info_; }
  const kernels::TowerShape& shape() const { return shape_; }
  int blocks() const { return static_cast<int>(layers_.size()) / 2; }
  int value_terms() const { return heads_.value_groups; }
  float value_bias() const { return value_bias_; }
  bool has_resident_tower() const { return resident_.has_value(); }
  // The number of boards that fills the card once.
  int wave() const;

  // For `count` boards, at least one, in a workspace of `capacity`.
  Schedule schedule(KernelFamily family, int count, int capacity) const;
  // Queues the network. With `blocks` below blocks(), the rest of the tower is left out.
  void enqueue(const Schedule& schedule, int blocks, const kernels::Request& request, const Workspace& workspace,
               kernels::Stream& stream) const;

 private:
  template <class T>
  const T* upload(const std::vector<T>& items);
  kernels::ConvolutionWeights upload(PackedLayer layer);
  kernels::ExcitationWeights upload(const weights::SqueezeExcitation& excitation);
  void upload_tower(const weights::FoldedNetwork& network);
  void upload_heads(const weights::FoldedNetwork& network);

  int device_;
  kernels::DeviceInfo info_;
  kernels::TowerShape shape_;
  std::optional<kernels::ResidentPlan> resident_;
  WeightOrder order_;
  std::vector<kernels::DeviceArray<std::byte>> memory_;
  kernels::StemWeights stem_;
  std::vector<kernels::TowerLayer> layers_;
  const kernels::TowerLayer* layers_on_device_ = nullptr;
  kernels::HeadWeights heads_;
  float value_bias_ = 0;
};

}  // namespace yagura::runtime
