#include "support/value.h"

#include <fmt/format.h>

#include "support/text.h"

namespace layer_bench {
namespace {

struct ToText {
  std::string operator()(std::monostate /*unknown*/) const { return ""; }
  std::string operator()(const auto& scalar) const { return fmt::to_string(scalar); }
  std::string operator()(const List& list) const {
    std::vector<std::string> items;
    for (const Value& item : list) items.push_back(item.text());
    return "[" + join(items, ",") + "]";
  }
  std::string operator()(const Record& record) const {
    std::vector<std::string> fields;
    for (const auto& [name, value] : record) fields.push_back(name + ":" + value.text());
    return "{" + join(fields, ",") + "}";
  }
};

}  // namespace

std::optional<double> Value::as_number() const {
  if (const auto* whole = as<std::int64_t>()) return static_cast<double>(*whole);
  if (const auto* real = as<double>()) return *real;
  return std::nullopt;
}

const Value& Value::operator[](std::string_view field) const { return value_of(fields(), field); }

const List& Value::items() const {
  static const List none;
  return as<List>() == nullptr ? none : *as<List>();
}

const Record& Value::fields() const {
  static const Record none;
  return as<Record>() == nullptr ? none : *as<Record>();
}

std::string Value::text() const { return visit(ToText{}); }

bool Value::operator==(const Value& other) const {
  if (data_ == other.data_) return true;
  if (as<List>() != nullptr) return other.as<List>() != nullptr && items() == other.items();
  return as<Record>() != nullptr && other.as<Record>() != nullptr && fields() == other.fields();
}

const Value* find_field(const Record& record, std::string_view name) {
  for (const auto& [field, value] : record) {
    if (field == name) return &value;
  }
  return nullptr;
}

const Value& value_of(const Record& record, std::string_view name) {
  static const Value unknown;
  const Value* found = find_field(record, name);
  return found == nullptr ? unknown : *found;
}

std::vector<std::string> texts_of(const Value& list) {
  std::vector<std::string> texts;
  for (const Value& item : list.items()) texts.push_back(item.text());
  return texts;
}

List pick_fields(const Record& record, const std::vector<std::string>& names) {
  List values;
  for (const std::string& name : names) values.push_back(value_of(record, name));
  return values;
}

std::vector<std::string> field_names(const Record& record) {
  std::vector<std::string> names;
  for (const auto& field : record) names.push_back(field.first);
  return names;
}

std::vector<std::string> names_in_either(const Record& first, const Record& second) {
  std::vector<std::string> names = field_names(first);
  for (const auto& [name, value] : second) {
    if (find_field(first, name) == nullptr) names.push_back(name);
  }
  return names;
}

std::vector<std::string> changed_fields(const Record& old_fields, const Record& new_fields) {
  const auto text = [](const Value* value) { return value == nullptr ? "unset" : value->text(); };
  std::vector<std::string> lines;
  for (const std::string& name : names_in_either(old_fields, new_fields)) {
    const std::string before = text(find_field(old_fields, name));
    const std::string after = text(find_field(new_fields, name));
    if (before != after) lines.push_back(fmt::format("{}: {} -> {}", name, before, after));
  }
  return lines;
}

}  // namespace layer_bench
