#include <algorithm>

#include "importers/onnx/nodes/rules.h"

namespace layer_bench::onnx {
namespace {

constexpr auto kNoCachedAttention =
    "there is no kernel for attention with a cache of keys, their lengths, a window or softcap";

// From batch × tokens × features to batch × heads × tokens × depth, unless it is so already.
Flow with_heads(Translation& node, const Flow& flow, std::int64_t heads) {
  if (flow.rank() == 4) return flow;
  const Shape& sizes = flow.sizes();
  heads = std::max<std::int64_t>(1, heads);
  return node.transposed(
      node.reshaped(flow, {sizes.at(0), sizes.at(1), heads, sizes.at(2) / heads}), {0, 2, 1, 3});
}

Flow without_heads(Translation& node, const Flow& flow) {
  const Shape& sizes = flow.sizes();
  return node.reshaped(node.transposed(flow, {0, 2, 1, 3}),
                       {sizes[0], sizes[2], sizes[1] * sizes[3]});
}

// Queries, keys and values, from one tensor that has them side by side.
Flows parted(Translation& node, const Flow& all, const Shape& widths) {
  return node.add_with_outputs("split", {all}, {{"axis", 2}, {"parts", widths}});
}

// The input at that place holds a cache, whose tokens are its last dimension but one.
std::int64_t cached_tokens(const Translation& node, std::size_t input) {
  return node.has_input(input) ? node.input(input).sizes().at(node.input(input).rank() - 2) : 0;
}

// Two products, over the new keys and the cached ones. Each tensor moves once. `before` is the
// cost of a product in the same node.
[[noreturn]] void refuse_with_cost(const Flows& inputs, std::int64_t cached,
                                   const Cost& before = {}) {
  const Shape& queries = inputs[0].sizes();
  const Shape& values = inputs[2].sizes();
  const std::int64_t depths = checked_add(queries.at(3), values.at(3));
  const std::int64_t keys = checked_add(values[2], cached);
  const std::int64_t rows = inputs[0].elements() / std::max<std::int64_t>(1, queries[3]);
  const std::int64_t moved = checked_add(rows, product(Shape{values[0], values[1], keys}));
  const std::int64_t bytes = product(Shape{moved, depths, bytes_per_element(inputs[0].dtype())});
  Record cost{{"macs", checked_add(before.macs, product(Shape{rows, keys, depths}))},
              {"bytes", checked_add(before.bytes(), bytes)}};
  if (before.params > 0) cost.emplace_back("params", before.params);
  throw KnownCost(kNoCachedAttention, cost);
}

// As one to add to the scores, and with a column for each key.
Flow additive_mask(Translation& node, Flow mask, const Flows& inputs) {
  const auto scalar = [&](const char* name, double value) {
    Flow flow = node.constant(inputs[0].type, {}, [=](auto) { return value; });
    flow.name += name;
    return flow;
  };
  if (is_integer(mask.dtype()))
    mask = node.add("where", {mask, scalar(".kept", 0), scalar(".masked", -kAsInfinity)});
  const std::int64_t lacking = inputs[1].sizes().at(2) - mask.own_shape().back();
  if (lacking <= 0 || !node.node().is_standard()) return mask;
  return node.add("pad", {mask}, {{"axis", -1}, {"after", lacking}, {"value", -kAsInfinity}});
}

Flow attend(Translation& node, Flows inputs, const Flows& masks, bool is_causal) {
  for (const Flow& mask : masks) {
    const Flow own = additive_mask(node, mask, inputs);
    if (inputs.size() == 3) {
      inputs.push_back(own);
    } else {
      inputs[3] = node.add("add", {inputs[3], own});
    }
  }
  Record attributes;
  if (is_causal) attributes.emplace_back("causal", true);
  if (node.number("scale", 0) != 0) attributes.emplace_back("scale", node.number("scale", 0));
  return node.add("attention", inputs, attributes);
}

// ONNX gives 0 for a query whose keys are all masked, where our attention gives a mean. That takes
// a further layer, and so is done only if the mask is known to have such a row.
Flow without_blind_queries(Translation& node, const Flow& mixed, bool is_causal) {
  if (!node.has_input(3) || node.input(3).type != Type::kBool || !node.input(3).values)
    return mixed;
  const Shape mask = node.input(3).own_shape();
  const std::vector<double> flags = node.input(3).values.value_or(std::vector<double>());
  Shape rows = broadcast_shape(mask, {mixed.sizes()[2], 1});
  rows.back() = 1;
  Flow sees = node.constant(mixed.type, rows, [&](std::int64_t row) {
    const Index index = index_at(row, rows);
    const auto first = flags.begin() + broadcast_offset(index, mask);
    const std::int64_t keys =
        is_causal ? std::min(mask.back(), index.rbegin()[1] + 1) : mask.back();
    return std::count(first, first + keys, 0) < keys ? 1 : 0;
  });
  if (!sees.values || std::ranges::count(*sees.values, 0) == 0) return mixed;
  sees.name += ".sees";
  return node.add("mul", {mixed, sees});
}

Flows standard_attention(Translation& node) {
  Flows inputs;
  for (const char* key : {"q_num_heads", "kv_num_heads", "kv_num_heads"}) {
    inputs.push_back(with_heads(node, node.input(inputs.size()), node.integer(key, 1)));
  }
  const bool has_window =
      node.integer("left_window_size", -1) >= 0 || node.integer("right_window_size", -1) >= 0;
  if (cached_tokens(node, 4) > 0 || node.has_input(6) || node.number("softcap", 0) != 0 ||
      has_window) {
    refuse_with_cost(inputs, cached_tokens(node, 4));
  }
  const bool is_causal = node.integer("is_causal", 0) != 0;
  const Flows masks = node.has_input(3) ? Flows{node.input(3)} : Flows();
  const Flow mixed = without_blind_queries(node, attend(node, inputs, masks, is_causal), is_causal);
  return {node.input().rank() == 4 ? mixed : without_heads(node, mixed), inputs[1], inputs[2]};
}

// Two loads, a product with each, and their sum.
Flows rotary_embedding(Translation& node) {
  constexpr std::int64_t kFlopsOfAnElement = 3;
  const Flow& data = node.input();
  const Flow& cosines = node.input(node.node().is_standard() ? 1 : 2);
  const std::int64_t tokens = data.sizes().at(data.rank() == 4 ? 2 : 1) * data.sizes()[0];
  const std::int64_t angles =
      std::min(cosines.elements(), checked_multiply(tokens, cosines.own_shape().back()));
  throw KnownCost("there is no kernel for it",
                  {{"flops", checked_multiply(kFlopsOfAnElement, data.elements())},
                   {"bytes", product(Shape{2, checked_add(data.elements(), angles),
                                           bytes_per_element(data.dtype())})}});
}

// ONNX Runtime's mask of keys has a flag for each, or only each sequence's length.
Flows runtime_masks(Translation& node, std::size_t of_keys, std::optional<std::size_t> bias) {
  Flows masks;
  if (node.has_input(of_keys)) {
    const Flow& mask = node.input(of_keys);
    const Shape& sizes = mask.sizes();
    if (mask.rank() < 2) node.mark_inexact("each sequence is taken at its full length");
    if (mask.rank() >= 2) {
      masks.push_back(node.reshaped(
          mask, {sizes[0], 1, mask.elements() / sizes[0] / sizes.back(), sizes.back()}));
    }
  }
  if (bias && node.has_input(*bias)) masks.push_back(node.input(*bias));
  return masks;
}

// With the product that makes its queries, keys and values. The places are of its mask and its
// cache.
Rule projected_attention(std::size_t mask, std::size_t cache, std::optional<std::size_t> bias) {
  return [=](Translation& node) -> Flows {
    Flows parameters{node.transposed(node.input(1), {1, 0})};
    if (node.has_input(2)) parameters.push_back(node.input(2));
    Record attributes;
    if (is_8_bit(node.input().dtype())) {
      node.mark_inexact("quantisation scales are not read");
      attributes.emplace_back("output_dtype", name_of(node.input(3).dtype()));
    }
    const Flow all = add_dense(node, node.input(), parameters, attributes);
    Shape widths = node.integers("qkv_hidden_sizes");
    if (widths.empty()) widths.assign(3, all.sizes().back() / 3);
    Flows inputs = parted(node, all, widths);
    for (Flow& input : inputs) input = with_heads(node, input, node.integer("num_heads", 1));
    if (cached_tokens(node, cache) > 0 || node.integer("do_rotary", 0) != 0) {
      refuse_with_cost(inputs, cached_tokens(node, cache), node.cost_of_making(all));
    }
    const bool is_causal = node.integer("unidirectional", 0) != 0;
    Flow present = node.constant(all.type, {2, inputs[1].sizes()[0], inputs[1].sizes()[1],
                                            inputs[1].sizes()[2], inputs[1].sizes()[3]});
    return {without_heads(node, attend(node, inputs, runtime_masks(node, mask, bias), is_causal)),
            present};
  };
}

// A tensor of batch × tokens × heads × n × depth holds n of the queries, keys and values.
Flows unpacked(Translation& node) {
  Flows all;
  while (all.size() < 3) {
    const Flow& input = node.input(all.size());
    if (input.rank() != 5) {
      all.push_back(input);
      continue;
    }
    const Shape& sizes = input.sizes();
    for (const Flow& part :
         node.add_with_outputs("split", {input}, {{"axis", 3}, {"parts", sizes[3]}})) {
      all.push_back(node.reshaped(part, {sizes[0], sizes[1], sizes[2] * sizes[4]}));
    }
  }
  return all;
}

Flows multi_head_attention(Translation& node) {
  const Flows given = unpacked(node);
  Flows inputs;
  for (std::int64_t start = 0; inputs.size() < 3;) {
    Flow input = given[inputs.size()];
    if (node.has_input(3) && input.rank() == 3) {
      const std::int64_t end = start + input.sizes()[2];
      Flow bias = node.add("slice", {node.input(3)},
                           {{"axis", 0}, {"begin", std::exchange(start, end)}, {"end", end}});
      bias.name += "." + std::to_string(inputs.size());
      input = node.add("add", {input, bias});
    }
    inputs.push_back(with_heads(node, input, node.integer("num_heads", 1)));
  }
  if (cached_tokens(node, 6) > 0) refuse_with_cost(inputs, cached_tokens(node, 6));
  const Flow mixed =
      attend(node, inputs, runtime_masks(node, 4, 5), node.integer("unidirectional", 0) != 0);
  return {without_heads(node, mixed), inputs[1], inputs[2]};
}

Flows group_query_attention(Translation& node) {
  const Shape heads{node.integer("num_heads", 1), node.integer("kv_num_heads", 1),
                    node.integer("kv_num_heads", 1)};
  Flows inputs{node.input()};
  if (node.has_input(1)) {
    inputs.insert(inputs.end(), {node.input(1), node.input(2)});
  } else {
    const std::int64_t depth =
        inputs[0].sizes().at(2) / std::max<std::int64_t>(1, heads[0] + (2 * heads[1]));
    inputs = parted(node, inputs[0], {heads[0] * depth, heads[1] * depth, heads[2] * depth});
  }
  for (std::size_t i = 0; i < 3; ++i) inputs[i] = with_heads(node, inputs[i], heads[i]);
  if (cached_tokens(node, 3) > 0 || node.integer("do_rotary", 0) != 0 || node.has_input(11) ||
      node.number("softcap", 0) != 0 || node.integer("local_window_size", -1) >= 0) {
    refuse_with_cost(inputs, cached_tokens(node, 3));
  }
  const Flows masks = node.has_input(10) ? Flows{node.input(10)} : Flows();
  return {without_heads(node, attend(node, inputs, masks, node.integer("causal", 1) != 0)),
          inputs[1], inputs[2]};
}

}  // namespace

Rules attention_rules() {
  return {{"Attention", standard_attention}, {"RotaryEmbedding", rotary_embedding}};
}

Rules runtime_attention_rules() {
  return {{"Attention", projected_attention(3, 4, 5)},
          {"QAttention", projected_attention(5, 8, std::nullopt)},
          {"MultiHeadAttention", multi_head_attention},
          {"GroupQueryAttention", group_query_attention},
          {"RotaryEmbedding", rotary_embedding}};
}

}  // namespace layer_bench::onnx
