#pragma once

#include <memory>

#include "play/usi/settings.h"
#include "runtime/open.h"

namespace yagura::apps {

// What the engine's options ask for.
inline std::unique_ptr<runtime::Evaluator> open_network(const play::usi::NetworkChoice& choice) {
  return runtime::open_evaluator(
      choice.model, {.device = choice.device, .precision = choice.precision, .threads = choice.cpu_threads});
}

}  // namespace yagura::apps
