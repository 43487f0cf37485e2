#include "layers/yaml/params.h"

#include <fmt/format.h>

#include "layers/yaml/fields.h"
#include "support/text.h"

namespace layer_bench::yaml {
namespace {

const Node& chosen_entry(const Node& choice, const Lookup& lookup) {
  const std::string value =
      choice.blame([&] { return interpolate("${" + choice.key + "}", lookup); });
  if (const Node* entry = choice.find(value)) return *entry;
  std::vector<std::string> values;
  for (const Node& entry : choice.entries()) values.push_back(entry.key);
  choice.fail(unknown_word(choice.key, value, values));
}

}  // namespace

Record read_params(const Node& root, const Record& given, const Lookup& lookup, Globals& globals) {
  Record defaults;
  ValueBudget budget;
  const auto add = [&](const Node& param) {
    const Value* set = find_field(given, param.key);
    const bool has_default = param.kind != Node::Kind::kEmpty;
    if (set == nullptr && !has_default) {
      param.fail(fmt::format("'{0}' has no default; give it with --set {0}=VALUE", param.key));
    }
    const Value fallback = has_default ? evaluate_variable(param, lookup) : Value();
    param.blame([&] { budget.spend(fallback); });
    defaults.emplace_back(param.key, has_default ? evaluate(param, lookup) : Value());
    globals.params.emplace_back(param.key, set != nullptr ? *set : fallback);
  };
  for (const Node& param : root.entries_under("params")) add(param);
  for (const Node& choice : root.entries_under("choices")) {
    for (const Node& param : chosen_entry(choice, lookup).entries()) add(param);
  }
  append(globals.params, given);  // lets --set give one that is not declared
  const std::vector<std::string> refusals = texts_that_hold(root, "refuse", lookup);
  if (!refusals.empty()) root.at("refuse").fail(refusals.front());
  return defaults;
}

std::vector<std::string> texts_that_hold(const Node& root, const char* key, const Lookup& lookup) {
  std::vector<std::string> texts;
  if (root.find(key) == nullptr) return texts;
  for (const Node& entry : root.at(key).items()) {
    entry.allow_only({"if", "unless", "text"}, "key");
    if (conditions_hold(entry, lookup)) texts.push_back(text_of(entry.at("text"), lookup));
  }
  return texts;
}

bool conditions_hold(const Node& entry, const Lookup& lookup) {
  const auto is_true = [&](const char* key, bool fallback) {
    const Node* node = entry.find(key);
    const std::optional<double> number =
        node == nullptr ? std::nullopt : evaluate(*node, lookup).as_number();
    return number ? *number != 0 : flag_of(entry, key, fallback, lookup);
  };
  return is_true("if", true) && !is_true("unless", false);
}

}  // namespace layer_bench::yaml
