#pragma once

#include "weights/network.h"
#include "weights/onnx/graph.h"

namespace yagura::weights::onnx {

// The names that dlshogi's engines look for.
constexpr const char* kBoardInput = "input1";
constexpr const char* kHandInput = "input2";
constexpr const char* kPolicyOutput = "output_policy";
constexpr const char* kValueOutput = "output_value";
// Stands for Network::norms_folded in the metadata of either file format.
constexpr const char* kFoldedKey = "yagura.norms_folded";

// Refuses, naming the node, any graph that is not one of Yagura's architectures.
Network import_network(const Graph& graph);
Graph export_network(const Network& network);

}  // namespace yagura::weights::onnx
