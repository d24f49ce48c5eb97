#include "weights/safetensors.h"

#include <immintrin.h>

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <limits>
#include <nlohmann/json.hpp>

#include "base/bytes.h"
#include "base/error.h"

namespace yagura::weights {
namespace {

using Json = nlohmann::json;

constexpr std::size_t kLengthBytes = sizeof(std::uint64_t);
constexpr std::uint64_t kMostHeaderBytes = 16 << 20;
constexpr int kMostDepth = 8;
constexpr int kMostValues = 1'000'000;
constexpr const char* kMetadataKey = "__metadata__";

// Where a tensor's values lie after the header.
struct Extent {
  std::uint64_t begin;
  std::uint64_t end;
  Tensor* tensor;
};

std::size_t value_bytes(const Tensor& tensor) { return tensor.half ? sizeof(std::uint16_t) : sizeof(float); }

std::string to_halves(std::span<const float> values) {
  std::string bytes(2 * values.size(), 0);
  for (std::size_t i = 0; i < values.size(); ++i)
    _mm_storeu_si16(&bytes[2 * i], _mm_cvtps_ph(_mm_set_ss(values[i]), _MM_FROUND_TO_NEAREST_INT));
  return bytes;
}

std::vector<float> from_halves(std::string_view bytes) {
  std::vector<float> values(bytes.size() / 2);
  for (std::size_t i = 0; i < values.size(); ++i)
    values[i] = _mm_cvtss_f32(_mm_cvtph_ps(_mm_loadu_si16(&bytes[2 * i])));
  return values;
}

std::string_view take_header(std::string_view& bytes) {
  if (bytes.size() <= kLengthBytes || bytes[kLengthBytes] != '{') base::fail("not a safetensors file");
  const auto length = base::take_bytes<std::uint64_t>(bytes);
  if (length > kMostHeaderBytes)
    base::fail("not a safetensors file, or its header is over {} MB", kMostHeaderBytes >> 20);
  if (length > bytes.size()) base::fail("the file is cut short inside its header");
  const std::string_view header = bytes.substr(0, length);
  bytes.remove_prefix(length);
  return header;
}

// The parser's own depth callback takes quadratic time, so brackets and commas are counted first.
void check_complexity(std::string_view header) {
  int depth = 0;
  int values = 0;
  bool quoted = false;
  for (std::size_t i = 0; i < header.size(); ++i) {
    const char c = header[i];
    if (c == '\\') ++i;
    if (c == '"') quoted = !quoted;
    if (quoted) continue;
    const bool opens = c == '[' || c == '{';
    depth += static_cast<int>(opens) - static_cast<int>(c == ']' || c == '}');
    if (depth > kMostDepth) base::fail("the header is nested more than {} deep", kMostDepth);
    if ((opens || c == ',') && ++values > kMostValues) base::fail("the header has more than {} values", kMostValues);
  }
}

std::uint64_t whole_number(const Json& number, std::uint64_t most, const std::string& name) {
  if (!number.is_number_unsigned() || number.get<std::uint64_t>() > most)
    base::fail("tensor {:?} has a bad size", name);
  return number.get<std::uint64_t>();
}

Extent read_entry(const std::string& name, const Json& entry, Tensor& tensor) {
  const auto type = entry.at("dtype").get<std::string>();
  tensor.half = type == "F16";
  if (type != "F32" && !tensor.half)
    base::fail("tensor {:?} holds {:?}, and only F32 and F16 are supported", name, type);
  constexpr std::uint64_t kAny = std::numeric_limits<std::uint64_t>::max();
  const Json& offsets = entry.at("data_offsets");
  const Extent extent{whole_number(offsets.at(0), kAny, name), whole_number(offsets.at(1), kAny, name), &tensor};
  for (const Json& size : entry.at("shape")) {
    tensor.shape.push_back(static_cast<int>(whole_number(size, std::numeric_limits<int>::max(), name)));
  }
  if (extent.end < extent.begin || extent.end - extent.begin != element_count(tensor.shape) * value_bytes(tensor)) {
    base::fail("the bytes of tensor {:?} do not match its shape", name);
  }
  return extent;
}

// Tensors must tile the data exactly, which also bounds the memory by the size of the file.
void read_values(std::vector<Extent> extents, std::string_view data) {
  std::ranges::sort(extents, {}, [](const Extent& extent) { return std::pair(extent.begin, extent.end); });
  std::uint64_t done = 0;
  for (const Extent& extent : extents) {
    if (extent.begin != done) base::fail("the tensors overlap or leave a gap");
    if (extent.end > data.size())
      base::fail("the file is cut short: {} bytes are missing", extents.back().end - data.size());
    const std::string_view bytes = data.substr(extent.begin, extent.end - extent.begin);
    extent.tensor->values = extent.tensor->half ? from_halves(bytes) : floats_from(bytes);
    done = extent.end;
  }
  if (done != data.size()) base::fail("{} stray bytes follow the last tensor", data.size() - done);
}

}  // namespace

std::size_t element_count(std::span<const int> shape) {
  constexpr std::size_t kMost = std::size_t{1} << 32;
  std::size_t count = 1;
  for (const int size : shape) {
    count *= static_cast<std::size_t>(size);
    if (size < 0 || count > kMost) base::fail("a tensor's shape is impossibly large");
  }
  return count;
}

std::string shape_text(std::span<const int> shape) { return Json(std::vector<int>(shape.begin(), shape.end())).dump(); }

std::vector<float> floats_from(std::string_view bytes) {
  std::vector<float> values(bytes.size() / sizeof(float));
  if (!values.empty()) std::memcpy(values.data(), bytes.data(), values.size() * sizeof(float));
  return values;
}

void round_to_half(Tensor& tensor) {
  tensor.values = from_halves(to_halves(tensor.values));
  tensor.half = true;
}

TensorFile parse_safetensors(std::string_view bytes) {
  const std::string_view text = take_header(bytes);
  check_complexity(text);
  TensorFile file;
  std::vector<Extent> extents;
  try {
    const Json header = Json::parse(text);
    for (const auto& [name, entry] : header.items()) {
      if (name != kMetadataKey) {
        extents.push_back(read_entry(name, entry, file.tensors[name]));
        continue;
      }
      for (const auto& [key, value] : entry.items()) file.metadata[key] = value.get<std::string>();
    }
  } catch (const Json::exception& error) {
    base::fail("the safetensors header is damaged: {:?}", std::string_view(error.what()).substr(0, 200));
  }
  read_values(std::move(extents), bytes);
  return file;
}

void write_safetensors(const base::Path& path, const Tensors& tensors, const Metadata& metadata) {
  Json header = {{kMetadataKey, Json::object()}};
  for (const auto& [key, value] : metadata) header[kMetadataKey][key] = value;
  std::size_t offset = 0;
  for (const auto& [name, tensor] : tensors) {
    if (tensor.values.size() != element_count(tensor.shape)) base::fail("tensor {:?} does not match its shape", name);
    const std::size_t end = offset + tensor.values.size() * value_bytes(tensor);
    header[name] = {{"dtype", tensor.half ? "F16" : "F32"}, {"shape", tensor.shape}, {"data_offsets", {offset, end}}};
    offset = end;
  }
  std::string text = header.dump(-1, ' ', false, Json::error_handler_t::replace);
  text.append((kLengthBytes - text.size() % kLengthBytes) % kLengthBytes, ' ');  // Aligns the data for mapping.
  const std::uint64_t length = text.size();
  if (length > kMostHeaderBytes)
    base::fail("{}: the header would be over {} MB", path.string(), kMostHeaderBytes >> 20);

  base::AtomicFile file(path);
  file.write_array(std::span(&length, 1));
  file.write(text);
  for (const auto& [name, tensor] : tensors) {
    tensor.half ? file.write(to_halves(tensor.values)) : file.write_array(std::span(tensor.values));
  }
  file.commit();
}

}  // namespace yagura::weights
