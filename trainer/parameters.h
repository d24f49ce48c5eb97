#pragma once

#include "trainer/device.h"
#include "trainer/layout.h"

namespace yagura::trainer {

// A network's weights on a device, and what the latest batch says of them.
struct Parameters {
  Parameters(Device& device, const weights::Architecture& architecture)
      : layout(architecture),
        values(device.allocate<float>(layout.size)),
        matrices(device.allocate_scalars(layout.matrices_end)),
        matrix_gradients(device.allocate_scalars(layout.matrices_end)),
        findings(device.allocate<float>(layout.size - layout.matrices_end)) {}

  float* findings_of(const Slot& slot) const { return findings + (slot.offset - layout.matrices_end); }

  Layout layout;
  float* values;        // The master copy.
  std::byte* matrices;  // A copy up to matrices_end, in the type of activations.
  std::byte* matrix_gradients;
  float* findings;  // From matrices_end on: the vectors' gradients, then the norms' moments.
};

}  // namespace yagura::trainer
