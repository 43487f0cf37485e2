#include <algorithm>
#include <span>

#include "importers/onnx/nodes/rules.h"
#include "support/errors.h"

namespace layer_bench::onnx {
namespace {

Record epsilon_of(const Translation& node) {
  const double epsilon = node.number("epsilon", 1e-5);
  return epsilon == 1e-5 ? Record() : Record{{"epsilon", epsilon}};
}

Flows inputs_after_first(const Translation& node) {
  Flows rest;
  for (std::size_t i = 1; node.has_input(i); ++i) rest.push_back(node.input(i));
  return rest;
}

Flows normalized(Translation& node, const char* kind, Record attributes) {
  append(attributes, epsilon_of(node));
  return {node.add(kind, {node.input()}, attributes, inputs_after_first(node))};
}

Flows batch_norm(Translation& node) {
  if (node.integer("training_mode", 0) != 0) throw Unsupported("it is in training mode");
  node.input(4);
  return normalized(node, "batchnorm", {});
}

Shape row_of(const Translation& node, std::int64_t axis) {
  const Shape& sizes = node.input().sizes();
  const std::int64_t first = axis < 0 ? axis + std::ssize(sizes) : axis;
  if (first < 0 || first >= std::ssize(sizes)) throw InputError("its axis is out of range");
  return {sizes.begin() + first, sizes.end()};
}

// Whether its scale and its shift have one value for each place in a row, as our norms' do.
bool scales_columns(const Translation& node, std::int64_t axis) {
  const Shape row = row_of(node, axis);
  return std::ranges::all_of(inputs_after_first(node), [&](const Flow& values) {
    return values.elements() == product(row) &&
           product(broadcast_shape(values.own_shape(), row)) == product(row);
  });
}

Flows with_scale_apart(Translation& node, const char* kind, std::int64_t axis) {
  const Flow ones = node.constant(node.input().type, row_of(node, axis), [](auto) { return 1; });
  Record attributes{{"axis", axis}, {"bias", false}};
  append(attributes, epsilon_of(node));
  const Flow scaled =
      node.add("mul", {node.add(kind, {node.input()}, attributes, {ones}), node.input(1)});
  return {node.has_input(2) ? node.add("add", {scaled, node.input(2)}) : scaled};
}

Rule row_norm(const char* kind, bool has_bias_by_default) {
  return [=](Translation& node) {
    Record attributes;
    const std::int64_t axis = node.integer("axis", -1);
    if (axis != -1) attributes.emplace_back("axis", axis);
    if (!scales_columns(node, axis)) return with_scale_apart(node, kind, axis);
    if (node.has_input(2) != has_bias_by_default) {
      attributes.emplace_back("bias", node.has_input(2));
    }
    return normalized(node, kind, attributes);
  };
}

Flows instance_norm(Translation& node) { return normalized(node, "instance_norm", {}); }

Flows group_norm(Translation& node) {
  const std::int64_t groups = node.integer("num_groups", 1);
  Record attributes{{"groups", groups}};
  if (node.opset() >= 21) return normalized(node, "group_norm", attributes);
  // Until then, the scale and the shift had a value for each group.
  Flows parameters;
  for (const Flow& of_groups : inputs_after_first(node)) {
    const Shape shape{groups, node.input().sizes().at(1) / std::max<std::int64_t>(1, groups)};
    parameters.push_back(
        node.add("expand", {node.reshaped(of_groups, {groups, 1})}, {{"shape", shape}}));
  }
  append(attributes, epsilon_of(node));
  return {node.add("group_norm", {node.input()}, attributes, parameters)};
}

Flows lrn(Translation& node) {
  return {node.add("lrn", {node.input()},
                   {{"size", node.integer("size", 1)},
                    {"alpha", node.number("alpha", 1e-4)},
                    {"beta", node.number("beta", 0.75)},
                    {"offset", node.number("bias", 1)}})};
}

// Before opset 13, it took all the axes from `axis` on as one.
Flows softmax(Translation& node) {
  const char* kind = node.node().type == "LogSoftmax" ? "log_softmax" : "softmax";
  const Flow& data = node.input();
  const std::int64_t given = node.integer("axis", node.opset() < 13 ? 1 : -1);
  const std::int64_t axis = given < 0 ? given + data.rank() : given;
  if (node.opset() >= 13 || axis < 0 || axis >= data.rank() - 1) {
    return {node.add(kind, {data}, {{"axis", given}})};
  }
  const std::int64_t length = product(std::span(data.sizes()).subspan(axis));
  const Flow rows =
      node.reshaped(data, {data.elements() / std::max<std::int64_t>(1, length), length});
  return {node.reshaped(node.add(kind, {rows}), data.sizes())};
}

Flows lp_norm(Translation& node) {
  constexpr double kTiny = 1e-24;  // keeps a line of zeros at 0
  const Flow& data = node.input();
  const std::int64_t axis = node.integer("axis", -1);
  if (node.integer("p", 2) == 2) {
    return {node.add("l2_normalize", {data}, {{"axis", axis}, {"epsilon", kTiny}})};
  }
  const Flow sums = node.add("reduce_sum", {node.add("abs", {data})}, {{"axis", axis}});
  return {node.add("div", {data, node.add("max", {sums}, {{"scalar", kTiny}})})};
}

}  // namespace

Rules norm_rules() {
  return {{"BatchNormalization", batch_norm},
          {"LayerNormalization", row_norm("layer_norm", true)},
          {"RMSNormalization", row_norm("rms_norm", false)},
          {"SimplifiedLayerNormalization", row_norm("rms_norm", false)},
          {"InstanceNormalization", instance_norm},
          {"GroupNormalization", group_norm},
          {"LRN", lrn},
          {"Softmax", softmax},
          {"LogSoftmax", softmax},
          {"LpNormalization", lp_norm}};
}

}  // namespace layer_bench::onnx
