#include "runtime/cuda/block_errors.h"

#include <cmath>

#include "runtime/reference.h"

namespace yagura::runtime {

std::vector<double> block_errors(const weights::FoldedNetwork& network, const DeviceNetwork& on_device,
                                 KernelFamily family, std::span<const shogi::BoardView> positions) {
  CudaBatch batch(on_device, {family, false}, static_cast<int>(positions.size()), 1);
  for (const shogi::BoardView& position : positions) batch.add(position, {});
  std::vector<std::vector<float>> trunks;
  for (int blocks = 0; blocks <= on_device.blocks(); ++blocks) trunks.push_back(batch.trunk_after(blocks));

  const std::size_t channels = network.channels();
  const std::size_t padded = on_device.shape().channels;
  std::vector<double> errors(trunks.size());
  for (std::size_t board = 0; board < positions.size(); ++board) {
    reference_forward(network, positions[board], [&](int layer, std::span<const double> expected) {
      if (layer % 2 == 1) return;
      const float* actual = &trunks[layer / 2][board * kernels::kSquares * padded];
      double difference = 0;
      double size = 0;
      for (std::size_t i = 0; i < expected.size(); ++i) {
        difference += std::pow(actual[i / channels * padded + i % channels] - expected[i], 2);
        size += std::pow(expected[i], 2);
      }
      const double error = std::sqrt(difference / size);
      if (std::isnan(error) || error > errors[layer / 2]) errors[layer / 2] = error;
    });
  }
  return errors;
}

}  // namespace yagura::runtime
