#include "importers/traces/aten_rules.h"

#include <algorithm>
#include <numeric>
#include <tuple>

#include "importers/networks/imported_network.h"
#include "layers/ops/op_table.h"

namespace layer_bench::traces {
namespace {

// Without those that have our default.
void add_sizes(Record& attributes, const char* key, const Shape& values, std::int64_t usual) {
  if (!is_all(values, usual)) attributes.emplace_back(key, compact(values));
}

// `first` is the position of the stride.
LayerSpec convolution_from(const Arguments& call, std::size_t data, std::size_t first) {
  const Shape weights = call.shape(data + 1);
  const bool is_transposed = call.flag(first + 3);
  const std::int64_t groups = call.integers(first + 5).at(0);
  Record attributes{
      {"channels", is_transposed ? weights.at(1) * groups : weights.at(0)},
      {"kernel", compact({weights.begin() + (weights.size() > 2 ? 2 : 0), weights.end()})}};
  add_sizes(attributes, "stride", call.integers(first), 1);
  add_sizes(attributes, "pad", call.integers(first + 1), 0);
  add_sizes(attributes, "dilation", call.integers(first + 2), 1);
  if (is_transposed) add_sizes(attributes, "output_pad", call.integers(first + 4), 0);
  add_sizes(attributes, "groups", {groups}, 1);
  // PyTorch works with channels last if either the data or the weights have them so.
  const std::size_t principal = call.layout(data + 1) == "nhwc" ? data + 1 : data;
  return {is_transposed ? "conv_transpose" : "conv", {call.shape(data)}, attributes, principal};
}

LayerSpecs convolution(const Arguments& call) {
  LayerSpec conv = convolution_from(call, 0, 3);
  if (call.is_tensor(2)) conv.attributes.emplace_back("bias", true);
  return {conv};
}

LayerSpecs convolution_backward(const Arguments& call) {
  LayerSpec conv = convolution_from(call, 1, 4);
  const Shape wanted = call.integers(10);
  LayerSpecs gradients;
  for (const auto& [index, pass] : {std::pair(0, "backward_data"), {1, "backward_weights"}}) {
    conv.pass = pass;
    if (wanted.at(index) != 0) gradients.push_back(conv);
  }
  if (gradients.empty() || conv.op != "conv") {
    throw Unsupported("only a conv's data and weights have gradients here");
  }
  return gradients;
}

LayerSpecs linear(const Arguments& call) {
  return {
      {"dense", {call.shape()}, {{"channels", call.shape(1).at(0)}, {"bias", call.is_tensor(2)}}}};
}

LayerSpecs addmm(const Arguments& call) {
  if (call.shape().size() != 1) throw Unsupported("what it adds is no bias");
  return {{"dense", {call.shape(1)}, {{"channels", call.shape(2).at(1)}, {"bias", true}}, 1}};
}

LayerSpecs matmul(const Arguments& call) {
  LayerSpec product{"matmul", {call.shape(0), call.shape(1)}};
  for (const auto& [index, key] : {std::pair(0U, "transpose_a"), {1U, "transpose_b"}}) {
    const Shape strides = call.strides(index).value_or(Shape());
    if (strides.size() < 2 || strides.back() == 1 || strides.rbegin()[1] != 1) continue;
    std::swap(product.inputs[index].rbegin()[0], product.inputs[index].rbegin()[1]);
    product.attributes.emplace_back(key, true);
  }
  return {product};
}

LayerSpecs attention(const Arguments& call) {
  if (std::ranges::any_of(call.numbers(4), [](double share) { return share > 0; })) {
    throw Unsupported("it has dropout");
  }
  LayerSpec spec{"attention", {call.shape(0), call.shape(1), call.shape(2)}};
  if (call.is_tensor(3)) spec.inputs.push_back(call.shape(3));
  if (call.flag(5)) spec.attributes.emplace_back("causal", true);
  return {spec};
}

// A pool also takes a lone image.
Shape images_of(const Arguments& call, std::size_t dimensions) {
  Shape shape = call.shape();
  if (shape.size() == dimensions + 1) shape.insert(shape.begin(), 1);
  return shape;
}

Rule pool(bool is_max, std::size_t dimensions) {
  return [=](const Arguments& call) -> LayerSpecs {
    Record attributes{{"kernel", compact(call.integers(1))}};
    if (!call.integers(2).empty()) attributes.emplace_back("stride", compact(call.integers(2)));
    add_sizes(attributes, "pad", call.integers(3), 0);
    if (is_max) add_sizes(attributes, "dilation", call.integers(4), 1);
    if (call.flag(is_max ? 5 : 4)) attributes.emplace_back("ceil", true);
    if (!is_max && call.flag(5)) attributes.emplace_back("count_pad", true);
    return {{is_max ? "max_pool" : "avg_pool", {images_of(call, dimensions)}, attributes}};
  };
}

LayerSpecs adaptive_avg_pool(const Arguments& call) {
  const Shape input = images_of(call, call.integers(1).size());
  Shape kernel;
  for (const std::int64_t size : call.integers(1)) {
    const std::int64_t whole = input.at(2 + kernel.size());
    if (size < 1 || whole % size != 0) throw Unsupported("its windows are of uneven sizes");
    kernel.push_back(whole / size);
  }
  return {{"avg_pool", {input}, {{"kernel", compact(kernel)}}}};
}

LayerSpecs batch_norm(const Arguments& call) {
  if (call.flag(5)) throw Unsupported("it is in training mode");
  return {{"batchnorm", {call.shape()}}};
}

Rule row_norm(const char* op) {
  return [op](const Arguments& call) -> LayerSpecs {
    const std::size_t axes = call.is_tensor(2) ? call.shape(2).size() : call.integers(1).size();
    return {{op,
             {call.shape()},
             {{"axis", -static_cast<std::int64_t>(axes)}, {"bias", call.is_tensor(3)}}}};
  };
}

Rule unary(const char* op, const Record& attributes = {}) {
  return [=](const Arguments& call) -> LayerSpecs { return {{op, {call.shape()}, attributes}}; };
}

// Its attribute is the second argument.
Rule with_count(const char* op, const char* key) {
  return [=](const Arguments& call) -> LayerSpecs {
    return {{op, {call.shape()}, {{key, call.integers(1).at(0)}}}};
  };
}

// PyTorch promotes to a floating-point type, then to that of a tensor with dimensions, then to the
// wider.
Rule binary(const char* op) {
  return [op](const Arguments& call) -> LayerSpecs {
    const auto rank_of = [&](std::size_t i) {
      return std::tuple(!is_integer(call.dtype(i)), call.is_tensor(i),
                        bytes_per_element(call.dtype(i)));
    };
    const bool is_second =
        call.has_dtype(1) && (call.is_tensor(1) || !call.is_tensor(0)) && rank_of(1) > rank_of(0);
    return {{op, {call.shape(0), call.shape(1)}, {}, is_second ? 1U : 0U}};
  };
}

LayerSpecs power(const Arguments& call) {
  if (call.is_tensor(1)) return binary("pow")(call);
  const std::vector<double> exponent = call.numbers(1);
  return exponent.empty() ? binary("pow")(call) : unary("pow", {{"scalar", exponent[0]}})(call);
}

Rule reduction(const char* op) {
  return [op](const Arguments& call) {
    const Shape axes = call.count() > 2 ? call.integers(1) : Shape();
    return unary(op,
                 axes.empty() ? Record() : Record{{"axis", axes}, {"keep", call.flag(2)}})(call);
  };
}

// The overloads differ in where the scales stand, but both have them after the size and any flag.
Rule upsample(bool is_linear) {
  return [is_linear](const Arguments& call) {
    Record attributes{{"size", call.integers(1)}};
    if (call.integers(1).empty()) attributes = {{"scale", call.numbers(is_linear ? 3 : 2)}};
    if (is_linear) {
      append(attributes, {{"mode", "linear"}, {"align", call.flag(2) ? "corners" : "edges"}});
    }
    return unary("resize", attributes)(call);
  };
}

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

LayerSpecs embedding(const Arguments& call) { return {{"gather", {call.shape(0), call.shape(1)}}}; }

LayerSpecs concat(const Arguments& call) {
  return {{"concat", call.shapes_in_list(0), {{"axis", call.integers(1).at(0)}}}};
}

// Into a dense tensor from one of other strides, it is a transpose.
LayerSpecs copy(const Arguments& call) {
  const Shape shape = call.shape(0);
  const Shape from = call.strides(1).value_or(Shape());
  const Shape to = call.strides(0).value_or(Shape());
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

// For an operator that the op names as its own.
Rule direct_rule(const OpKind& kind) {
  const char* op = kind.name.c_str();
  if (kind.operands == OperandForm::kReduction) return reduction(op);
  return kind.operands == OperandForm::kBinary ? binary(op) : unary(op);
}

std::map<std::string, Rule> all_rules() {
  const Rule clip = unary("clip", {{"min", 0}, {"max", 6}});
  std::map<std::string, Rule> all{{"convolution", convolution},
                                  {"_convolution", convolution},
                                  {"convolution_backward", convolution_backward},
                                  {"linear", linear},
                                  {"addmm", addmm},
                                  {"mm", matmul},
                                  {"bmm", matmul},
                                  {"scaled_dot_product_attention", attention},
                                  {"max_pool1d", pool(true, 1)},
                                  {"max_pool2d", pool(true, 2)},
                                  {"max_pool3d", pool(true, 3)},
                                  {"max_pool2d_with_indices", pool(true, 2)},
                                  {"avg_pool1d", pool(false, 1)},
                                  {"avg_pool2d", pool(false, 2)},
                                  {"avg_pool3d", pool(false, 3)},
                                  {"adaptive_avg_pool1d", adaptive_avg_pool},
                                  {"adaptive_avg_pool2d", adaptive_avg_pool},
                                  {"adaptive_avg_pool3d", adaptive_avg_pool},
                                  {"batch_norm", batch_norm},
                                  {"layer_norm", row_norm("layer_norm")},
                                  {"native_layer_norm", row_norm("layer_norm")},
                                  {"rms_norm", row_norm("rms_norm")},
                                  {"group_norm", with_count("group_norm", "groups")},
                                  {"softmax", with_count("softmax", "axis")},
                                  {"_softmax", with_count("softmax", "axis")},
                                  {"hardtanh", clip},
                                  {"relu6", clip},
                                  {"clamp", clip},
                                  {"rsqrt", unary("pow", {{"scalar", -0.5}})},
                                  {"neg", unary("mul", {{"scalar", -1}})},
                                  {"pow", power},
                                  {"upsample_nearest2d", upsample(false)},
                                  {"upsample_bilinear2d", upsample(true)},
                                  {"constant_pad_nd", pad("constant")},
                                  {"reflection_pad1d", pad("reflect")},
                                  {"reflection_pad2d", pad("reflect")},
                                  {"replication_pad2d", pad("edge")},
                                  {"embedding", embedding},
                                  {"cat", concat},
                                  {"copy", copy}};
  for (const OpKind& kind : op_kinds()) {
    for (const std::string& name : parts_of(kind.names.aten, ' ')) all[name] = direct_rule(kind);
  }
  return all;
}

}  // namespace

const std::map<std::string, Rule>& rules() {
  static const std::map<std::string, Rule> all = all_rules();
  return all;
}

}  // namespace layer_bench::traces
