#pragma once

#include <concepts>
#include <cstdint>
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
// so that records read like the JSON that they become.
class Value {
 public:
  using Data = std::variant<std::monostate, bool, std::int64_t, double, std::string, List, Record>;

  Value() = default;  // unknown
  Value(bool flag) : data_(flag) {}
  Value(std::integral auto number) : data_(static_cast<std::int64_t>(number)) {}
  Value(double number) : data_(number) {}
  Value(const char* text) : data_(std::string(text)) {}
  Value(std::string text) : data_(std::move(text)) {}
  Value(List list) : data_(std::move(list)) {}
  Value(Record record) : data_(std::move(record)) {}
  template <class T>
  Value(const std::vector<T>& items) : data_(List(items.begin(), items.end())) {}
  template <class T>
  Value(const std::optional<T>& known) : Value(known ? Value(*known) : Value()) {}

  // Null if it holds another type.
  template <class T>
  const T* as() const {
    return std::get_if<T>(&data_);
  }
  bool is_unknown() const { return std::holds_alternative<std::monostate>(data_); }
  std::optional<double> as_number() const;
  const Data& data() const { return data_; }

  // For reading what a file holds. Each gives nothing if the value has another type.
  const Value& operator[](std::string_view field) const;
  const List& items() const;
  const Record& fields() const;

  // As a person would type it: "3", "same", "[1,7]", "{kernel:3}".
  std::string text() const;

  bool operator==(const Value& other) const;

 private:
  Data data_;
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

// Of a list's items.
std::vector<std::string> texts_of(const Value& list);

std::vector<std::string> field_names(const Record& record);

// The named fields' values, in that order; a missing one is unknown.
List pick_fields(const Record& record, const std::vector<std::string>& names);

std::vector<std::string> names_in_either(const Record& first, const Record& second);

// "ONEDNN_MAX_CPU_ISA: unset -> SSE41", for each field that differs.
std::vector<std::string> changed_fields(const Record& old_fields, const Record& new_fields);

inline void append(Record& record, const Record& more) {
  record.insert(record.end(), more.begin(), more.end());
}

}  // namespace layer_bench
