#pragma once

// Recognises layers in a graph, walking from a value back toward the inputs. Whatever does not match is refused by
// naming its node.

#include <optional>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "weights/folded.h"
#include "weights/onnx/graph.h"

namespace yagura::weights::onnx {

// The name of a tensor that flows through the graph.
using Value = std::string_view;

struct Norm {
  std::vector<float> scale;
  std::vector<float> shift;
  std::vector<float> mean;
  std::vector<float> variance;
  float epsilon = 0;
};

// A convolution or a matrix product, with its bias.
struct Linear {
  Layer layer;
  Value input;
  const Node* node = nullptr;
};

class Matcher {
 public:
  // Refuses operators that no supported network has, and graphs that are out of order.
  explicit Matcher(const Graph& graph);

  [[noreturn]] void refuse(const Node& node, std::string_view reason) const;

  // `value` without the Identity nodes that made it.
  Value resolve(Value value) const;
  // Also without the nodes that only change its shape.
  Value unshaped(Value value) const;
  bool is(Value value, std::string_view op) const;
  const Node& expect(Value value, std::string_view op) const;
  Value operand(const Node& node, std::size_t index) const;
  // The two operands in the order that they are computed. Constants and the graph's inputs come first.
  std::pair<Value, Value> operands_in_order(const Node& node) const;
  const Tensor& constant(const Node& node, Value value) const;

  // Each of these matches the layer that ends in `value`. Those that take a reference move it to the layer's input.
  Activation activation(Value& value) const;
  std::optional<Norm> norm(Value& value) const;
  void board_mean(Value& value) const;
  Linear linear(Value value) const;

 private:
  const Node* producer(Value value) const;
  Linear convolution(const Node& node) const;
  Linear matrix_product(const Node& node) const;
  void add_bias(const Node& node, Value bias, Layer& layer) const;

  const Graph& graph_;
  std::unordered_map<Value, const Node*> producers_;
  std::unordered_map<Value, Value> aliases_;
};

}  // namespace yagura::weights::onnx
