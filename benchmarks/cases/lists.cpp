#include "benchmarks/cases/lists.h"

#include <fmt/format.h>

#include <charconv>
#include <optional>

#include "layers/yaml/expression.h"
#include "support/errors.h"
#include "support/text.h"

namespace layer_bench {
namespace {

struct Range {
  std::int64_t first = 0;
  std::int64_t last = 0;
  bool multiplies = false;
  std::int64_t step = 1;
};

// Nothing unless the text starts as a range does.
std::optional<Range> read_range(const std::string& flag, const std::string& text) {
  std::string_view rest = text;
  const auto take_number = [&](std::int64_t& number) {
    const auto [end, error] = std::from_chars(rest.begin(), rest.end(), number);
    rest = {end, rest.end()};
    return error == std::errc();
  };
  const auto take = [&](std::string_view sign) {
    const bool found = rest.starts_with(sign);
    if (found) rest.remove_prefix(sign.size());
    return found;
  };
  Range range;
  if (!take_number(range.first) || !take("..")) return std::nullopt;
  bool is_valid = take_number(range.last);
  range.multiplies = take("x");
  if (range.multiplies || take("+")) is_valid &= take_number(range.step);
  const bool rises = range.multiplies ? range.first > 0 && range.step > 1 : range.step > 0;
  if (!is_valid || !rest.empty() || !rises || range.last < range.first) {
    throw InputError(
        fmt::format("{}: '{}' is not a rising range such as 1..4, 1..64x2 or 3..9+2", flag, text));
  }
  return range;
}

void append_range(const std::string& flag, const Range& range, List& values) {
  constexpr std::size_t kMostValues = 1'000'000;
  bool overflows = false;
  for (std::int64_t value = range.first; !overflows && value <= range.last;) {
    if (values.size() == kMostValues) {
      throw InputError(fmt::format("{} has over {} values", flag, kMostValues));
    }
    values.emplace_back(value);
    overflows = range.multiplies ? __builtin_mul_overflow(value, range.step, &value)
                                 : __builtin_add_overflow(value, range.step, &value);
  }
}

}  // namespace

std::vector<std::string> split_lists(const std::string& flag,
                                     const std::vector<std::string>& lists) {
  std::vector<std::string> items;
  for (const std::string& list : lists) {
    int depth = 0;
    std::size_t start = 0;
    for (std::size_t i = 0; i <= list.size(); ++i) {
      if (i < list.size() && (list[i] != ',' || depth > 0)) {
        depth += static_cast<int>(list[i] == '[') - static_cast<int>(list[i] == ']');
        continue;
      }
      items.emplace_back(trimmed(list.substr(start, i - start)));
      if (items.back().empty()) throw InputError(fmt::format("{}: '{}' lacks a value", flag, list));
      start = i + 1;
    }
  }
  return items;
}

List parse_values(const std::string& flag, const std::vector<std::string>& lists) {
  const yaml::Node place{.place = flag};
  for (const std::string& list : lists) place.blame([&] { yaml::refuse_grouped_digits(list); });
  List values;
  for (const std::string& item : split_lists(flag, lists)) {
    if (const std::optional<Range> range = read_range(flag, item)) {
      append_range(flag, *range, values);
    } else {
      values.push_back(
          evaluate(yaml::parse(item, flag), yaml::no_variables, yaml::Division::kExact));
    }
  }
  return values;
}

}  // namespace layer_bench
