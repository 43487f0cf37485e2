#include "importers/onnx/guessed_shapes.h"

#include <algorithm>
#include <cmath>
#include <ranges>

#include "layers/ops/op_table.h"

namespace layer_bench::onnx {
namespace {

const List& declared_sizes(const std::string& name, const Surroundings& graph) {
  static const List none;
  const auto found = graph.declarations.find(name);
  return found == graph.declarations.end() ? none : found->second->sizes.items();
}

bool is_activation(const Node& node) {
  return node.inputs.size() == 1 && !node.outputs.empty() &&
         std::ranges::any_of(op_kinds(), [&](const OpKind& kind) {
           return kind.names.onnx == node.type && kind.operands != OperandForm::kReduction;
         });
}

bool fixes_last_size(const std::string& type, const Shape& weights) {
  if (type == "LayerNormalization") return weights.size() == 1;
  return (type == "MatMul" || type == "Gemm") && weights.size() == 2;
}

// Looks past activations. Indices gain a dimension, as in an embedding.
void fit_to_weights(const std::string& name, Tensor& guess, Shape& shape,
                    const Surroundings& graph) {
  const auto [first, last] = graph.readers.equal_range(name);
  for (const auto& [input, reader] : std::ranges::subrange(first, last)) {
    if (is_activation(*reader)) fit_to_weights(reader->outputs[0], guess, shape, graph);
    const auto found = graph.flows.find(reader->inputs.size() > 1 ? reader->inputs[1] : "");
    if (found == graph.flows.end() || !found->second.is_weight || shape.size() < 2) continue;
    const Shape& weights = found->second.sizes();
    const auto attribute = [&](const char* key, double fallback) {
      return std::llround(value_of(reader->attributes, key).as_number().value_or(fallback));
    };
    if (reader->type == "Conv" && weights.size() > 1) {
      shape[1] = checked_multiply(weights[1], attribute("group", 1));
    } else if (reader->type == "BatchNormalization") {
      shape[1] = weights[0];
    } else if (fixes_last_size(reader->type, weights)) {
      const bool gains_one = is_integer(dtype_for(guess.type).value_or(DType::kFp32)) ||
                             declared_sizes(reader->outputs.at(0), graph).size() > shape.size();
      if (gains_one) shape.push_back(1);
      shape.back() = attribute("transB", 0) != 0 ? weights.back() : weights.front();
    } else {
      continue;
    }
    guess.type = found->second.type;
  }
}

}  // namespace

Tensor guess_output(const std::string& name, const Flow& input, const Surroundings& graph) {
  Tensor guess{.name = name, .type = input.type};
  Shape shape = input.sizes();
  fit_to_weights(name, guess, shape, graph);
  const List& declared = declared_sizes(name, graph);
  if (!declared.empty()) shape.resize(declared.size(), 1);
  for (std::size_t axis = 0; axis < declared.size(); ++axis) {
    if (const auto* size = declared[axis].as<std::int64_t>()) shape[axis] = *size;
  }
  guess.shape = shape;
  return guess;
}

}  // namespace layer_bench::onnx
