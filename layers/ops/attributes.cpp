#include "layers/ops/attributes.h"

#include <fmt/format.h>

#include <algorithm>

namespace layer_bench {
namespace {

std::size_t axis_of(const Value& value, std::size_t rank, const std::string& key) {
  const auto count = static_cast<std::int64_t>(rank);
  const std::int64_t axis = integer_at_least(-count, value, key);
  if (axis >= count) {
    throw AttributeError(key,
                         fmt::format("is {}, but the input's last axis is {}", axis, count - 1));
  }
  return (axis + count) % count;
}

}  // namespace

std::int64_t integer_at_least(std::int64_t least, const Value& value, const std::string& key) {
  const auto* number = value.as<std::int64_t>();
  if (number == nullptr) {
    const char* point = value.as<double>() != nullptr ? " (a decimal)" : "";
    throw AttributeError(key,
                         fmt::format("must be a whole number, not '{}'{}", value.text(), point));
  }
  if (*number < least) {
    throw AttributeError(key, fmt::format("must be at least {}, not {}", least, *number));
  }
  return *number;
}

const Value& Attributes::required(const std::string& key) const {
  const Value* value = find(key);
  if (value == nullptr) throw AttributeError(key, "is missing");
  return *value;
}

bool Attributes::flag(const std::string& key, bool fallback) const {
  const Value* value = find(key);
  if (value == nullptr) return fallback;
  if (const auto* flag = value->as<bool>()) return *flag;
  const std::string word = lower_case(value->text());
  if (word == "yes" || word == "on" || word == "1") return true;
  if (word == "no" || word == "off" || word == "0") return false;
  throw AttributeError(key, fmt::format("must be true or false, not '{}'", value->text()));
}

double Attributes::number(const std::string& key, std::optional<double> fallback) const {
  if (fallback && find(key) == nullptr) return *fallback;
  if (const std::optional<double> number = required(key).as_number()) return *number;
  throw AttributeError(key, fmt::format("must be a number, not '{}'", required(key).text()));
}

double Attributes::positive_number(const std::string& key, double fallback) const {
  const Value* value = find(key);
  const double number = value == nullptr ? fallback : value->as_number().value_or(0);
  if (number > 0) return number;
  throw AttributeError(key,
                       fmt::format("must be a number above 0, not '{}'", required(key).text()));
}

std::int64_t Attributes::count(const std::string& key, std::optional<std::int64_t> fallback) const {
  if (fallback && find(key) == nullptr) return *fallback;
  return integer_at_least(1, required(key), key);
}

std::int64_t Attributes::count_or_0(const std::string& key) const {
  return find(key) == nullptr ? 0 : integer_at_least(0, required(key), key);
}

std::vector<std::int64_t> Attributes::integers(const std::string& key) const {
  const Value& value = required(key);
  const auto* list = value.as<List>();
  if (list == nullptr || list->empty()) {
    throw AttributeError(key, fmt::format("must be a list of numbers, not '{}'", value.text()));
  }
  std::vector<std::int64_t> numbers;
  for (const Value& item : *list) {
    numbers.push_back(integer_at_least(kAnyNumber, item, key));
  }
  return numbers;
}

Shape Attributes::per_dimension(const std::string& key, std::size_t dimensions,
                                const std::optional<Shape>& fallback, std::int64_t least) const {
  if (fallback && find(key) == nullptr) return *fallback;
  const Value& value = required(key);
  const List items = value.as<List>() != nullptr ? *value.as<List>() : List(dimensions, value);
  if (items.size() != dimensions) {
    throw AttributeError(key,
                         fmt::format("has {} values for {} dimensions", items.size(), dimensions));
  }
  Shape counts;
  for (const Value& item : items) counts.push_back(integer_at_least(least, item, key));
  return counts;
}

Shape Attributes::shape(const std::string& key) const {
  Shape sizes = integers(key);
  for (const std::int64_t size : sizes) integer_at_least(1, size, key);
  if (sizes.size() > kMaxRank) {
    throw AttributeError(key, fmt::format("has at most {} sizes", kMaxRank));
  }
  product(sizes);  // throws on overflow
  return sizes;
}

std::size_t Attributes::axis(const std::string& key, std::size_t rank,
                             std::int64_t fallback) const {
  if (const Value* value = find(key)) return axis_of(*value, rank, key);
  return axis_of(fallback, rank, key);
}

std::vector<std::size_t> Attributes::axes(const std::string& key, std::size_t rank) const {
  const Value& value = required(key);
  std::vector<std::size_t> axes;
  for (const Value& item : value.as<List>() != nullptr ? *value.as<List>() : List(1, value)) {
    axes.push_back(axis_of(item, rank, key));
    if (std::ranges::count(axes, axes.back()) > 1) throw AttributeError(key, "names an axis twice");
  }
  return axes;
}

}  // namespace layer_bench
