#include "importers/onnx/input_sizes.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <ranges>
#include <regex>

#include "importers/onnx/graph_reading.h"
#include "importers/onnx/translation.h"
#include "layers/ops/attributes.h"
#include "layers/yaml/expression.h"
#include "support/text.h"

namespace layer_bench::onnx {
namespace {

bool mentions(const std::string& symbol, std::initializer_list<const char*> words) {
  return std::ranges::any_of(words, [text = lower_case(symbol)](const char* word) {
    return text.find(word) != std::string::npos;
  });
}

bool is_nameless(const Value& size) {
  const std::string text = lower_case(size.text());
  return size.is_unknown() || text.starts_with("unk__") || text == "?" || text == "none" ||
         text == "-1";
}

bool is_number(const Value& size) { return size.as<std::int64_t>() != nullptr; }

// An image has its channels last if that size is a few, or if the model moves it to second place.
std::size_t channel_axis_of(const Declaration& input, const Graph& graph) {
  constexpr double kMostChannels = 4;
  const List& sizes = input.sizes.items();
  const bool is_turned = std::ranges::any_of(graph.nodes, [&](const Node& node) {
    return node.type == "Transpose" && node.inputs == std::vector{input.name} &&
           value_of(node.attributes, "perm") == Value(Shape{0, 3, 1, 2});
  });
  const bool has_them_last =
      !sizes.empty() && (is_turned || mentions(sizes.back().text(), {"chan"}) ||
                         sizes.back().as_number().value_or(HUGE_VAL) <= kMostChannels);
  return has_them_last ? sizes.size() - 1 : 1;
}

// A recurrent layer takes its steps first, unless it says otherwise.
std::size_t batch_axis_of(const Declaration& input, const Graph& graph) {
  const bool has_steps_first = std::ranges::any_of(graph.nodes, [&](const Node& node) {
    return (node.type == "LSTM" || node.type == "GRU" || node.type == "RNN") &&
           std::ranges::count(node.inputs, input.name) != 0 &&
           value_of(node.attributes, "layout") != 1;
  });
  return has_steps_first && input.sizes.items().size() == 3 ? 1 : 0;
}

std::int64_t usual_size(const std::string& symbol, bool is_channels, std::size_t rank) {
  constexpr std::int64_t kTokens = 128;
  constexpr std::int64_t kPixels = 224;
  if (mentions(symbol, {"seq", "len", "token", "past"})) return kTokens;
  if (mentions(symbol, {"height", "width"})) return kPixels;
  if (rank == 4 && is_channels) return kUsualChannels;
  return rank == 4 ? kPixels : kTokens;
}

std::int64_t size_at(const Value& size, const Record& point) {
  const auto lookup = [&](const std::string& name) {
    const Value* value = find_field(point, name);
    if (value == nullptr) throw InputError("the size " + name + " has no value");
    return *value;
  };
  return integer_at_least(0, is_number(size) ? size : yaml::evaluate(size.text(), lookup),
                          size.text());
}

Shape parse_shape(const std::string& text) {
  Shape shape;
  for (const auto part : std::views::split(text, 'x')) {
    shape.push_back(number_in<std::int64_t>({part.begin(), part.end()}).value_or(-1));
    if (shape.back() < 0) return {};
  }
  return shape;
}

}  // namespace

InputSizes::InputSizes(const Model& model, const std::vector<std::string>& shapes) : model_(model) {
  const std::set<std::string> weights = weights_among_inputs(model.graph);
  std::set<std::string> seen;
  for (const Declaration& input : model.graph.inputs) {
    if (!seen.insert(input.name).second) {
      throw InputError(model.path + ": it lists the input '" + input.name + "' twice");
    }
    inputs_.push_back({&input, input.sizes.items(), weights.contains(input.name)});
  }
  find_batch_symbol();
  find_symbols();
  if (batch_symbol_.empty()) find_fixed_batch();
  for (const std::string& assignment : shapes) replace_shape(assignment);
  find_mask_length();
  for (const Input& input : inputs_) {
    if (!input.declared->sizes.is_unknown() || !input.sizes.empty()) continue;
    throw InputError(fmt::format(
        "{0}: it gives no shape for its input '{1}'; say it, as in --input {1}=1x3x224x224",
        model.path, input.declared->name));
  }
}

void InputSizes::find_batch_symbol() {
  std::string by_position;
  for (const Input& input : inputs_) {
    for (const Value& size : input.sizes) {
      if (is_number(size)) continue;
      const std::string name = is_nameless(size) ? "batch" : as_parameter(size.text());
      if (batch_symbol_.empty() && mentions(size.text(), {"batch"})) batch_symbol_ = name;
      const bool is_in_place = &size == &input.sizes[batch_axis_of(*input.declared, model_.graph)];
      if (by_position.empty() && is_in_place && !mentions(name, {"seq", "len", "token"})) {
        by_position = name;
      }
    }
  }
  if (batch_symbol_.empty()) batch_symbol_ = by_position;
  if (!batch_symbol_.empty()) defaults_.emplace_back("batch", 1);
}

// Plain names come first, since a symbol such as "past + 1" is a formula only if it is made of
// those.
void InputSizes::find_symbols() {
  const auto declare = [&](const std::string& symbol, std::size_t axis, const Input& input) {
    if (!expression_for(symbol).is_unknown()) return;
    guessed_.insert(as_parameter(symbol));
    defaults_.emplace_back(
        as_parameter(symbol),
        usual_size(symbol, axis == channel_axis_of(*input.declared, model_.graph),
                   input.sizes.size()));
  };
  for (Input& input : inputs_) {
    for (std::size_t axis = 0; axis < input.sizes.size(); ++axis) {
      Value& size = input.sizes[axis];
      if (is_nameless(size)) {
        size = axis == batch_axis_of(*input.declared, model_.graph)
                   ? batch_symbol_
                   : as_parameter(fmt::format("{}_{}", input.declared->name, axis));
      }
      if (size == as_parameter(size.text())) declare(size.text(), axis, input);
    }
  }
  for (Input& input : inputs_) {
    for (std::size_t axis = 0; axis < input.sizes.size(); ++axis) {
      Value& size = input.sizes[axis];
      if (is_number(size)) continue;
      declare(size.text(), axis, input);
      size = expression_for(size.text());
    }
  }
}

// A decoder's mask covers its cache and its new tokens, though its size may have a name of its own.
void InputSizes::find_mask_length() {
  std::string mask;
  std::string past;
  std::string tokens;
  std::map<std::string, int> uses;
  for (const Input& input : inputs_) {
    const std::string& name = input.declared->name;
    for (const Value& size : input.sizes) {
      const std::string symbol = size.text().substr(std::min<std::size_t>(1, size.text().size()));
      if (symbol == "batch" || find_field(defaults_, symbol) == nullptr) continue;
      ++uses[symbol];
      if (mentions(name, {"encoder"})) continue;
      std::string* first = mentions(name, {"past", "cache"}) ? &past : &tokens;
      if (mentions(name, {"mask"})) first = &mask;
      if (first->empty()) *first = symbol;
    }
  }
  // A step of decoding may fix its number of tokens.
  const auto data = std::ranges::find_if(inputs_, [](const Input& input) {
    return input.sizes.size() > 1 && !input.is_weight &&
           !mentions(input.declared->name, {"encoder", "past", "cache", "mask"});
  });
  if (uses[mask] != 1 || !guessed_.contains(mask) || past.empty() || data == inputs_.end()) return;
  lengths_ = {mask, past, tokens.empty() ? data->sizes[1] : Value("$" + tokens)};
  guessed_.erase(mask);
}

void InputSizes::fit_to_mask(Record& point, const Record& given) const {
  const auto is_free = [&](const std::string& name) {
    return guessed_.contains(name) && find_field(given, name) == nullptr;
  };
  if (!is_free(lengths_.past)) return;
  const std::int64_t total = size_at("$" + lengths_.mask, point);
  const std::int64_t tokens = size_at(lengths_.tokens, point);
  set_field(point, lengths_.past, std::max<std::int64_t>(0, total - tokens));
  if (tokens <= total) return;
  if (!is_free(lengths_.tokens.text().substr(1))) {
    throw InputError(fmt::format("{}: {} is {}, but it must cover the {} new tokens", model_.path,
                                 lengths_.mask, total, tokens));
  }
  set_field(point, lengths_.tokens.text().substr(1), total);
}

// It is the first size of the first input, and of any other that starts alike.
void InputSizes::find_fixed_batch() {
  const auto batch_of = [&](Input& input) -> Value& {
    return input.sizes[batch_axis_of(*input.declared, model_.graph)];
  };
  if (inputs_.empty() || inputs_[0].sizes.size() < 2 || !is_number(batch_of(inputs_[0]))) return;
  exported_batch_ = size_at(batch_of(inputs_[0]), {});
  if (exported_batch_ == 0) return;
  defaults_.emplace_back("batch", exported_batch_);
  for (Input& input : inputs_) {
    if (!input.is_weight && input.sizes.size() > 1 && batch_of(input) == exported_batch_) {
      batch_of(input) = "$batch";
    }
  }
}

void InputSizes::replace_shape(const std::string& assignment) {
  const auto fail = [&](const std::string& cause) {
    return InputError("--input " + assignment + ": " + cause);
  };
  const std::size_t equals = assignment.rfind('=');
  const Shape shape = parse_shape(assignment.substr(equals + 1));
  const bool may_be_empty = mentions(assignment, {"past", "cache"});
  if (equals == std::string::npos || shape.empty() || (!may_be_empty && product(shape) == 0)) {
    throw fail("it must be a name and sizes, as in image=8x3x640x640");
  }
  std::vector<std::string> names;
  for (const Input& input : inputs_) names.push_back(input.declared->name);
  const auto found = std::ranges::find(names, assignment.substr(0, equals));
  if (found == names.end()) throw fail(unknown_word("input", assignment.substr(0, equals), names));

  Input& input = inputs_[found - names.begin()];
  if (input.declared->sizes.is_unknown()) input.sizes.resize(shape.size(), 0);
  if (input.sizes.size() != shape.size()) {
    throw fail(fmt::format("that input has {} sizes", input.sizes.size()));
  }
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    const auto param = std::ranges::find(defaults_, input.sizes[axis].text(),
                                         [](const auto& each) { return "$" + each.first; });
    if (param == defaults_.end()) {
      input.sizes[axis] = shape[axis];
      continue;
    }
    if (!given_by_input_.insert(param->first).second && param->second != shape[axis]) {
      throw fail(fmt::format("the size {} cannot be both {} and {}", param->first,
                             param->second.text(), shape[axis]));
    }
    param->second = shape[axis];
    guessed_.erase(param->first);
  }
}

