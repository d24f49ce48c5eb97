#pragma once

// As much of an ONNX model as Yagura reads and writes, in plain types. Only graph.cpp sees protobuf.

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "base/file.h"
#include "weights/safetensors.h"

namespace yagura::weights::onnx {

using Integers = std::vector<std::int64_t>;

struct Node {
  std::string op;  // Prefixed with its domain, unless that is the standard one.
  std::vector<std::string> inputs;
  std::string output;
  std::map<std::string, Integers> lists;
  std::map<std::string, std::int64_t> integers;
  std::map<std::string, float> floats;
  std::map<std::string, std::string> strings;
  std::string name;
};

struct Port {
  std::string name;
  std::vector<int> shape;  // Without the batch axis. Only written.
};

struct Graph {
  std::vector<Port> inputs;
  std::vector<Port> outputs;
  std::vector<Node> nodes;
  // Initialisers and the values of Constant nodes.
  Tensors floats;
  std::map<std::string, Integers, std::less<>> integers;
  Metadata metadata;
};

// `folder` holds the files of weights that the model keeps outside itself.
Graph parse_graph(std::string_view bytes, const base::Path& folder);
std::string serialize(const Graph& graph);

}  // namespace yagura::weights::onnx
