#include <algorithm>
#include <span>

#include "importers/onnx/nodes/rules.h"
#include "layers/ops/nms.h"

namespace layer_bench::onnx {
namespace {

Flows gather(Translation& node) {
  const Flow picked =
      node.add("gather", {node.input(), node.input(1)}, {{"axis", node.integer("axis", 0)}});
  return {node.input(1).rank() == 0 ? node.reshaped(picked, node.inferred_shape()) : picked};
}

// With constant indices and the indexed axes as one, it is a gather.
Flows gather_nd(Translation& node) {
  const Flow& indices = node.input(1);
  const std::int64_t batch_dims = node.integer("batch_dims", 0);
  if (!indices.is_constant || batch_dims != 0) {
    return {node.add("gather_nd", {node.input(), indices}, {{"batch_dims", batch_dims}})};
  }
  node.inferred_shape();
  const Shape& sizes = node.input().sizes();
  const std::int64_t depth = indices.sizes().back();
  Shape rows(sizes.begin() + depth, sizes.end());
  rows.insert(rows.begin(), product(std::span(sizes).first(depth)));
  const Flow table = node.reshaped(node.input(), rows);
  Shape picks(indices.sizes().begin(), indices.sizes().end() - 1);
  const BatchChange& batch = node.batch_change();
  if (!picks.empty() && picks[0] == batch.before && sizes[0] == batch.now) picks[0] = batch.now;
  if (!indices.values || product(picks) * depth != indices.elements()) {
    node.mark_inexact("its indices are not worked out");
    return {node.add("gather", {table, node.constant(Type::kInt64, picks)})};
  }
  const auto row_at = [&, &places = *indices.values](std::int64_t pick) {
    double row = 0;
    for (std::int64_t axis = 0; axis < depth; ++axis) {
      const double place = places[(pick * depth) + axis];
      row = ((row + (place < 0 ? 1 : 0)) * static_cast<double>(sizes[axis])) + place;
    }
    return row;
  };
  return {node.add("gather", {table, node.constant(Type::kInt64, picks, row_at)})};
}

Flows gather_elements(Translation& node) {
  return {node.add("gather_elements", {node.input(), node.input(1)},
                   {{"axis", node.integer("axis", 0)}})};
}

Rule scatter(const std::string& kind) {
  return [kind](Translation& node) -> Flows {
    if (node.input(1).elements() == 0) return {node.input()};
    Record attributes{{"reduction", node.text("reduction", "none")}};
    if (kind == "scatter_elements") attributes.emplace_back("axis", node.integer("axis", 0));
    return {node.add(kind, {node.input(), node.input(1), node.input(2)}, attributes)};
  };
}

Flows top_k(Translation& node) {
  return node.add_with_outputs("topk", {node.input()},
                               {{"k", node.integers("k", 1).at(0)},
                                {"axis", node.integer("axis", -1)},
                                {"largest", node.integer("largest", 1) != 0}});
}

Rule place_of_extreme(const char* kind) {
  return [kind](Translation& node) -> Flows {
    Record attributes{{"axis", node.integer("axis", 0)},
                      {"keep", node.integer("keepdims", 1) != 0}};
    if (node.integer("select_last_index", 0) != 0) attributes.emplace_back("last", true);
    return {node.add(kind, {node.input()}, attributes)};
  };
}

// How many results there are depends on the data.
std::int64_t chosen_count(Translation& node, std::int64_t usual) {
  node.mark_inexact("the number of its results is assumed");
  return node.choose(node.node().outputs[0] + "_count", usual);
}

Flows nonzero(Translation& node) {
  const Flow& data = node.input();
  const std::int64_t count = data.values
                                 ? data.elements() - std::ranges::count(*data.values, 0)
                                 : chosen_count(node, divide_rounding_up(data.elements(), 2));
  if (count == 0) return {node.constant(Type::kInt64, {data.rank(), 0})};
  return {node.add("nonzero", {data}, {{"count", count}})};
}

Flows suppress_boxes(Translation& node) {
  constexpr std::int64_t kUsualDetections = 100;
  const Flows inputs{node.input(0), node.input(1)};
  const Shape most = node.integers("max_output_boxes_per_class", 2);
  const std::vector<double> overlap = node.numbers("iou_threshold", 3);
  const std::int64_t top_k = std::min(most.empty() ? 0 : most[0], inputs[1].sizes().at(2));
  if (top_k <= 0) return {node.constant(Type::kInt64, {0, 3})};
  Record attributes{{"overlap", overlap.empty() ? 0 : overlap[0]},
                    {"top_k", top_k},
                    {"centred", node.integer("center_point_box", 0) != 0}};
  for (const double threshold : node.numbers("score_threshold", 4)) {
    attributes.emplace_back("threshold", threshold);
  }
  const BoxSelection all({{{inputs[0].sizes()}}, {{inputs[1].sizes()}}}, Attributes(attributes));
  const KnownValues values{&inputs};
  const std::int64_t count =
      values.are_known() ? std::ssize(all.selected(values))
                         : chosen_count(node, std::min(all.output().shape[0], kUsualDetections));
  if (count == 0) return {node.constant(Type::kInt64, {0, 3})};
  attributes.emplace_back("count", count);
  return {node.add("non_max_suppression", inputs, attributes)};
}

}  // namespace

Rules indexing_rules() {
  return {{"Gather", gather},
          {"GatherND", gather_nd},
          {"GatherElements", gather_elements},
          {"Scatter", scatter("scatter_elements")},
          {"ScatterElements", scatter("scatter_elements")},
          {"ScatterND", scatter("scatter_nd")},
          {"TopK", top_k},
          {"ArgMax", place_of_extreme("argmax")},
          {"ArgMin", place_of_extreme("argmin")},
          {"NonZero", nonzero},
          {"NonMaxSuppression", suppress_boxes}};
}

}  // namespace layer_bench::onnx
