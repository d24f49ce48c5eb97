#include "weights/onnx/graph.h"

#include <google/protobuf/io/zero_copy_stream_impl_lite.h>
#include <onnx.pb.h>

#include <algorithm>
#include <cstring>
#include <limits>

#include "base/error.h"
#include "base/text.h"
#include "weights/architecture.h"

namespace yagura::weights::onnx {
namespace {

using ::onnx::AttributeProto;
using ::onnx::TensorProto;

constexpr int kMostNodes = 50'000;
// Old enough for every TensorRT and ONNX Runtime that dlshogi and FukauraOu ship with.
constexpr int kIrVersion = 6;
constexpr int kOpset = 11;

// Two bytes of a file can become a message of hundreds, so the parser's input ends once it has taken too much memory.
class FrugalStream : public google::protobuf::io::ZeroCopyInputStream {
 public:
  FrugalStream(std::string_view bytes, const google::protobuf::Arena& arena)
      : blocks_(bytes.data(), static_cast<int>(bytes.size()), 1 << 16), arena_(arena) {}

  // The arena holds the graph's structure, and any weights that are stored as lists, with the room they outgrew.
  bool overspent() const {
    constexpr std::int64_t kStructureBytes = 64 << 20;
    return static_cast<std::int64_t>(arena_.SpaceAllocated()) > kStructureBytes + 4 * ByteCount();
  }

  bool Next(const void** data, int* size) override { return !overspent() && blocks_.Next(data, size); }
  void BackUp(int count) override { blocks_.BackUp(count); }
  bool Skip(int count) override { return blocks_.Skip(count); }
  std::int64_t ByteCount() const override { return blocks_.ByteCount(); }

 private:
  google::protobuf::io::ArrayInputStream blocks_;
  const google::protobuf::Arena& arena_;
};

class GraphReader {
 public:
  explicit GraphReader(base::Path folder) : folder_(std::move(folder)) {}

  Graph read(const ::onnx::ModelProto& model) {
    const ::onnx::GraphProto& source = model.graph();
    if (source.node_size() > kMostNodes) base::fail("the graph has more than {} nodes", kMostNodes);
    for (const auto& input : source.input()) graph_.inputs.push_back({input.name()});
    for (const auto& output : source.output()) graph_.outputs.push_back({output.name()});
    for (const auto& tensor : source.initializer()) read_constant(tensor.name(), tensor);
    for (const auto& node : source.node()) read_node(node);
    for (const auto& entry : model.metadata_props()) graph_.metadata[entry.key()] = entry.value();
    return std::move(graph_);
  }

 private:
  void read_node(const ::onnx::NodeProto& source) {
    Node& node = graph_.nodes.emplace_back();
    const bool standard = source.domain().empty() || source.domain() == "ai.onnx";
    node.op = standard ? source.op_type() : source.domain() + "." + source.op_type();
    node.name = source.name();
    node.inputs.assign(source.input().begin(), source.input().end());
    if (source.output_size() > 0) node.output = source.output(0);
    for (const AttributeProto& attribute : source.attribute()) {
      const std::string& key = attribute.name();
      if (attribute.ints_size() > 0) node.lists[key].assign(attribute.ints().begin(), attribute.ints().end());
      if (attribute.type() == AttributeProto::INT) node.integers[key] = attribute.i();
      if (attribute.type() == AttributeProto::FLOAT) node.floats[key] = attribute.f();
      if (attribute.has_s()) node.strings[key] = attribute.s();
      if (node.op == "Constant" && attribute.has_t()) read_constant(node.output, attribute.t());
    }
    if (node.op == "Constant" && node.lists.contains("value_ints"))
      graph_.integers[node.output] = node.lists["value_ints"];
  }

  // Tensors of other types are left out, and the node that needs one is refused.
  void read_constant(const std::string& name, const TensorProto& source) {
    if (source.data_type() == TensorProto::FLOAT) graph_.floats[name] = read_floats(name, source);
    if (source.data_type() != TensorProto::INT64) return;
    Integers& values = graph_.integers[name];
    values.assign(source.int64_data().begin(), source.int64_data().end());
    if (source.raw_data().size() < sizeof(std::int64_t)) return;
    values.resize(source.raw_data().size() / sizeof(std::int64_t));
    std::memcpy(values.data(), source.raw_data().data(), values.size() * sizeof(std::int64_t));
  }

