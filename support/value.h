#pragma once

#include <concepts>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

namespace layer_bench {

class Value;
using List = std::vector<Value>;
using Record = std::vector<std::pair<std::string, Value>>;  // keeps the order of its fields

// What a parameter, an attribute, a table cell or a field of a row holds. It converts implicitly,
// so that records read like the JSON that they become. Copies share a list or a record, which never
// changes.
class Value {
 public:
  Value() = default;  // unknown
  Value(bool flag) : data_(flag) {}
  Value(std::integral auto number) : data_(static_cast<std::int64_t>(number)) {}
  Value(double number) : data_(number) {}
  Value(const char* text) : data_(std::string(text)) {}
  Value(std::string text) : data_(std::move(text)) {}
  Value(List list) : data_(std::make_shared<const List>(std::move(list))) {}
  Value(Record record) : data_(std::make_shared<const Record>(std::move(record))) {}
  template <class T>
  Value(const std::vector<T>& items) : Value(List(items.begin(), items.end())) {}
  template <class T>
  Value(const std::optional<T>& known) : Value(known ? Value(*known) : Value()) {}

  // Null if it holds another type.
  template <class T>
  const T* as() const {
    if constexpr (std::same_as<T, List> || std::same_as<T, Record>) {
      const auto* shared = std::get_if<std::shared_ptr<const T>>(&data_);
      return shared == nullptr ? nullptr : shared->get();
    } else {
      return std::get_if<T>(&data_);
    }
  }
  bool is_unknown() const { return std::holds_alternative<std::monostate>(data_); }
  std::optional<double> as_number() const;
  // Calls the visitor with what it holds: std::monostate if it is unknown.
  auto visit(const auto& visitor) const {
    return std::visit(
        [&](const auto& held) {
          if constexpr (requires { held.get(); }) {
            return visitor(*held);
          } else {
            return visitor(held);
          }
        },
        data_);
  }

  // For reading what a file holds. Each gives nothing if the value has another type.
  const Value& operator[](std::string_view field) const;
  const List& items() const;
  const Record& fields() const;

  // As a person would type it: "3", "same", "[1,7]", "{kernel:3}".
  std::string text() const;

  bool operator==(const Value& other) const;

 private:
  std::variant<std::monostate, bool, std::int64_t, double, std::string, std::shared_ptr<const List>,
               std::shared_ptr<const Record>>
      data_;
};

// Up to here a double holds every whole number.
constexpr double kLargestExact = 0x1p53;
// Files write "to the end" as the largest int64, which no double equals.
constexpr double within_exact(double number) {
  if (number < -kLargestExact) return -kLargestExact;
  return number > kLargestExact ? kLargestExact : number;
}

// Null if the record has no such field.
const Value* find_field(const Record& record, std::string_view name);

// Unknown if it has none.
const Value& value_of(const Record& record, std::string_view name);

// Empty if it has none.
inline std::string field_text(const Record& record, std::string_view name) {
  return value_of(record, name).text();
}

// Of a list's items.
std::vector<std::string> texts_of(const Value& list);

std::vector<std::string> field_names(const Record& record);

// The named fields' values, in that order; a missing one is unknown.
List pick_fields(const Record& record, const std::vector<std::string>& names);

std::vector<std::string> names_in_either(const Record& first, const Record& second);

// "ONEDNN_MAX_CPU_ISA: unset -> SSE41", for each field that differs.
std::vector<std::string> changed_fields(const Record& old_fields, const Record& new_fields);

// An unknown value removes the field.
inline void set_field(Record& record, const std::string& name, const Value& value) {
  std::erase_if(record, [&](const auto& field) { return field.first == name; });
  if (!value.is_unknown()) record.emplace_back(name, value);
}

inline void append(Record& record, const Record& more) {
  record.insert(record.end(), more.begin(), more.end());
}

}  // namespace layer_bench
