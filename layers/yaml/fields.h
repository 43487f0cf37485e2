#pragma once

#include <optional>

#include "layers/ops/op_table.h"
#include "layers/ops/weight_format.h"
#include "layers/spellings.h"
#include "layers/yaml/expression.h"
#include "layers/yaml/scope.h"

namespace layer_bench::yaml {

// The values of a network file's keys, as people write them. Errors carry the key's place.

std::string text_of(const Node& node, const Lookup& lookup);

bool flag_of(const Node& owner, const std::string& key, bool fallback, const Lookup& lookup);

// 1 if it is not given.
std::int64_t count_of(const Node& owner, const std::string& key, const Lookup& lookup);

template <class Enum>
std::optional<Enum> choice_of(const Node& owner, const Lookup& lookup) {
  const Node* node = owner.find(words_of(Enum()).kind);
  if (node == nullptr) return std::nullopt;
  return node->blame([&] { return parse_enum<Enum>(respelled<Enum>(text_of(*node, lookup))); });
}

bool is_list_of_shapes(const Node& node);
Shape shape_of(const Node& node, const Lookup& lookup);

// The tensors that `from` names: a name, a pattern, a list of them, or a parameter that holds one.
std::vector<Tensor> tensors_of(const Node& from, const Scope& scope, const Lookup& lookup);

Record attributes_of(const Node& entry, const OpKind& kind, const Lookup& lookup);

// Fails if the entry's `in_channels`, or the "2d" of its op, is not true of its input.
void check_input(const Node& entry, const OpKind& kind, const Shape& input, const Lookup& lookup);

// Gives a product's weights that format, with its usual groups, unless they are `none` or in it
// already. It leaves any other op's attributes alone. If a matmul stands alone, its second input
// counts as weights.
void give_format(WeightFormat format, const OpKind& kind, const std::vector<Operand>& data,
                 bool stands_alone, Record& given);

}  // namespace layer_bench::yaml
