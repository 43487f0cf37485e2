#include "importers/onnx/graph_reading.h"

#include <algorithm>
#include <map>
#include <ranges>

#include "support/errors.h"

namespace layer_bench::onnx {
namespace {

// The highest rank that weights have at that input of the node; 0 if it takes data.
std::size_t rank_of_weights(const Node& node, std::size_t input,
                            const std::set<std::string>& constants) {
  if (node.type == "Gather") {
    const Value* axis = find_field(node.attributes, "axis");
    const bool is_embedding =
        (axis == nullptr || *axis == 0) && !constants.contains(node.inputs.back());
    return input == 0 && is_embedding ? 2 : 0;
  }
  if (input == 0) return 0;
  if (node.type == "MatMul" || node.type == "Gemm") return 2;
  return node.type.starts_with("Conv") || node.type.ends_with("Normalization") ? kMaxRank : 0;
}

}  // namespace

std::vector<const Node*> nodes_in_order(const Graph& graph) {
  const std::vector<Node>& nodes = graph.nodes;
  std::map<std::string, std::size_t> makers;
  for (std::size_t i = 0; i < nodes.size(); ++i) {
    for (const std::string& name : nodes[i].outputs) makers.emplace(name, i);
  }
  makers.erase("");
  std::vector<std::vector<std::size_t>> readers(nodes.size());
  std::vector<int> waits(nodes.size());
  std::set<std::size_t> ready;
  for (std::size_t i = 0; i < nodes.size(); ++i) {
    for (const std::string& name : nodes[i].inputs) {
      if (!makers.contains(name)) continue;
      readers[makers[name]].push_back(i);
      ++waits[i];
    }
    if (waits[i] == 0) ready.insert(i);
  }
  std::vector<const Node*> order;
  while (!ready.empty()) {
    const std::size_t next = ready.extract(ready.begin()).value();
    order.push_back(&nodes[next]);
    for (const std::size_t reader : readers[next]) {
      if (--waits[reader] == 0) ready.insert(reader);
    }
  }
  if (order.size() < nodes.size()) throw InputError("its nodes read each other in a circle");
  return order;
}

std::set<std::string> weights_among_inputs(const Graph& graph) {
  std::set<std::string> constants;
  for (const Tensor& tensor : graph.constants) constants.insert(tensor.name);
  std::map<std::string, std::size_t> ranks;  // the least of all a tensor's readers allow
  for (const Node& node : graph.nodes | std::views::reverse) {
    const bool passes_on =
        (node.type == "Identity" || node.type == "Transpose") && !node.outputs.empty();
    for (std::size_t i = 0; i < node.inputs.size(); ++i) {
      const std::size_t rank =
          passes_on ? ranks[node.outputs[0]] : rank_of_weights(node, i, constants);
      std::size_t& least = ranks.try_emplace(node.inputs[i], rank).first->second;
      least = std::min(least, rank);
    }
  }
  std::set<std::string> names;
  for (const Declaration& input : graph.inputs | std::views::drop(1)) {
    const List& sizes = input.sizes.items();
    const bool is_fixed =
        std::ranges::all_of(sizes, [](const Value& size) { return size.as_number().has_value(); });
    if (is_fixed && !sizes.empty() && sizes.size() <= ranks[input.name]) names.insert(input.name);
  }
  return names;
}

}  // namespace layer_bench::onnx
