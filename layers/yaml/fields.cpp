#include "layers/yaml/fields.h"

#include <fmt/format.h>

#include <algorithm>

#include "layers/ops/attributes.h"
#include "support/text.h"

namespace layer_bench::yaml {
namespace {

// Of "3", "1e-5" or "01"; unknown for any other text.
Value plain_number(std::string_view text) {
  if (text.find_first_not_of("0123456789+-.eE") != std::string_view::npos) return {};
  const Value whole = number_in<std::int64_t>(text);
  return whole.is_unknown() ? number_in<double>(text) : whole;
}

// Of "1x3x224x224" or "(3, 3)"; unknown for any other text.
Value numbers_in(const std::string& written) {
  const std::string text = replace_all(lower_case(written), "\u00d7", "x");
  std::string_view rest = text;
  const bool is_tuple = rest.starts_with('(') && rest.ends_with(')');
  if (is_tuple) rest = rest.substr(1, rest.size() - 2);
  if (is_tuple) refuse_grouped_digits(rest);
  List numbers;
  while (!rest.empty()) {
    const std::string_view piece = rest.substr(0, rest.find(is_tuple ? ',' : 'x'));
    numbers.push_back(plain_number(trimmed(piece)));
    if (numbers.back().is_unknown()) return {};
    rest.remove_prefix(std::min(rest.size(), piece.size() + 1));
  }
  return numbers.empty() || text.ends_with('x') ? Value() : numbers;
}

Value with_numbers_read(const Value& value) {
  if (const auto* list = value.as<List>()) {
    List items;
    for (const Value& item : *list) items.push_back(with_numbers_read(item));
    return items;
  }
  if (value.as<std::string>() == nullptr) return value;
  for (const Value& read : {plain_number(trimmed(value.text())), numbers_in(value.text())}) {
    if (!read.is_unknown()) return read;
  }
  return value;
}

Value attribute_of(const Node& node, const OpKind& kind, const Lookup& lookup) {
  static const std::vector<std::string> words{
      "same",  "valid",   "nearest", "linear", "constant", "edge",      "reflect", "wrap",
      "edges", "corners", "origin",  "down",   "up",       "half_down", "half_up", "start",
      "end",   "tensor",  "channel", "silu",   "gelu",     "gelu_tanh"};
  const bool is_real = std::ranges::count(kind.real_attributes, node.key) != 0;
  Value value = evaluate(node, lookup, is_real ? Division::kExact : Division::kWhole);
  if (node.key == "type" || node.key == "reason" || node.key == "equation") {
    return value;  // free text
  }
  value = node.blame([&] { return with_numbers_read(value); });
  if (value.as<std::string>() == nullptr) return value;
  if (node.key == "weights") return respelled<WeightFormat>(value.text());
  return node.key == "to" ? respelled<DType>(value.text()) : respelled(value.text(), words);
}

}  // namespace

std::string text_of(const Node& node, const Lookup& lookup) {
  return node.blame([&] { return yaml::interpolate(node.scalar(), lookup); });
}

bool flag_of(const Node& owner, const std::string& key, bool fallback, const Lookup& lookup) {
  const Node* node = owner.find(key);
  if (node == nullptr) return fallback;
  return node->blame([&] { return Attributes({{key, evaluate(*node, lookup)}}).flag(key); });
}

std::int64_t count_of(const Node& owner, const std::string& key, const Lookup& lookup) {
  const Node* node = owner.find(key);
  if (node == nullptr) return 1;
  return node->blame([&] { return integer_at_least(1, evaluate(*node, lookup), key); });
}

bool is_list_of_shapes(const Node& node) {
  if (node.children.empty()) return false;
  const Node& first = node.children.front();
  return first.kind == Node::Kind::kList || numbers_in(first.text).items().size() > 1;
}

Shape shape_of(const Node& node, const Lookup& lookup) {
  return node.blame([&] {
    return Attributes({{node.key, with_numbers_read(evaluate(node, lookup))}}).shape(node.key);
  });
}

std::vector<Tensor> tensors_of(const Node& from, const Scope& scope, const Lookup& lookup) {
  List patterns;
  if (from.kind == Node::Kind::kList) {
    for (const Node& item : from.items()) patterns.emplace_back(text_of(item, lookup));
  } else if (from.scalar().starts_with('$') && evaluate(from, lookup).as<List>() != nullptr) {
    patterns = *evaluate(from, lookup).as<List>();
  } else {
    patterns.emplace_back(text_of(from, lookup));
  }
  if (patterns.empty()) from.fail("'" + from.key + "' names no tensor");
  std::vector<Tensor> tensors;
  for (const Value& pattern : patterns) {
    const std::vector<Tensor> found = from.blame([&] { return scope.tensors(pattern.text()); });
    tensors.insert(tensors.end(), found.begin(), found.end());
  }
  return tensors;
}

Record attributes_of(const Node& entry, const OpKind& kind, const Lookup& lookup) {
  Record given;
  for (const std::string& key : kind.attributes) {
    if (const Node* node = entry.find(key)) {
      given.emplace_back(key, attribute_of(*node, kind, lookup));
    }
  }
  return given;
}

void give_format(WeightFormat format, const OpKind& kind, const std::vector<Operand>& data,
                 bool stands_alone, Record& given) {
  const Attributes own(given);
  const bool has_weights = kind.name == "matmul"
                               ? data.size() == 2 &&
                                     (stands_alone || data[1].role == Role::kParameter) &&
                                     data[1].shape.size() == 2 && !own.flag("transpose_a")
                               : std::ranges::count(kind.attributes, "weights") != 0;
  const Value& written = value_of(given, "weights");
  if (!has_weights || written == "none" || written == name_of(format) ||
      value_of(given, "output_dtype") == "int32") {
    return;
  }
  set_field(given, "weights", name_of(format));
  set_field(given, "group_size", {});
}

void check_input(const Node& entry, const OpKind& kind, const Shape& input, const Lookup& lookup) {
  const Node& op = *entry.find("op");
  const int dimensions = dimensions_named_by(op.text);
  const bool has_window = std::ranges::count(kind.attributes, "kernel") != 0;
  if (has_window && dimensions != 0 && std::ssize(input) != dimensions + 2) {
    op.fail(fmt::format("{} takes a batch, channels and {}, but its input is {}", op.text,
                        counted(dimensions, "spatial dimension"), shape_text(input)));
  }
  const Node* claim = entry.find("in_channels");
  if (claim == nullptr || input.empty()) return;
  const bool has_them_last = kind.name == "dense" || kind.name == "lstm" || kind.name == "gru";
  const std::int64_t channels = has_them_last || input.size() == 1 ? input.back() : input[1];
  if (const std::int64_t claimed = count_of(entry, claim->key, lookup); claimed != channels) {
    claim->fail(fmt::format("'in_channels' is {}, but the input, {}, has {}", claimed,
                            shape_text(input), channels));
  }
}

}  // namespace layer_bench::yaml
