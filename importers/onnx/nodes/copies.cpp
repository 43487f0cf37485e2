#include <algorithm>
#include <cmath>
#include <numeric>

#include "importers/networks/imported_network.h"
#include "importers/onnx/nodes/rules.h"
#include "importers/onnx/refit.h"
#include "support/errors.h"

namespace layer_bench::onnx {
namespace {

std::size_t axis_in(const Flow& flow, std::int64_t axis) {
  if (axis < -flow.rank() || axis >= flow.rank()) throw InputError("an axis is out of range");
  return axis < 0 ? axis + flow.rank() : axis;
}

Shape first_axes(std::size_t count) {
  Shape axes(count);
  std::iota(axes.begin(), axes.end(), 0);
  return axes;
}

Flows identity(Translation& node) { return {node.input()}; }

Flows dropout(Translation& node) {
  if (std::ranges::count(node.numbers("training_mode", 2), 1) != 0) {
    throw Unsupported("it is in training mode");
  }
  return identity(node);
}

Flows view(Translation& node) { return {node.reshaped(node.input(), node.inferred_shape())}; }

Flows reshape(Translation& node) {
  const Shape asked = node.integers("shape", 1);
  const Flow* before = node.as_exported(node.node().inputs.at(0));
  const Flow* after = node.as_exported(node.node().outputs.at(0));
  if (before == nullptr || after == nullptr || before->shape == node.input().shape) {
    return view(node);
  }

  const Flow* target = node.has_input(1) ? node.as_exported(node.node().inputs[1]) : nullptr;
  const bool follows_input = target != nullptr && target->values != node.input(1).values;
  if (follows_input &&
      product(node.inferred(0).shape.value_or(Shape{0})) == node.input().elements()) {
    return view(node);
  }
  const auto inferred = std::ranges::find(asked, -1);
  return {node.reshaped(node.input(),
                        refit_reshape(before->sizes(), after->sizes(), node.input().sizes(),
                                      inferred - asked.begin(), node.batch_change()))};
}

Flows transpose(Translation& node) {
  Shape axes = node.integers("perm");
  if (node.input().rank() == 0) return identity(node);
  if (axes.empty()) std::ranges::reverse(axes = first_axes(node.input().rank()));
  return {node.add("transpose", {node.input()}, {{"axes", axes}})};
}

Flows concat(Translation& node) {
  const std::size_t axis = axis_in(node.input(), node.integer("axis", 1));
  Flows parts = refitted_inputs(node, false);
  for (std::size_t i = 0; i < parts.size(); ++i) {
    if (parts[i].shape == node.input(i).shape) continue;
    Shape shape = parts[i].sizes();
    shape.at(axis) = node.input(i).sizes().at(axis);
    parts[i].shape = shape;
  }
  std::erase_if(parts, [](const Flow& part) { return part.elements() == 0; });
  if (parts.empty()) return identity(node);
  return {node.add("concat", parts, {{"axis", axis}})};
}

Flows split(Translation& node) {
  const std::size_t axis = axis_in(node.input(), node.integer("axis", 0));
  Shape parts;
  while (parts.size() < node.node().outputs.size()) {
    parts.push_back(node.inferred_shape(parts.size()).at(axis));
  }
  return node.add_with_outputs("split", {node.input()}, {{"axis", axis}, {"parts", parts}});
}

// A sequence whose length is known is only a list of tensors, and no layer.
Flows sequence_of(Flows items) {
  Flow sequence;
  sequence.items = std::move(items);
  return {sequence};
}

Flows split_to_sequence(Translation& node) {
  constexpr std::int64_t kMostItems = 4096;
  const std::size_t axis = axis_in(node.input(), node.integer("axis", 0));
  const std::int64_t size = node.input().sizes()[axis];
  Shape parts = node.integers("split", 1);
  if (!node.has_input(1) || node.input(1).rank() == 0) {
    const std::int64_t each = parts.empty() ? 1 : std::max<std::int64_t>(1, parts[0]);
    if (size / each > kMostItems) throw Unsupported("its sequence is too long");
    parts.assign(size / each, each);
    if (size % each != 0) parts.push_back(size % each);
  }
  Flows items = node.add_with_outputs("split", {node.input()}, {{"axis", axis}, {"parts", parts}});
  for (Flow& item : items) {
    if (node.has_input(1) || node.integer("keepdims", 1) != 0) break;
    Shape shape = item.sizes();
    shape.erase(shape.begin() + static_cast<std::ptrdiff_t>(axis));
    item = node.reshaped(item, shape);
  }
  return sequence_of(items);
}

Flows sequence_item(Translation& node) {
  const Flows& items = node.input().items;
  if (items.empty()) throw Unsupported("its sequence is known only at run time");
  const std::int64_t place = node.integers("position", 1).at(0);
  return {items.at(place < 0 ? place + std::ssize(items) : place)};
}

Flows slice(Translation& node) {
  const Flow& data = node.input();
  const Flow* before = node.as_exported(node.node().inputs[0]);
  const Shape begins = node.integers("starts", 1);
  Shape ends = node.integers("ends", 2);
  Shape axes = node.integers("axes", 3);
  const Shape steps = node.integers("steps", 4);
  if (axes.empty()) axes = first_axes(begins.size());
  for (std::size_t i = 0; i < std::min(ends.size(), axes.size()); ++i) {
    const std::size_t axis = axis_in(data, axes[i]);
    const std::int64_t size = data.sizes()[axis];
    const bool took_the_rest = before != nullptr && ends[i] >= before->sizes().at(axis);
    ends[i] = took_the_rest ? size : std::clamp(ends[i], -size - 1, size);
  }
  Record attributes{{"axis", compact(axes)}, {"begin", compact(begins)}, {"end", compact(ends)}};
  if (!is_all(steps, 1)) attributes.emplace_back("step", compact(steps));
  return {node.add("slice", {data}, attributes)};
}

Flows expand(Translation& node) {
  const Shape shape = refit_to_data(node, node.integers("shape", 1), true);
  return shape.empty() ? identity(node)
                       : Flows{node.add("expand", {node.input()}, {{"shape", shape}})};
}

Flows pad(Translation& node) {
  const Shape amounts = node.integers(node.opset() == 1 ? "paddings" : "pads", 1);
  Shape all_axes = node.integers("axes", 3);
  if (all_axes.empty()) all_axes = first_axes(node.input().rank());
  if (amounts.size() != 2 * all_axes.size()) throw InputError("its pads do not fit its axes");
  Shape axes;
  Shape before;
  Shape after;
  for (std::size_t i = 0; i < all_axes.size(); ++i) {
    if (amounts[i] == 0 && amounts[all_axes.size() + i] == 0) continue;
    axes.push_back(all_axes[i]);
    before.push_back(amounts[i]);
    after.push_back(amounts[all_axes.size() + i]);
  }
  if (axes.empty()) return identity(node);
  Record attributes{{"axis", axes}, {"before", compact(before)}, {"after", compact(after)}};
  if (node.text("mode", "constant") != "constant") {
    attributes.emplace_back("mode", node.text("mode", ""));
  }
  for (const double value : node.numbers("value", 2)) {
    if (value != 0) {
      attributes.emplace_back("value",
                              std::isinf(value) ? std::copysign(kAsInfinity, value) : value);
    }
  }
  return {node.add("pad", {node.input()}, attributes)};
}

Flows depth_to_space(Translation& node) {
  const Shape result = node.inferred_shape();
  const Shape& in = node.input().sizes();
  const std::int64_t block = node.integer("blocksize", 1);
  const bool has_depth_first = node.text("mode", "DCR") == "DCR";
  const Flow blocks = node.reshaped(
      node.input(), has_depth_first ? Shape{in[0], block, block, result[1], in[2], in[3]}
                                    : Shape{in[0], result[1], block, block, in[2], in[3]});
  const Shape axes = has_depth_first ? Shape{0, 3, 4, 1, 5, 2} : Shape{0, 1, 4, 2, 5, 3};
  return {node.reshaped(node.transposed(blocks, axes), result)};
}

Flows space_to_depth(Translation& node) {
  const Shape result = node.inferred_shape();
  const Shape& in = node.input().sizes();
  const std::int64_t block = node.integer("blocksize", 1);
  const Flow blocks =
      node.reshaped(node.input(), {in[0], in[1], result[2], block, result[3], block});
  const bool has_depth_first = node.text("mode", "DCR") == "DCR";
  const Shape axes = has_depth_first ? Shape{0, 3, 5, 1, 2, 4} : Shape{0, 1, 3, 5, 2, 4};
  return {node.reshaped(node.transposed(blocks, axes), result)};
}

Flows tile(Translation& node) {
  const Shape repeats = node.integers("repeats", 1);
  return is_all(repeats, 1) ? identity(node)
                            : Flows{node.add("tile", {node.input()}, {{"repeats", repeats}})};
}

Flows triangle(Translation& node) {
  const Shape diagonal = node.integers("k", 1);
  return {node.add(node.integer("upper", 1) != 0 ? "triu" : "tril", {node.input()},
                   {{"diagonal", diagonal.empty() ? 0 : diagonal[0]}})};
}

}  // namespace

Rules copy_rules() {
  return {{"Identity", identity},
          {"Dropout", dropout},
          {"Flatten", view},
          {"Squeeze", view},
          {"Unsqueeze", view},
          {"Reshape", reshape},
          {"Transpose", transpose},
          {"Concat", concat},
          {"Split", split},
          {"Slice", slice},
          {"Tile", tile},
          {"SplitToSequence", split_to_sequence},
          {"SequenceAt", sequence_item},
          {"Trilu", triangle},
          {"SpaceToDepth", space_to_depth},
          {"Expand", expand},
          {"Pad", pad},
          {"DepthToSpace", depth_to_space}};
}

}  // namespace layer_bench::onnx
