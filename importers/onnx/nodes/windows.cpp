#include <algorithm>
#include <cmath>

#include "importers/networks/imported_network.h"
#include "importers/onnx/nodes/rules.h"
#include "support/errors.h"

namespace layer_bench::onnx {
namespace {

Shape spatial_sizes(const Flow& flow) {
  if (flow.rank() < 3 || flow.rank() > 5) {
    throw Unsupported("only 1 to 3 spatial dimensions are supported");
  }
  return {flow.sizes().begin() + 2, flow.sizes().end()};
}

// A node's window, with a value for each spatial axis.
struct Geometry {
  Geometry(const Translation& node, Shape kernel_sizes)
      : input(spatial_sizes(node.input())),
        kernel(std::move(kernel_sizes)),
        mode(node.text("auto_pad", "NOTSET")) {
    const auto each = [&](const char* key, std::int64_t fallback, std::size_t count) {
      const Shape given = node.integers(key);
      if (!given.empty() && given.size() != count) {
        throw InputError(std::string(key) + " has the wrong length");
      }
      return given.empty() ? Shape(count, fallback) : given;
    };
    if (kernel.size() != input.size()) throw InputError("its kernel does not fit its input");
    stride = each("strides", 1, input.size());
    dilation = each("dilations", 1, input.size());
    extra = each("output_padding", 0, input.size());
    pads = each("pads", 0, 2 * input.size());
    if (std::ranges::min(stride) < 1) throw InputError("a stride is below 1");
  }

  bool is_same() const { return mode.starts_with("SAME"); }
  std::int64_t extent(std::size_t i) const {
    return checked_multiply(kernel[i] - 1, dilation[i]) + 1;
  }

  void share_padding(std::size_t i, std::int64_t total) {
    pads[i] = mode == "SAME_UPPER" ? total / 2 : total - (total / 2);
    pads[input.size() + i] = total - pads[i];
  }

  // Without those that have our defaults.
  Record attributes(bool needs_stride) const {
    Record all{{"kernel", compact(kernel)}};
    if (needs_stride || !is_all(stride, 1)) all.emplace_back("stride", compact(stride));
    if (!is_all(pads, 0)) {
      all.emplace_back("pad", is_all(pads, pads[0]) ? Value(pads[0]) : Value(pads));
    }
    if (!is_all(dilation, 1)) all.emplace_back("dilation", compact(dilation));
    if (!is_all(extra, 0)) all.emplace_back("output_pad", compact(extra));
    return all;
  }