Value InputSizes::variable_for(const std::string& name) const {
  if (name == batch_symbol_) return "$batch";
  return find_field(defaults_, name) == nullptr ? Value() : "$" + name;
}

Value InputSizes::expression_for(const std::string& symbol) const {
  constexpr std::size_t kLongest = 200;  // matching recurses
  static const std::regex arithmetic(R"(\w+( *[-+*] *\w+)+)");
  static const std::regex name_pattern(R"(\b[A-Za-z_]\w*)");
  Value whole = variable_for(as_parameter(symbol));
  if (!whole.is_unknown() || symbol.size() > kLongest || !std::regex_match(symbol, arithmetic)) {
    return whole;
  }
  std::string formula;
  std::string rest = symbol;
  for (std::smatch name; std::regex_search(rest, name, name_pattern); rest = name.suffix()) {
    const Value variable = variable_for(name.str());
    if (variable.is_unknown()) return {};
    formula += name.prefix().str() + variable.text();
  }
  return formula + rest;
}

Record InputSizes::point(std::optional<std::int64_t> batch, const Record& given) const {
  Record values = defaults_;
  if (find_field(given, lengths_.mask) == nullptr) {
    std::erase_if(values, [&](const auto& each) { return each.first == lengths_.mask; });
  }
  for (auto& [name, value] : values) {
    if (name == "batch" && batch) value = *batch;
    const std::string& key = name == "batch" ? batch_symbol_ : name;
    const Value* set = find_field(given, key);
    if (set != nullptr) value = integer_at_least(is_of_a_cache(name) ? 0 : 1, *set, key);
  }
  if (find_field(values, lengths_.mask) != nullptr) fit_to_mask(values, given);
  return values;
}

