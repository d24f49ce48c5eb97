#pragma once

// The safetensors container, for float32 and float16 tensors.

#include <cstddef>
#include <functional>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/file.h"

namespace yagura::weights {

struct Tensor {
  std::vector<int> shape;
  std::vector<float> values;  // Row-major.
  bool half = false;          // A file has them in float16.

  bool operator==(const Tensor&) const = default;
};

std::size_t element_count(std::span<const int> shape);
// "[32,62,3,3]"
std::string shape_text(std::span<const int> shape);
std::vector<float> floats_from(std::string_view bytes);
// Rounds the values to float16, and marks the tensor to be stored so.
void round_to_half(Tensor& tensor);

using Tensors = std::map<std::string, Tensor, std::less<>>;
using Metadata = std::map<std::string, std::string, std::less<>>;

struct TensorFile {
  Tensors tensors;
  Metadata metadata;
};

// Errors name the cause but not the file, which the caller knows.
TensorFile parse_safetensors(std::string_view bytes);
// Replaces `path` in one step.
void write_safetensors(const base::Path& path, const Tensors& tensors, const Metadata& metadata);

}  // namespace yagura::weights