  Shape input;
  Shape kernel;
  std::string mode;
  Shape stride;
  Shape dilation;
  Shape extra;
  Shape pads;  // all the befores, then all the afters
};

Record sliding_attributes(Geometry window, bool needs_stride) {
  if (window.mode == "SAME_UPPER") {
    std::ranges::fill(window.pads, 0);
    Record attributes = window.attributes(needs_stride);
    attributes.emplace_back("pad", "same");
    return attributes;
  }
  for (std::size_t i = 0; i < window.input.size() && window.is_same(); ++i) {
    const std::int64_t last_start = (window.input[i] - 1) / window.stride[i] * window.stride[i];
    window.share_padding(
        i, std::max<std::int64_t>(0, last_start + window.extent(i) - window.input[i]));
  }
  return window.attributes(needs_stride);
}

Flows convolved(Translation& node, const char* kind, Record attributes, const Flows& parameters) {
  if (node.integer("group", 1) != 1) attributes.emplace_back("groups", node.integer("group", 1));
  if (parameters.size() > 1) attributes.emplace_back("bias", true);
  return {node.add(kind, {node.input()}, attributes, parameters)};
}

Flows parameters_at(const Translation& node, std::size_t weights, std::size_t bias) {
  return node.has_input(bias) ? Flows{node.input(weights), node.input(bias)}
                              : Flows{node.input(weights)};
}

// The indices are of the node's inputs.
Rule conv(std::size_t weights, std::size_t bias) {
  return [=](Translation& node) {
    const Flow& filters = node.input(weights);
    if (is_8_bit(node.input().dtype())) node.mark_inexact("quantisation scales are not read");
    const Geometry window(node, spatial_sizes(filters));
    Record attributes{{"channels", filters.sizes()[0]}};
    append(attributes, sliding_attributes(window, false));
    if (node.node().type == "ConvInteger") attributes.emplace_back("output_dtype", "int32");
    return convolved(node, "conv", attributes, parameters_at(node, weights, bias));
  };
}

Flows conv_transpose(Translation& node) {
  Geometry window(node, spatial_sizes(node.input(1)));
  const std::size_t count = window.input.size();
  const Shape asked = node.integers("output_shape");
  for (std::size_t i = 0; i < count && (window.is_same() || asked.size() >= count); ++i) {
    const std::int64_t wanted =
        asked.size() < count ? window.input[i] * window.stride[i] : asked[asked.size() - count + i];
    const std::int64_t excess =
        (window.stride[i] * (window.input[i] - 1)) + window.extra[i] + window.extent(i) - wanted;
    window.share_padding(i, std::max<std::int64_t>(0, excess));
    window.extra[i] -= std::min<std::int64_t>(0, excess);
  }
  Record attributes{{"channels", node.input(1).sizes()[1] * node.integer("group", 1)}};
  append(attributes, window.attributes(false));
  return convolved(node, "conv_transpose", attributes, parameters_at(node, 1, 2));
}

Rule pool(const char* kind) {
  return [kind](Translation& node) -> Flows {
    const Geometry window(node, node.integers("kernel_shape"));
    Record attributes = sliding_attributes(window, true);
    if (node.integer("ceil_mode", 0) != 0 && window.mode == "NOTSET") {
      attributes.emplace_back("ceil", true);
    }
    if (node.integer("count_include_pad", 0) != 0) attributes.emplace_back("count_pad", true);
    return {node.add(kind, {node.input()}, attributes)};
  };
}

Rule global_pool(const char* kind) {
  return [kind](Translation& node) -> Flows {
    return {node.add(kind, {node.input()}, {{"global", true}})};
  };
}

std::string choice_of(const Translation& node, const char* key, const std::string& fallback,
                      const std::map<std::string, std::string>& ours) {
  const std::string given = node.text(key, fallback);
  if (!ours.contains(given)) {
    throw Unsupported(std::string(key) + " " + given + " is not supported");
  }
  return ours.at(given);
}

// Sizes that an export has fixed keep their proportion to the input's.
Shape resized_sizes(const Translation& node) {
  const Flow* before = node.as_exported(node.node().inputs[0]);
  const Flow* after = node.as_exported(node.node().outputs.at(0));
  const Flow* asked = node.has_input(3) ? node.as_exported(node.node().inputs[3]) : nullptr;
  const bool follows_input = asked != nullptr && asked->values != node.input(3).values;
  if (before == nullptr || after == nullptr || before->elements() == 0 || follows_input) {
    return node.inferred_shape();
  }
  Shape sizes = node.input().sizes();
  for (std::size_t i = 0; i < sizes.size(); ++i) {
    sizes[i] =
        divide_rounding_up(checked_multiply(sizes[i], after->sizes().at(i)), before->sizes().at(i));
  }
  return sizes;
}

// Either `scale` or `size`.
Record::value_type extent_of_resize(const Translation& node, bool is_old) {
  const Flow& data = node.input();
  const std::vector<double> given =
      node.has_input(3) ? std::vector<double>() : node.numbers("scales", is_old ? 1 : 2);
  const Shape axes = node.integers("axes");
  std::vector<double> scales(data.rank(), 1);
  for (std::size_t i = 0; i < given.size(); ++i) {
    scales.at(axes.empty() ? i : (axes.at(i) + data.rank()) % data.rank()) = given[i];
  }
  const Shape sizes = given.empty() ? resized_sizes(node) : data.sizes();
  if (scales[0] != 1 || scales[1] != 1 || sizes[0] != data.sizes()[0] ||
      sizes[1] != data.sizes()[1]) {
    throw Unsupported("only the spatial dimensions can be resized");
  }
  if (given.empty()) return {"size", Shape(sizes.begin() + 2, sizes.end())};
  return {"scale", std::vector(scales.begin() + 2, scales.end())};
}

// Whether it is a resize that only repeats each pixel.
bool repeats_pixels(const Record& resize) {
  const Value fields = resize;
  const auto is_whole = [](const Value& scale) {
    return std::fmod(scale.as_number().value_or(0), 1) == 0;
  };
  const bool keeps_centres =
      fields["align"] == "edges" && fields["round"].text().starts_with("half");
  return !fields["scale"].is_unknown() && std::ranges::all_of(fields["scale"].items(), is_whole) &&
         (keeps_centres || (fields["align"] == "origin" && fields["round"] == "down"));
}

// `sizes` is the output's shape, if it is known.
Flow resized(Translation& node, Flow data, const Record::value_type& extent, const Shape& sizes) {
  if (node.integer("antialias", 0) != 0) throw Unsupported("antialias is not supported");
  choice_of(node, "keep_aspect_ratio_policy", "stretch", {{"stretch", ""}});
  const bool is_old = node.opset() < 11;
  const std::string mode =
      choice_of(node, "mode", "nearest",
                {{"nearest", "nearest"}, {"linear", "linear"}, {"bilinear", "linear"}});
  const char* align_key = "coordinate_transformation_mode";
  Record attributes{extent,
                    {"mode", mode},
                    {"align", choice_of(node, align_key, is_old ? "asymmetric" : "half_pixel",
                                        {{"half_pixel", "edges"},
                                         {"pytorch_half_pixel", "edges"},
                                         {"align_corners", "corners"},
                                         {"asymmetric", "origin"}})}};
  if (mode == "nearest") {
    attributes.emplace_back("round",
                            choice_of(node, "nearest_mode", is_old ? "floor" : "round_prefer_floor",
                                      {{"floor", "down"},
                                       {"ceil", "up"},
                                       {"round_prefer_floor", "half_down"},
                                       {"round_prefer_ceil", "half_up"}}));
  }
  if (repeats_pixels(attributes)) {
    Shape factors;
    for (const Value& scale : attributes[0].second.items()) {
      factors.push_back(std::llround(scale.as_number().value_or(0)));
    }
    return node.add("upsample", {data}, {{"scale", compact(factors)}});
  }
  // In PyTorch's mode, a lone pixel is the first, and not the middle one.
  for (std::size_t axis = 2; axis < sizes.size(); ++axis) {
    if (node.text(align_key, "") != "pytorch_half_pixel" || sizes[axis] > 1) continue;
    data = node.add("slice", {data}, {{"axis", axis}, {"end", 1}});
    attributes[0] = {"size", Shape(sizes.begin() + 2, sizes.end())};
  }
  return node.add("resize", {data}, attributes);
}

Flows resize(Translation& node) {
  spatial_sizes(node.input());
  const Shape given = node.input().sizes();
  const Shape sizes = node.inferred(0).shape.value_or(Shape());
  const bool has_channels_last =
      sizes.size() == 4 && sizes[0] == given[0] && sizes[1] != given[1] && sizes[3] == given[3];
  if (!has_channels_last) {
    return {resized(node, node.input(), extent_of_resize(node, node.opset() < 11), sizes)};
  }
  Record::value_type extent{"size", Shape{sizes[1], sizes[2]}};
  const std::vector<double> scales =
      node.has_input(3) ? std::vector<double>() : node.numbers("scales", node.opset() < 11 ? 1 : 2);
  if (scales.size() == 4) extent = {"scale", std::vector{scales[1], scales[2]}};
  // A quantised model's values are not kept, so its channels need only be relabelled.
  const bool relabels = is_8_bit(node.input().dtype());
  if (relabels) node.mark_inexact("its channels are last");
  const Flow data = relabels ? node.reshaped(node.input(), {given[0], given[3], given[1], given[2]})
                             : node.transposed(node.input(), {0, 3, 1, 2});
  const Flow result = resized(node, data, extent, {sizes[0], sizes[3], sizes[1], sizes[2]});
  return {relabels ? node.reshaped(result, sizes) : node.transposed(result, {0, 2, 3, 1})};
}

}  // namespace

Rules window_rules() {
  constexpr std::size_t kNoBias = 99;
  return {{"Conv", conv(1, 2)},
          {"QLinearConv", conv(3, 8)},
          {"ConvInteger", conv(1, kNoBias)},
          {"ConvTranspose", conv_transpose},
          {"MaxPool", pool("max_pool")},
          {"AveragePool", pool("avg_pool")},
          {"GlobalMaxPool", global_pool("max_pool")},
          {"GlobalAveragePool", global_pool("avg_pool")},
          {"Resize", resize},
          {"Upsample", resize}};
}

}  // namespace layer_bench::onnx