bool InputSizes::is_of_a_cache(const std::string& name) const {
  return name != "batch" && std::ranges::any_of(inputs_, [&](const Input& input) {
           return mentions(name + input.declared->name, {"past", "cache"}) &&
                  std::ranges::count(input.sizes, Value("$" + name)) != 0;
         });
}

std::vector<std::string> InputSizes::free_sizes(const Record& given) const {
  const bool has_mask = find_field(given, lengths_.mask) != nullptr;
  std::vector<std::string> sizes = field_names(defaults_);
  std::erase_if(sizes, [&](const std::string& name) {
    return !guessed_.contains(name) || find_field(given, name) != nullptr ||
           (has_mask && name == lengths_.past);
  });
  return sizes;
}

Value InputSizes::written_size(const Value& size, const Record& point) const {
  const bool follows = size == "$" + lengths_.mask && find_field(point, lengths_.mask) == nullptr;
  return follows ? Value(fmt::format("${} + {}", lengths_.past, lengths_.tokens.text())) : size;
}

std::vector<std::string> InputSizes::names() const {
  std::vector<std::string> all = field_names(defaults_);
  if (!batch_symbol_.empty()) all.push_back(batch_symbol_);
  return all;
}

std::vector<std::string> InputSizes::notes(std::optional<std::int64_t> batch) const {
  std::vector<std::string> remarks;
  const auto first_weight = std::ranges::find_if(inputs_, &Input::is_weight);
  if (first_weight != inputs_.end()) {
    remarks.push_back(
        fmt::format("it reads {} only as weights, such as '{}', which keep their shapes",
                    counted(std::ranges::count_if(inputs_, &Input::is_weight), "input"),
                    first_weight->declared->name));
  }
  if (batch && exported_batch_ > 0 && *batch != exported_batch_) {
    remarks.push_back(fmt::format("its sizes are fixed, so the {} of '{}' is taken for the batch",
                                  inputs_[0].sizes[0] == "$batch" ? "first" : "second",
                                  inputs_[0].declared->name));
  }
  return remarks;
}

