#pragma once

#include <memory>
#include <string>

#include "runtime/cpu/model.h"
#include "runtime/evaluator.h"

namespace yagura::runtime::cpu {

// Runs the model on threads of its own, one a core if `threads` is 0. `name` starts its description.
std::unique_ptr<Evaluator> open_cpu_evaluator(std::unique_ptr<Model> model, const std::string& name, int threads);

}  // namespace yagura::runtime::cpu
