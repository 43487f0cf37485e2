#pragma once

#include <boost/pfr/core.hpp>
#include <boost/pfr/core_name.hpp>

#include <algorithm>
#include <cmath>
#include <type_traits>

#include "support/named_enum.h"
#include "support/value.h"

namespace layer_bench {

// Turns a plain struct into a Value and back, with its members' names as the keys, so that a stored
// format or a message is declared once:
//
//   struct Visit { double seconds = 0; std::optional<bool> crowded; };
//   to_json(to_value(Visit{.seconds = 2}));  // {"seconds":2.0}
//
// An empty string, vector or optional is left out. A struct may name a Record among its members as
// `kRest`. That holds the keys which have no member, and is written beside the others.

namespace fields {

template <class T>
concept Optional = std::same_as<T, std::optional<typename T::value_type>>;
template <class T>
concept Vector = std::same_as<T, std::vector<typename T::value_type>> && !std::same_as<T, Record>;

// `case` is a keyword.
constexpr std::string_view key_of(std::string_view member) {
  return member == "case_name" ? "case" : member;
}

template <class T>
constexpr bool is_rest(std::string_view member) {
  if constexpr (requires { T::kRest; }) return member == T::kRest;
  return false;
}

}  // namespace fields

template <class T>
std::vector<std::string> keys_of() {
  std::vector<std::string> keys;
  for (const std::string_view member : boost::pfr::names_as_array<T>()) {
    if (!fields::is_rest<T>(member)) keys.emplace_back(fields::key_of(member));
  }
  return keys;
}

template <class T>
Value to_value(const T& object);

template <class T>
Record to_record(const T& object) {
  Record record;
  record.reserve(boost::pfr::tuple_size_v<T>);
  boost::pfr::for_each_field_with_name(object, [&](std::string_view name, const auto& member) {
    if constexpr (requires { member.empty(); }) {
      if (member.empty()) return;
    }
    Value value = to_value(member);
    if (fields::is_rest<T>(name)) return append(record, value.fields());
    if (!value.is_unknown()) record.emplace_back(fields::key_of(name), std::move(value));
  });
  return record;
}

template <class T>
Value to_value(const T& object) {
  if constexpr (fields::Optional<T>) {
    return object ? to_value(*object) : Value();
  } else if constexpr (fields::Vector<T>) {
    List items;
    items.reserve(object.size());
    for (const auto& item : object) items.push_back(to_value(item));
    return items;
  } else if constexpr (std::is_enum_v<T>) {
    return name_of(object);
  } else if constexpr (std::is_aggregate_v<T>) {
    return to_record(object);
  } else {
    return object;
  }
}

// False, and the object stays as it is, if the value has another type. Throws InputError for a word
// that an enum lacks.
template <class T>
bool read_into(T& object, const Value& value);

template <class T>
void read_members(T& object, const Record& record) {
  Record* rest = nullptr;
  std::vector<bool> is_taken(record.size());
  boost::pfr::for_each_field_with_name(object, [&](std::string_view name, auto& member) {
    if constexpr (std::same_as<decltype(member), Record&>) {
      if (fields::is_rest<T>(name)) rest = &member;
      if (rest == &member) return;
    }
    const auto found = std::ranges::find(record, fields::key_of(name), &Record::value_type::first);
    if (found != record.end()) is_taken[found - record.begin()] = read_into(member, found->second);
  });
  if (rest == nullptr) return;
  rest->reserve(std::count(is_taken.begin(), is_taken.end(), false));
  for (std::size_t i = 0; i < record.size(); ++i) {
    if (!is_taken[i] && !record[i].second.is_unknown()) rest->push_back(record[i]);
  }
}

template <class T>
bool read_number(T& object, const Value& value) {
  const std::optional<double> number = value.as_number();
  if (!number || (std::integral<T> && std::abs(*number) >= 0x1p63)) return false;
  if constexpr (std::integral<T>) {
    const auto* whole = value.as<std::int64_t>();
    object = static_cast<T>(whole == nullptr ? std::llround(*number) : *whole);
  } else {
    object = *number;
  }
  return true;
}

template <class T>
bool read_into(T& object, const Value& value) {
  if constexpr (fields::Optional<T>) {
    typename T::value_type known{};
    if (!read_into(known, value)) return false;
    object = std::move(known);
  } else if constexpr (fields::Vector<T>) {
    if (value.as<List>() == nullptr) return false;
    object.resize(value.items().size());
    for (std::size_t i = 0; i < object.size(); ++i) read_into(object[i], value.items()[i]);
  } else if constexpr (std::is_enum_v<T>) {
    object = parse_enum<T>(value.text());
  } else if constexpr (std::is_aggregate_v<T>) {
    if (value.as<Record>() == nullptr) return false;
    read_members(object, value.fields());
  } else if constexpr (std::same_as<T, Value>) {
    object = value;
  } else if constexpr (std::is_arithmetic_v<T> && !std::same_as<T, bool>) {
    return read_number(object, value);
  } else if constexpr (std::same_as<T, std::string>) {
    if (value.is_unknown()) return false;
    object = value.text();
  } else {
    if (value.as<T>() == nullptr) return false;
    object = *value.as<T>();
  }
  return true;
}

template <class T>
T from_value(const Value& value) {
  T object{};
  read_into(object, value);
  return object;
}

}  // namespace layer_bench