Flows InputSizes::flows_of(const std::function<Value(const Input&, std::size_t)>& size_of,
                           const Record& point) const {
  const bool has_images = std::ranges::any_of(
      model_.graph.nodes, [](const Node& node) { return mentions(node.type, {"conv", "pool"}); });
  Flows flows;
  for (const Input& input : inputs_) {
    Shape shape;
    while (shape.size() < input.sizes.size()) {
      shape.push_back(size_at(written_size(size_of(input, shape.size()), point), point));
    }
    Flow& flow = flows.emplace_back(Flow{{input.declared->name, input.declared->type, shape}});
    flow.is_weight = input.is_weight;
    flow.is_constant = input.is_weight || flow.elements() == 0;
    flow.is_image = has_images && !input.is_weight;
  }
  return flows;
}

Flows InputSizes::inputs_at(const Record& point) const {
  return flows_of([](const Input& input, std::size_t axis) { return input.sizes[axis]; }, point);
}

Flows InputSizes::inputs_as_exported(const Record& point) const {
  const auto size_of = [](const Input& input, std::size_t axis) {
    const List& declared = input.declared->sizes.items();
    return axis < declared.size() && is_number(declared[axis]) ? declared[axis] : input.sizes[axis];
  };
  return flows_of(size_of, point);
}

std::optional<Shape> InputSizes::shape_at(const Declaration& tensor, const Record& point) const {
  if (tensor.sizes.is_unknown()) return std::nullopt;
  Shape shape;
  try {
    for (const Value& size : tensor.sizes.items()) {
      shape.push_back(size_at(
          is_number(size) ? size : written_size(expression_for(size.text()), point), point));
    }
  } catch (const InputError&) {
    return std::nullopt;
  }
  return shape;
}

List InputSizes::written_shape(const std::string& name, const Record& given) const {
  List sizes = std::ranges::find(inputs_, name, [](const Input& input) {
                 return input.declared->name;
               })->sizes;
  if (find_field(given, batch_symbol_) != nullptr) {
    std::ranges::replace(sizes, Value("$batch"), Value("$" + batch_symbol_));
  }
  for (Value& size : sizes) size = written_size(size, given);
  return sizes.empty() ? List{1} : sizes;
}

}  // namespace layer_bench::onnx
