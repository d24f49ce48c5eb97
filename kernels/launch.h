#pragma once

#include <type_traits>

#include "kernels/device.h"

namespace yagura::kernels {

// Queues kernel(arguments...) on `stream`.
template <class... Parameters>
void launch(void (*kernel)(Parameters...), const LaunchShape& shape, Stream& stream,
            std::type_identity_t<Parameters>... arguments) {
  void* pointers[] = {&arguments...};
  launch_untyped(reinterpret_cast<const void*>(kernel), shape, stream, pointers);
}

}  // namespace yagura::kernels
