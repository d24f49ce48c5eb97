#pragma once

#include <map>
#include <vector>

#include "runtime/cuda/device_network.h"
#include "runtime/evaluator.h"

namespace yagura::runtime {

struct LaunchOptions {
  KernelFamily family = KernelFamily::kAuto;
  bool graphs = true;
  std::optional<Variant> variant;  // For checks: every batch takes this one.
};

// A batch with a stream of its own. The kernels write its pinned memory directly, and also read a small batch there.
class CudaBatch : public Batch {
 public:
  CudaBatch(const DeviceNetwork& network, LaunchOptions options, int capacity, int labels_each);
  ~CudaBatch() override;

  void submit(float temperature) override;
  void wait() override;

  // Runs the stem and the tower's first layers, and returns their output as [position][square][padded channel].
  std::vector<float> output_after(int layers);

 private:
  void enqueue(int layers);
  void send_inputs(float temperature);
  Schedule schedule() const;

  const DeviceNetwork& network_;
  LaunchOptions options_;
  Workspace workspace_;
  // The header, the positions, the label starts and the labels, so that one copy takes them all.
  kernels::PinnedArray<std::byte> inputs_;
  kernels::DeviceArray<std::byte> copied_inputs_;
  kernels::PinnedArray<float> priors_;
  kernels::PinnedArray<float> value_terms_;
  std::vector<float> values_;
  kernels::Stream stream_;
  std::map<Schedule, kernels::Graph> graphs_;
  int in_flight_ = 0;
};

}  // namespace yagura::runtime
