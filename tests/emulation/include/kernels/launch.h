#pragma once

// Stands in for kernels/launch.h when kernels are compiled for the host.

#include <type_traits>

#include "kernels/device.h"
#include "tests/emulation/emulator.h"

namespace yagura::kernels {

template <class... Parameters>
void launch(void (*kernel)(Parameters...), const LaunchShape& shape, Stream& stream,
            std::type_identity_t<Parameters>... arguments) {
  emulation::enqueue(stream.native(), [=] { emulation::run_grid(shape, [&] { kernel(arguments...); }); });
}

}  // namespace yagura::kernels
