// Operators whose data say which elements they take.
#include <algorithm>

#include "importers/traces/aten_rules.h"
#include "layers/ops/attributes.h"

namespace layer_bench::traces {
namespace {

std::size_t axis_from(const Arguments& call, std::size_t place) {
  return Attributes({{"dim", call.integers(place).at(0)}}).axis("dim", call.shape().size(), 0);
}

LayerSpecs embedding(const Arguments& call) {
  const Shape indices = call.shape(1);
  return {{.op = "gather",
           .inputs = {call.shape(0), indices},
           .batch = indices.size() > 1 ? indices[0] : 1}};
}

// Its arguments: the table, the indices, and where each bag starts among them. The bags are taken
// to be of one size.
LayerSpecs embedding_bag(const Arguments& call) {
  const Shape table = call.shape(0);
  const std::int64_t bags = std::max<std::int64_t>(1, call.elements(2) - (call.flag(7) ? 1 : 0));
  const std::int64_t in_a_bag = divide_rounding_up(product(call.shape(1)), bags);
  return {{.op = "gather", .inputs = {table, {bags, in_a_bag}}, .batch = bags},
          {"reduce_sum", {{bags, in_a_bag, table.at(1)}}, {{"axis", 1}}}};
}

LayerSpecs masked_select(const Arguments& /*call*/) {
  throw Unsupported("the trace does not show the size of its result");
}

LayerSpecs index_select(const Arguments& call) {
  return {{"gather", {call.shape(0), call.shape(2)}, {{"axis", axis_from(call, 1)}}}};
}

LayerSpecs gather_elements(const Arguments& call) {
  return {{"gather_elements", {call.shape(0), call.shape(2)}, {{"axis", axis_from(call, 1)}}}};
}

// What `tensor[..., indices, ...]` takes: `picks` of `choices` slices, in each of `outer` blocks.
struct Picking {
  std::int64_t outer = 1;
  std::int64_t choices = 1;
  std::int64_t picks = 1;
  std::int64_t inner = 1;
};

// A trace does not record the indices. But the operator's last view of the data has the result's
// shape, and it reshapes each index to that rank, with 1 for the dimensions that are not indexed.
Picking picking_of(const Arguments& call) {
  const std::vector<Arguments> views = call.inner_calls("aten::as_strided");
  const std::int64_t elements = product(call.shape());
  const auto view = std::ranges::find_if(views.rbegin(), views.rend(), [&](const Arguments& each) {
    return each.has_dtype(0) && each.dtype() == call.dtype() && each.elements(0) == elements &&
           std::ranges::count(each.integers(2), 0) != 0;
  });
  if (view == views.rend()) throw Unsupported("the trace does not show the sizes of its indices");
  const Shape sizes = view->integers(1);
  if (std::ranges::count(sizes, 0) != 0) throw EmptyTensor("it has no indices");
  const Shape strides = view->integers(2);
  Shape indices(sizes.size(), 1);
  for (const Arguments& index : call.inner_calls("aten::reshape")) {
    if (index.integers(1).size() == sizes.size()) indices = index.integers(1);
  }
  Picking picking;
  for (std::size_t axis = 0; axis < sizes.size(); ++axis) {
    const bool is_indexed = strides.at(axis) == 0 && indices[axis] == sizes[axis];
    std::int64_t& others = picking.picks > 1 ? picking.inner : picking.outer;
    (is_indexed ? picking.picks : others) =
        checked_multiply(is_indexed ? picking.picks : others, sizes[axis]);
  }
  if (picking.picks == 1) picking.inner *= std::exchange(picking.outer, 1);
  picking.choices = std::max<std::int64_t>(1, elements / picking.outer / picking.inner);
  return picking;
}

// Its first view of int64 is of the result.
LayerSpecs nonzero(const Arguments& call) {
  const std::vector<Arguments> inner = call.inner_calls();
  const auto result = std::ranges::find_if(inner, [](const Arguments& each) {
    return each.has_dtype(0) && each.dtype() == DType::kInt64;
  });
  if (result == inner.end()) throw Unsupported("the trace does not show the size of its result");
  return unary(
      "nonzero",
      {{"count", std::max<std::int64_t>(1, result->elements(0) / std::ssize(call.shape()))}})(call);
}

// A mask is first turned into indices.
LayerSpecs searches_in(const Arguments& call, std::int64_t picks) {
  LayerSpecs layers;
  for (const Arguments& mask : call.inner_calls("aten::nonzero")) {
    const std::int64_t count = std::min(picks, product(mask.shape()));
    layers.push_back({.op = "nonzero",
                      .inputs = {mask.shape()},
                      .attributes = {{"count", count}},
                      .dtype = mask.dtype()});
  }
  return layers;
}

LayerSpecs index(const Arguments& call) {
  const auto [outer, choices, picks, inner] = picking_of(call);
  LayerSpecs layers = searches_in(call, picks);
  layers.push_back({"gather", {{outer, choices, inner}, {picks}}, {{"axis", 1}}});
  return layers;
}

// Our scatter copies its data first. For one that works in place, the data are only as many as the
// updates reach, and the traffic is at most twice the true one.
LayerSpec scatter_rows(const Arguments& call, std::int64_t rows, std::int64_t updates,
                       std::int64_t width, const char* how) {
  return {"scatter_nd",
          {{call.is_in_place() ? std::min(rows, updates) : rows, width},
           {updates, 1},
           {updates, width}},
          {{"reduction", how}}};
}

LayerSpecs index_put(const Arguments& call) {
  const auto [outer, choices, picks, inner] = picking_of(call);
  LayerSpecs layers = searches_in(call, picks);
  layers.push_back(
      scatter_rows(call, outer * choices, outer * picks, inner, call.flag(3) ? "add" : "none"));
  return layers;
}

// Its arguments: the data, the axis, the indices and the updates.
Rule scatter_slices(const char* how) {
  return [how](const Arguments& call) -> LayerSpecs {
    const Shape data = call.shape();
    const std::size_t axis = axis_from(call, 1);
    const std::int64_t inner = row_major_strides(data)[axis];
    const std::int64_t rows = product(data) / inner;
    return {scatter_rows(call, rows, rows / data[axis] * product(call.shape(2)), inner, how)};
  };
}

Rule scatter_elements(const char* how) {
  return [how](const Arguments& call) -> LayerSpecs {
    const Shape indices = call.shape(2);
    const std::size_t axis = axis_from(call, 1);
    Shape data = indices;
    data.at(axis) = std::min(indices[axis], call.shape()[axis]);
    if (!call.is_in_place()) data = call.shape();
    return {{"scatter_elements", {data, indices, indices}, {{"axis", axis}, {"reduction", how}}}};
  };
}

LayerSpecs histogram(const Arguments& call) {
  const Shape values{product(call.shape())};
  return {{"scatter_elements", {{call.integers(1).at(0)}, values, values}, {{"reduction", "add"}}}};
}

LayerSpecs top_k(const Arguments& call) {
  if (call.integers(1).at(0) == 0) return {};
  const Record best{
      {"k", call.integers(1)[0]}, {"axis", axis_from(call, 2)}, {"largest", call.flag(3)}};
  return unary("topk", best)(call);
}

// The stable form has a flag before the axis.
LayerSpecs sort(const Arguments& call) {
  const std::size_t axis = call.count() % 2 == 0 ? 2 : 1;
  return unary("sort",
               {{"axis", axis_from(call, axis)}, {"descending", call.flag(axis + 1)}})(call);
}

Rule place_of_extreme(const char* op) {
  return [op](const Arguments& call) -> LayerSpecs {
    if (call.integers(1).empty()) return {{op, {{product(call.shape())}}}};
    return unary(op, {{"axis", axis_from(call, 1)}, {"keep", call.flag(2)}})(call);
  };
}

LayerSpecs suppress_boxes(const Arguments& call) {
  const std::int64_t boxes = call.shape(0)[0];
  return {{"non_max_suppression",
           {{1, boxes, 4}, {1, 1, boxes}},
           {{"overlap", call.numbers(2).at(0)}}}};
}

// The mean of each row's value at its target.
LayerSpecs likelihood_loss(const Arguments& call) {
  const Shape scores{product(call.shape(1)), call.shape().back()};
  return {{"gather_elements", {scores, {scores[0], 1}}, {{"axis", 1}}},
          {"reduce_mean", {{scores[0]}}}};
}

}  // namespace

Rules indexing_rules() {
  return {{"embedding", embedding},
          {"_embedding_bag", embedding_bag},
          {"_embedding_bag_forward_only", embedding_bag},
          {"masked_select", masked_select},
          {"index_select", index_select},
          {"gather", gather_elements},
          {"index", index},
          {"nonzero", nonzero},
          {"_index_put_impl", index_put},
          {"index_add", scatter_slices("add")},
          {"index_copy", scatter_slices("none")},
          {"index_fill", scatter_slices("none")},
          {"scatter", scatter_elements("none")},
          {"scatter_add", scatter_elements("add")},
          {"scatter_reduce", scatter_elements("add")},
          {"histc", histogram},
          {"topk", top_k},
          {"sort", sort},
          {"argmax", place_of_extreme("argmax")},
          {"argmin", place_of_extreme("argmin")},
          {"nll_loss_forward", likelihood_loss},
          {"torchvision::nms", suppress_boxes}};
}

}  // namespace layer_bench::traces
