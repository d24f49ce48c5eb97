#include "trainer/checkpoint.h"

#include <array>
#include <utility>

#include "base/error.h"

namespace yagura::trainer {
namespace {

constexpr const char* kVersionKey = "yagura_checkpoint";
constexpr const char* kVersion = "1";
constexpr const char* kStateKey = "state";

constexpr std::array kGroups = {std::pair{"weights/", &LearnerState::weights},
                                std::pair{"velocities/", &LearnerState::velocities},
                                std::pair{"averages/", &LearnerState::averages}};

Checkpoint parse_checkpoint(std::string_view bytes) {
  weights::TensorFile file = weights::parse_safetensors(bytes);
  if (!file.metadata.contains(kVersionKey)) base::fail("not a training checkpoint");
  if (file.metadata[kVersionKey] != kVersion) base::fail("written by a later Yagura; upgrade to resume this run");
  Checkpoint checkpoint;
  parse_run_state(file.metadata[kStateKey], checkpoint.run, checkpoint.learner.verdict);
  for (const auto& [prefix, group] : kGroups) {
    for (auto& [name, tensor] : file.tensors) {
      if (!name.starts_with(prefix)) continue;
      const std::string own = name.substr(name.find('/') + 1);
      const weights::Tensors& known = checkpoint.learner.weights;
      if (group != &LearnerState::weights && !(known.contains(own) && known.at(own).shape == tensor.shape)) {
        base::fail("the tensor {} belongs to none of the weights", name);
      }
      (checkpoint.learner.*group)[own] = std::move(tensor);
    }
  }
  weights::check({weights::parse_architecture(checkpoint.run.settings.net), checkpoint.learner.weights});
  return checkpoint;
}

}  // namespace

void save_checkpoint(const base::Path& path, const RunState& run, const LearnerState& learner) {
  weights::Tensors tensors;
  for (const auto& [prefix, group] : kGroups) {
    for (const auto& [name, tensor] : learner.*group) tensors[prefix + name] = tensor;
  }
  weights::write_safetensors(path, tensors, {{kVersionKey, kVersion}, {kStateKey, to_json(run, learner.verdict)}});
}

Checkpoint load_checkpoint(const base::Path& path) {
  const base::MappedFile file(path);
  try {
    return parse_checkpoint(file.bytes());
  } catch (const base::Error& error) {
    base::fail("{}: {}", path.string(), error.what());
  }
}

}  // namespace yagura::trainer
