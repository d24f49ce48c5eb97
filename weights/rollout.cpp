#include "weights/rollout.h"

#include "base/error.h"
#include "weights/safetensors.h"

namespace yagura::weights {
namespace {

constexpr const char* kFormatKey = "yagura.rollout";
constexpr const char* kFormatVersion = "1";  // Also that of the features' numbering.
constexpr const char* kTensor = "weights";

}  // namespace

void save_rollout(const std::vector<float>& weights, const base::Path& path) {
  write_safetensors(path, {{kTensor, {{static_cast<int>(weights.size())}, weights}}}, {{kFormatKey, kFormatVersion}});
}

std::vector<float> load_rollout(const base::Path& path) {
  const base::MappedFile mapped(path);
  try {
    TensorFile file = parse_safetensors(mapped.bytes());
    if (!file.metadata.contains(kFormatKey))
      base::fail("not a rollout policy; make one with yagura train --net rollout");
    if (file.metadata[kFormatKey] != kFormatVersion) base::fail("this rollout policy needs a newer Yagura");
    return std::move(file.tensors[kTensor].values);
  } catch (const base::Error& error) {
    base::fail("{}: {}", path.string(), error.what());
  }
}

}  // namespace yagura::weights