  Tensor read_floats(const std::string& name, const TensorProto& source) {
    Tensor tensor;
    for (const std::int64_t size : source.dims()) {
      tensor.shape.push_back(static_cast<int>(std::clamp<std::int64_t>(size, -1, std::numeric_limits<int>::max())));
    }
    const std::size_t count = element_count(tensor.shape);
    floats_read_ += count;
    if (floats_read_ > kMostParameters)
      base::fail("the model has over {} million weights", kMostParameters / 1'000'000);
    if (source.data_location() == TensorProto::EXTERNAL) {
      tensor.values = read_external(source, count);
    } else if (source.has_raw_data()) {
      tensor.values = floats_from(source.raw_data());
    } else {
      tensor.values.assign(source.float_data().begin(), source.float_data().end());
    }
    if (tensor.values.size() != count) base::fail("the data of tensor {:?} is cut short or too long", name);
    return tensor;
  }

  // PyTorch's newer exporter writes the weights to MODEL.onnx.data unless told otherwise.
  std::vector<float> read_external(const TensorProto& source, std::size_t count) const {
    std::string location;
    std::optional<std::size_t> offset = 0;
    for (const auto& entry : source.external_data()) {
      if (entry.key() == "location") location = entry.value();
      if (entry.key() == "offset") offset = base::parse_number<std::size_t>(entry.value());
    }
    if (!offset) base::fail("tensor {:?} has a bad offset", source.name());
    if (location.find_first_of(std::string_view("/\\:\0\n\r", 6)) != std::string::npos) {
      base::fail("the weights are in {:?}, and only a file beside the model is read", location);
    }
    const base::MappedFile file(folder_ / location);
    return floats_from(file.bytes().substr(std::min(*offset, file.bytes().size()), count * sizeof(float)));
  }

  base::Path folder_;
  Graph graph_;
  std::size_t floats_read_ = 0;
};

void write_port(const Port& port, ::onnx::ValueInfoProto& target) {
  target.set_name(port.name);
  auto& type = *target.mutable_type()->mutable_tensor_type();
  type.set_elem_type(TensorProto::FLOAT);
  type.mutable_shape()->add_dim()->set_dim_param("batch_size");
  for (const int size : port.shape) type.mutable_shape()->add_dim()->set_dim_value(size);
}

void write_node(const Node& node, ::onnx::NodeProto& target) {
  target.set_op_type(node.op);
  target.set_name(node.name);
  for (const std::string& input : node.inputs) target.add_input(input);
  target.add_output(node.output);
  const auto add = [&](const std::string& key, AttributeProto::AttributeType type) {
    AttributeProto* attribute = target.add_attribute();
    attribute->set_name(key);
    attribute->set_type(type);
    return attribute;
  };
  for (const auto& [key, list] : node.lists)
    add(key, AttributeProto::INTS)->mutable_ints()->Add(list.begin(), list.end());
  for (const auto& [key, value] : node.integers) add(key, AttributeProto::INT)->set_i(value);
  for (const auto& [key, value] : node.floats) add(key, AttributeProto::FLOAT)->set_f(value);
}

}  // namespace

Graph parse_graph(std::string_view bytes, const base::Path& folder) {
  google::protobuf::Arena arena;
  auto& model = *google::protobuf::Arena::CreateMessage<::onnx::ModelProto>(&arena);
  FrugalStream stream(bytes, arena);
  const bool parsed = model.ParseFromZeroCopyStream(&stream);
  if (stream.overspent()) base::fail("the graph has more than {} nodes, or as many other parts", kMostNodes);
  if (!parsed || !model.has_graph()) base::fail("not an ONNX model, or one that is cut short");
  return GraphReader(folder).read(model);
}

std::string serialize(const Graph& graph) {
  ::onnx::ModelProto model;
  model.set_ir_version(kIrVersion);
  model.add_opset_import()->set_version(kOpset);
  model.set_producer_name("Yagura");
  model.set_producer_version(YAGURA_VERSION);
  for (const auto& [key, value] : graph.metadata) {
    auto& entry = *model.add_metadata_props();
    entry.set_key(key);
    entry.set_value(value);
  }
  ::onnx::GraphProto& target = *model.mutable_graph();
  target.set_name("network");
  for (const Port& port : graph.inputs) write_port(port, *target.add_input());
  for (const Port& port : graph.outputs) write_port(port, *target.add_output());
  for (const Node& node : graph.nodes) write_node(node, *target.add_node());
  for (const auto& [name, tensor] : graph.floats) {
    TensorProto& constant = *target.add_initializer();
    constant.set_name(name);
    constant.set_data_type(TensorProto::FLOAT);
    for (const int size : tensor.shape) constant.add_dims(size);
    constant.set_raw_data(tensor.values.data(), tensor.values.size() * sizeof(float));
  }
  return model.SerializeAsString();
}

}  // namespace yagura::weights::onnx
