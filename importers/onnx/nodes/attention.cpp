#include <algorithm>

#include "importers/onnx/nodes/rules.h"

namespace layer_bench::onnx {
namespace {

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

// Puts the cached keys and values before the new ones. False if there are none.
bool join_cache(Translation& node, const Flow& keys, const Flow& values, Flows& inputs) {
  if (keys.name.empty() || keys.elements() == 0) return false;
  inputs[1] = node.add("concat", {keys, inputs[1]}, {{"axis", 2}});
  inputs[2] = node.add("concat", {values, inputs[2]}, {{"axis", 2}});
  return true;
}

// The same, with the cache at that place among the node's inputs and the next.
bool join_cache(Translation& node, std::size_t place, Flows& inputs) {
  return node.has_input(place) &&
         join_cache(node, node.input(place), node.input(place + 1), inputs);
}

// ONNX Runtime's, whose angles follow from data that we do not read.
void rotate(Translation& node, std::int64_t depth, Flows& inputs) {
  if (node.integer("do_rotary", 0) == 0) return;
  node.mark_inexact("its positions are not read");
  Record attributes{{"interleaved", node.integer("rotary_interleaved", 0) != 0}};
  if (depth > 0) attributes.emplace_back("depth", depth);
  for (const std::size_t i : {0U, 1U}) inputs[i] = node.add("rotary", {inputs[i]}, attributes);
}

Record causality(bool is_causal, bool follows_cache) {
  if (!is_causal) return {};
  return follows_cache ? Record{{"causal", true}, {"align", "end"}} : Record{{"causal", true}};
}

// As one to add to the scores, and with a column for each key.
Flow additive_mask(Translation& node, Flow mask, const Flows& inputs) {
  const auto scalar = [&](const char* name, double value) {
    Flow flow = node.constant(inputs[0].type, {}, [=](auto) { return value; });
    flow.name += name;
    return flow;
  };
  if (is_integer(mask.dtype())) {
    mask = node.add("where", {mask, scalar(".kept", 0), scalar(".masked", -kAsInfinity)});
  }
  const std::int64_t lacking = inputs[1].sizes().at(2) - mask.own_shape().back();
  if (lacking <= 0 || !node.node().is_standard()) return mask;
  return node.add("pad", {mask}, {{"axis", -1}, {"after", lacking}, {"value", -kAsInfinity}});
}

Flow attend(Translation& node, Flows inputs, const Flows& masks, Record attributes,
            const Flows& sinks = {}) {
  for (const Flow& mask : masks) {
    const Flow own = additive_mask(node, mask, inputs);
    if (inputs.size() == 3) {
      inputs.push_back(own);
    } else {
      inputs[3] = node.add("add", {inputs[3], own});
    }
  }
  if (node.number("softcap", 0) != 0) attributes.emplace_back("softcap", node.number("softcap", 0));
  if (!sinks.empty()) attributes.emplace_back("sinks", true);
  if (node.number("scale", 0) != 0) attributes.emplace_back("scale", node.number("scale", 0));
  return node.add("attention", inputs, attributes, sinks);
}

// ONNX gives 0 for a query whose keys are all masked, where our attention gives a mean. That takes
// a further layer, and so is done only if the mask is known to have such a row.
Flow without_blind_queries(Translation& node, const Flow& mixed, bool is_causal,
                           std::int64_t cached) {
  if (!node.has_input(3) || node.input(3).type != Type::kBool || !node.input(3).values) {
    return mixed;
  }
  const Shape mask = node.input(3).own_shape();
  const std::vector<double> flags = node.input(3).values.value_or(std::vector<double>());
  Shape rows = broadcast_shape(mask, {mixed.sizes()[2], 1});
  rows.back() = 1;
  Flow sees = node.constant(mixed.type, rows, [&](std::int64_t row) {
    const Index index = index_at(row, rows);
    const auto first = flags.begin() + broadcast_offset(index, mask);
    const std::int64_t keys =
        is_causal ? std::min(mask.back(), cached + index.rbegin()[1] + 1) : mask.back();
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
  const bool is_causal =
      node.integer("is_causal", 0) != 0 || node.integer("right_window_size", -1) == 0;
  const std::int64_t new_keys = inputs[1].sizes()[2];
  const bool has_cache = join_cache(node, 4, inputs);
  if (is_causal && has_cache && new_keys != inputs[0].sizes()[2]) {
    throw Unsupported("after a cache, causal attention needs as many new keys as queries");
  }
  if (node.has_input(6)) node.mark_inexact("each sequence is taken at its full length");
  Record attributes = causality(is_causal, has_cache || node.has_input(6));
  const std::int64_t earlier_keys = node.integer("left_window_size", -1);
  if (!is_causal && (earlier_keys >= 0 || node.integer("right_window_size", -1) > 0)) {
    throw Unsupported("a window is supported only in causal attention");
  }
  if (earlier_keys >= 0) attributes.emplace_back("window", checked_add(earlier_keys, 1));
  const Flows masks = node.has_input(3) ? Flows{node.input(3)} : Flows();
  const Flow mixed = without_blind_queries(node, attend(node, inputs, masks, attributes), is_causal,
                                           inputs[1].sizes()[2] - new_keys);
  return {node.input().rank() == 4 ? mixed : without_heads(node, mixed), inputs[1], inputs[2]};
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
    rotate(node, node.integer("rotary_embedding_dim", 0), inputs);
    const bool has_cache = node.has_input(cache) && node.input(cache).elements() > 0;
    if (has_cache) {
      const Shape half(node.input(cache).sizes().begin() + 1, node.input(cache).sizes().end());
      const Flows past =
          node.add_with_outputs("split", {node.input(cache)}, {{"axis", 0}, {"parts", 2}});
      const Flow keys = node.reshaped(past[0], half);
      join_cache(node, keys, node.reshaped(past[1], half), inputs);
    }
    const Record causal = causality(node.integer("unidirectional", 0) != 0, has_cache);
    const Flow present = node.constant(all.type, {2, inputs[1].sizes()[0], inputs[1].sizes()[1],
                                                  inputs[1].sizes()[2], inputs[1].sizes()[3]});
    return {without_heads(node, attend(node, inputs, runtime_masks(node, mask, bias), causal)),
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
  const bool has_cache = join_cache(node, 6, inputs);
  const Flow mixed = attend(node, inputs, runtime_masks(node, 4, 5),
                            causality(node.integer("unidirectional", 0) != 0, has_cache));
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
  rotate(node, node.has_input(7) ? 2 * node.input(7).own_shape().back() : 0, inputs);
  const bool has_cache = join_cache(node, 3, inputs);
  if (has_cache) {
    node.mark_inexact("each sequence is taken at its full length");
    node.add_note(
        "GroupQueryAttention copies its cache in two concat layers, which ONNX Runtime avoids if "
        "the past and the present share a buffer");
  }
  Record attributes = causality(node.integer("causal", 1) != 0, has_cache);
  if (const std::int64_t window = node.integer("local_window_size", -1); window > 0) {
    attributes.emplace_back("window", window);
  }
  const auto if_given = [&](std::size_t input) {
    return node.has_input(input) ? Flows{node.input(input)} : Flows();
  };
  return {without_heads(node, attend(node, inputs, if_given(10), attributes, if_given(11))),
          inputs[1], inputs[2]};
}

}  // namespace

Rules attention_rules() { return {{"Attention", standard_attention}}; }

Rules runtime_attention_rules() {
  return {{"Attention", projected_attention(3, 4, 5)},
          {"QAttention", projected_attention(5, 8, std::nullopt)},
          {"MultiHeadAttention", multi_head_attention},
          {"GroupQueryAttention", group_query_attention}};
}

}  // namespace layer_bench::onnx
