#include "tests/support/json.h"

#include <nlohmann/json.hpp>

#include "tests/support/scratch.h"

namespace layer_bench::testing {
namespace {

Value value_of(const nlohmann::ordered_json& json) {
  if (json.is_boolean()) return json.get<bool>();
  if (json.is_number_integer()) return json.get<std::int64_t>();
  if (json.is_number()) return json.get<double>();
  if (json.is_string()) return json.get<std::string>();
  if (json.is_null()) return {};
  List items;
  Record fields;
  for (const auto& entry : json.items()) {
    items.push_back(value_of(entry.value()));
    fields.emplace_back(entry.key(), items.back());
  }
  return json.is_array() ? Value(items) : Value(fields);
}

}  // namespace

Value parse_json(const std::string& text) { return value_of(nlohmann::ordered_json::parse(text)); }

Value at(const Value& root, const std::string& path) {
  const Value* value = &root;
  for (const std::string& step : split(path, '.')) {
    if (const auto* list = value->as<List>()) {
      value = std::stoul(step) < list->size() ? &(*list)[std::stoul(step)] : nullptr;
    } else {
      value = value->as<Record>() == nullptr ? nullptr : find_field(*value->as<Record>(), step);
    }
    if (value == nullptr) return {};
  }
  return *value;
}

double number_at(const Value& root, const std::string& path) {
  if (const auto number = at(root, path).as_number()) return *number;
  throw std::runtime_error("there is no number at " + path);
}

List list_at(const Value& root, const std::string& path) {
  const Value list = at(root, path);
  if (list.as<List>() == nullptr) throw std::runtime_error("there is no list at " + path);
  return list.items();
}

List of_each_row(const std::string& run, const std::string& path) {
  List values;
  for (const Value& row : list_at(parse_json(run), "benchmarks")) values.push_back(at(row, path));
  return values;
}

}  // namespace layer_bench::testing
