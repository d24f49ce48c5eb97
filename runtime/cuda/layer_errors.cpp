#include "runtime/cuda/layer_errors.h"

#include <cmath>

#include "runtime/reference.h"

namespace yagura::runtime {
namespace {

// `actual` has rows of `padded` channels.
double relative_error(const float* actual, std::size_t padded, std::span<const double> expected) {
  const std::size_t channels = expected.size() / kernels::kSquares;
  double difference = 0;
  double size = 0;
  for (std::size_t i = 0; i < expected.size(); ++i) {
    difference += std::pow(actual[i / channels * padded + i % channels] - expected[i], 2);
    size += std::pow(expected[i], 2);
  }
  return std::sqrt(difference / size);
}

}  // namespace

std::vector<double> layer_errors(const weights::FoldedNetwork& network, const DeviceNetwork& on_device,
                                 std::span<const Variant> variants, std::span<const shogi::BoardView> positions) {
  std::vector<std::vector<std::vector<float>>> outputs(on_device.layer_count() + 1);  // [layer][variant]
  for (const Variant variant : variants) {
    CudaBatch batch(on_device, {variant.family, false, variant}, static_cast<int>(positions.size()), 1);
    for (const shogi::BoardView& position : positions) batch.add(position, {});
    for (int layer = 0; layer <= on_device.layer_count(); ++layer) outputs[layer].push_back(batch.output_after(layer));
  }

  const std::size_t padded = on_device.shape().channels;
  std::vector<double> errors(outputs.size());
  for (std::size_t board = 0; board < positions.size(); ++board) {
    reference_forward(network, positions[board], [&](int layer, std::span<const double> expected) {
      for (const std::vector<float>& output : outputs[layer]) {
        const double error = relative_error(&output[board * kernels::kSquares * padded], padded, expected);
        if (std::isnan(error) || error > errors[layer]) errors[layer] = error;
      }
    });
  }
  return errors;
}

}  // namespace yagura::runtime
