// Matrix products, attention and recurrent layers.
#include <algorithm>

#include "importers/traces/aten_rules.h"

namespace layer_bench::traces {
namespace {

LayerSpecs linear(const Arguments& call) {
  const std::int64_t channels = call.shape(1).size() == 1 ? 1 : call.shape(1)[0];
  return {{"dense", {call.shape()}, {{"channels", channels}, {"bias", call.is_tensor(2)}}}};
}

// Of the argument at `first` and the next. A vector is a row on the left, and a column on the
// right.
LayerSpec product_from(const Arguments& call, std::size_t first) {
  LayerSpec spec{.op = "matmul", .principal = first};
  for (const auto& [index, key] : {std::pair(first, "transpose_a"), {first + 1, "transpose_b"}}) {
    Shape& shape = spec.inputs.emplace_back(call.shape(index));
    if (shape.size() == 1) shape.insert(index == first ? shape.begin() : shape.end(), 1);
    const bool is_shared = shape.size() == 3 && call.stored_shape(index)[0] == 1;
    if (is_shared && (index == first || spec.inputs[0][0] == shape[0])) shape[0] = 1;
    const Shape strides = call.strides(index).value_or(Shape());
    if (strides.size() < 2 || strides.back() == 1 || strides.rbegin()[1] != 1) continue;
    std::swap(shape.rbegin()[0], shape.rbegin()[1]);
    spec.attributes.emplace_back(key, true);
  }
  return spec;
}

LayerSpecs plain_product(const Arguments& call) { return {product_from(call, 0)}; }

// The first argument, times beta, is added to the product of the next two.
LayerSpecs product_and_sum(const Arguments& call) {
  LayerSpecs layers{product_from(call, 1)};
  if (call.has_values() && call.numbers(3) == std::vector{0.0}) return layers;
  Shape sum = call.shape(1);
  sum.back() = call.shape(2).back();
  if (call.shape(2).size() == 1) sum.pop_back();
  layers.push_back({"add", {sum, call.stored_shape(0)}});
  return layers;
}

LayerSpecs addmm(const Arguments& call) {
  const std::int64_t channels = call.shape(2).at(1);
  if (product(call.stored_shape(0)) != channels || call.shape().back() != channels) {
    return product_and_sum(call);
  }
  return {{"dense", {call.shape(1)}, {{"channels", channels}, {"bias", true}}, 1}};
}

LayerSpecs addmm_with_activation(const Arguments& call) {
  LayerSpecs layers = addmm(call);
  layers.push_back({.op = call.flag(5) ? "gelu" : "relu",
                    .inputs = {{call.shape(1)[0], call.shape(2)[1]}},
                    .is_fused = true});
  return layers;
}

// Its arguments: two factors, their scales, a bias, the result's scale and the result's dtype.
LayerSpecs scaled_product(const Arguments& call) {
  const bool has_row_scales = product(call.shape(2)) > 1 || product(call.shape(3)) > 1;
  if (product(call.shape(2)) > call.shape(0)[0] || product(call.shape(3)) > call.shape(1).at(1)) {
    throw Unsupported("it has a scale for each block");
  }
  return {{"dense",
           {call.shape(0)},
           {{"channels", call.shape(1)[1]},
            {"bias", call.is_tensor(4)},
            {"output_dtype", name_of(call.dtype_asked(6).value_or(call.dtype()))},
            {"scales", has_row_scales ? "row" : "tensor"}}}};
}

LayerSpecs integer_product(const Arguments& call) {
  LayerSpec spec = product_from(call, 0);
  spec.attributes.emplace_back("output_dtype", "int32");
  return {spec};
}

// Where one of the spellings of attention has its arguments. The first three are the same in all.
struct AttentionForm {
  std::size_t dropout;
  std::size_t causal;
  std::optional<std::size_t> mask;
  bool has_heads_third = false;  // in these forms, a causal mask may be aligned at the end
};

// As batch × heads × rows × columns.
Shape with_four_axes(Shape shape) {
  if (shape.size() < 4) shape.insert(shape.begin(), 4 - shape.size(), 1);
  Shape four(shape.end() - 4, shape.end());
  four[0] = product(std::span(shape).first(shape.size() - 3));
  return four;
}

Rule attention(AttentionForm form) {
  return [form](const Arguments& call) -> LayerSpecs {
    if (std::ranges::any_of(call.numbers(form.dropout), [](double share) { return share > 0; })) {
      throw Unsupported("it has dropout");
    }
    if (form.has_heads_third && call.shape().size() != 4) {
      throw Unsupported("its sequences are of lengths that the trace does not show");
    }
    LayerSpec spec{"attention"};
    for (const std::size_t i : {0U, 1U, 2U}) {
      Shape& shape = spec.inputs.emplace_back(with_four_axes(call.shape(i)));
      if (form.has_heads_third) std::swap(shape[1], shape[2]);
    }
    if (form.mask && call.is_tensor(*form.mask)) {
      const Shape mask = call.stored_shape(*form.mask);
      spec.inputs.push_back(mask.size() > 4 ? with_four_axes(mask) : mask);
    }
    const Shape causal = call.integers(form.causal);
    if (!causal.empty() && causal[0] != 0) spec.attributes.emplace_back("causal", true);
    // The one of those that has a mask says which alignment it means.
    const bool is_at_end = form.has_heads_third && causal == Shape{form.mask ? 2 : 1};
    if (is_at_end && spec.inputs[0][2] < spec.inputs[1][2]) {
      spec.attributes.emplace_back("align", "end");
    }
    return {spec};
  };
}

// Its arguments: the input, the states, the weights, and then whether it has biases, the number of
// layers, the dropout, and whether it trains, runs both ways and has the batch first.
Rule recurrent(const std::string& op) {
  return [op](const Arguments& call) {
    Shape input = call.shape();
    if (input.size() != 3) throw Unsupported("its sequences are packed");
    std::vector<Shape> states =
        op == "lstm" ? call.shapes_in_list(1) : std::vector(1, call.shape(1));
    if (states.front() != states.back()) throw Unsupported("it has projections");
    const std::int64_t directions = call.flag(7) ? 2 : 1;
    const std::int64_t layers = states.front().at(0) / directions;
    constexpr std::int64_t kMostLayers = 1000;
    if (layers > kMostLayers) throw Unsupported("it has too many layers");
    for (Shape& state : states) state[0] = directions;
    LayerSpecs specs;
    while (std::ssize(specs) < layers) {
      LayerSpec& spec = specs.emplace_back(LayerSpec{op, {input}});
      spec.inputs.insert(spec.inputs.end(), states.begin(), states.end());
      spec.attributes = {{"channels", states[0].at(2)},
                         {"bidirectional", directions == 2},
                         {"batch_first", call.flag(8)},
                         {"bias", call.flag(3)},
                         {"states", true}};
      spec.batch = states[0][1];
      input.back() = directions * states[0][2];
    }
    return specs;
  };
}

}  // namespace

Rules product_rules() {
  return {{"linear", linear},
          {"addmm", addmm},
          {"_addmm_activation", addmm_with_activation},
          {"mm", plain_product},
          {"bmm", plain_product},
          {"mv", plain_product},
          {"dot", plain_product},
          {"baddbmm", product_and_sum},
          {"addmv", product_and_sum},
          {"_scaled_mm", scaled_product},
          {"_int_mm", integer_product},
          {"scaled_dot_product_attention", attention({4, 5, 3})},
          {"_scaled_dot_product_flash_attention", attention({3, 4})},
          {"_scaled_dot_product_flash_attention_for_cpu", attention({3, 4, 5})},
          {"_scaled_dot_product_efficient_attention", attention({5, 6, 3})},
          {"_scaled_dot_product_cudnn_attention", attention({5, 6, 3})},
          {"_scaled_dot_product_fused_attention_overrideable", attention({4, 5, 3})},
          {"_flash_attention_forward", attention({7, 8, {}, true})},
          {"_efficient_attention_forward", attention({8, 9, 3, true})},
          {"flash_attn::_flash_attn_forward", attention({3, 5, {}, true})},
          {"lstm", recurrent("lstm")},
          {"gru", recurrent("gru")}};
}

}  // namespace layer_bench::traces
