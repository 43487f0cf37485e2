// Operators that move, repeat or make up elements.
#include <algorithm>
#include <cmath>
#include <numeric>

#include "importers/traces/aten_rules.h"

namespace layer_bench::traces {
namespace {

// Its amounts start at the last axis.
Rule pad(const char* mode) {
  return [mode](const Arguments& call) {
    const Shape amounts = call.integers(1);
    Shape axes;
    Shape before;
    Shape after;
    for (std::size_t i = 0; i + 1 < amounts.size(); i += 2) {
      axes.push_back(-1 - std::ssize(axes));
      before.push_back(amounts[i]);
      after.push_back(amounts[i + 1]);
    }
    return unary("pad",
                 {{"axis", axes}, {"before", before}, {"after", after}, {"mode", mode}})(call);
  };
}

// A list of tensors has no dtype in a trace, but the views that it takes of them may show it.
LayerSpecs concat(const Arguments& call) {
  LayerSpec spec{"concat", call.shapes_in_list(0), {{"axis", call.integers(1).at(0)}}};
  for (const Arguments& view : call.inner_calls("aten::narrow")) spec.dtype = view.dtype();
  return {spec};
}

// From a tensor that is broadcast, it is an expansion. From one of other strides, it is a
// transpose.
LayerSpecs copy(const Arguments& call) {
  const Shape shape = call.shape(0);
  const Shape from = call.strides(1).value_or(Shape());
  const Shape to = call.strides(0).value_or(Shape());
  const Shape stored = call.stored_shape(1);
  if (product(stored) < product(shape)) {
    if (call.dtype(0) == call.dtype(1)) return {{"expand", {stored}, {{"shape", shape}}}};
    return {{"cast", {stored}, {{"to", name_of(call.dtype(0))}}, 1},
            {"expand", {stored}, {{"shape", shape}}}};
  }
  if (call.dtype(0) != call.dtype(1) || shape != call.shape(1) || from.empty() || to.empty() ||
      same_placement(shape, from, to)) {
    return {{"cast", {shape}, {{"to", name_of(call.dtype(0))}}, 1}};
  }
  const auto in_memory_order = [&](const Shape& strides) {
    Shape axes(shape.size());
    std::iota(axes.begin(), axes.end(), 0);
    std::ranges::stable_sort(axes, std::greater(),
                             [&](std::int64_t axis) { return strides[axis]; });
    return axes;
  };
  const Shape source = in_memory_order(from);
  Shape input;
  Shape axes;
  for (const std::int64_t axis : source) input.push_back(shape[axis]);
  for (const std::int64_t axis : in_memory_order(to)) {
    axes.push_back(std::ranges::find(source, axis) - source.begin());
  }
  return {{"transpose", {input}, {{"axes", axes}}}};
}

// With no axes, it rolls the tensor as one line.
LayerSpecs roll(const Arguments& call) {
  if (call.integers(2).empty()) {
    return {{"roll", {{product(call.shape())}}, {{"axis", 0}, {"shift", call.integers(1)}}}};
  }
  return unary("roll", {{"axis", call.integers(2)}, {"shift", call.integers(1)}})(call);
}

LayerSpecs repeat(const Arguments& call) {
  Shape shape = call.shape();
  const Shape repeats = call.integers(1);
  if (std::ranges::count(repeats, 0) != 0) return {};
  if (shape.size() < repeats.size()) shape.insert(shape.begin(), repeats.size() - shape.size(), 1);
  return {{"tile", {shape}, {{"repeats", repeats}}}};
}

LayerSpecs flip(const Arguments& call) {
  return unary("slice", {{"axis", call.integers(1)}, {"step", -1}})(call);
}

Rule triangle(const char* op) {
  return [op](const Arguments& call) {
    return unary(op, {{"diagonal", call.integers(1).at(0)}})(call);
  };
}

// Between channels and blocks of pixels.
Rule pixel_shuffle(bool enlarges) {
  return [enlarges](const Arguments& call) -> LayerSpecs {
    const Shape shape = call.shape();
    const std::int64_t side = std::max<std::int64_t>(1, call.integers(1).at(0));
    const std::int64_t rows = shape.at(shape.size() - 2);
    const std::int64_t columns = shape.back();
    const std::int64_t planes = product(shape) / rows / columns;
    if (enlarges) {
      return {{"transpose",
               {{planes / side / side, side, side, rows, columns}},
               {{"axes", Shape{0, 3, 1, 4, 2}}}}};
    }
    return {{"transpose",
             {{planes, rows / side, side, columns / side, side}},
             {{"axes", Shape{0, 2, 4, 1, 3}}}}};
  };
}

LayerSpecs channel_shuffle(const Arguments& call) {
  const Shape shape = call.shape();
  const std::int64_t groups = std::max<std::int64_t>(1, call.integers(1).at(0));
  const Shape split{shape[0], groups, shape.at(1) / groups, product(shape) / shape[0] / shape[1]};
  return {{"transpose", {split}, {{"axes", Shape{0, 2, 1, 3}}}}};
}

// The form that does the work has a start, an end, a step or a count, and the output.
Rule sequence(bool has_count) {
  return [has_count](const Arguments& call) -> LayerSpecs {
    constexpr double kMost = 1e15;
    const double third = call.numbers(2).at(0);
    const double count =
        has_count ? third : std::ceil((call.numbers(1).at(0) - call.numbers(0).at(0)) / third);
    if (!(count >= 1)) return {};
    return {{.op = "arange",
             .inputs = {{static_cast<std::int64_t>(std::min(count, kMost))}},
             .dtype = call.dtype(3)}};
  };
}

// Adds a bias to the queries, keys and values, and then parts them and their heads.
LayerSpecs split_heads(const Arguments& call) {
  const Shape all = call.shape();
  const std::int64_t heads = std::max<std::int64_t>(1, call.integers(2).at(0));
  const Shape parted{all.at(0), all.at(1), 3, heads, all.at(2) / 3 / heads};
  return {{"add", {all, call.shape(1)}}, {"transpose", {parted}, {{"axes", Shape{2, 0, 3, 1, 4}}}}};
}

}  // namespace

Rules copy_rules() {
  Rules all{{"constant_pad_nd", pad("constant")},
            {"cat", concat},
            {"copy", copy},
            {"roll", roll},
            {"repeat", repeat},
            {"flip", flip},
            {"triu", triangle("triu")},
            {"tril", triangle("tril")},
            {"pixel_shuffle", pixel_shuffle(true)},
            {"pixel_unshuffle", pixel_shuffle(false)},
            {"channel_shuffle", channel_shuffle},
            {"arange", sequence(false)},
            {"linspace", sequence(true)},
            {"_transform_bias_rescale_qkv", split_heads}};
  for (const std::string dimensions : {"1d", "2d", "3d"}) {
    all["reflection_pad" + dimensions] = pad("reflect");
    all["replication_pad" + dimensions] = pad("edge");
  }
  return all;
}

}  // namespace layer_bench::traces
