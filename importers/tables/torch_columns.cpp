#include "importers/tables/torch_columns.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "importers/source_text.h"
#include "importers/tables/spreadsheet.h"
#include "results/figures.h"
#include "support/statistics.h"
#include "support/text.h"

namespace layer_bench::torch {
namespace {

struct Heading {
  std::string_view words;  // "*" stands for a device, such as CPU, CUDA or XPU
  Type type;
  std::string_view renamed;
};

// One that starts another comes after it.
constexpr std::array kHeadings = std::to_array<Heading>({
    {"Name", Type::kName},
    {"Overload Name", Type::kName},
    {"Self * total %", Type::kPercent, "Self * %"},
    {"Self * total", Type::kTime, "Self *"},
    {"Self * Mem", Type::kSize},
    {"Self * %", Type::kPercent},
    {"Self *", Type::kTime},
    {"* total %", Type::kPercent},
    {"* total", Type::kTime},
    {"* time avg", Type::kTime},
    {"* time", Type::kTime},
    {"* Mem", Type::kSize},
    {"# of Calls", Type::kCount},
    {"Number of Calls", Type::kCount, "# of Calls"},
    {"Calls", Type::kCount, "# of Calls"},
    {"Node ID", Type::kCount},
    {"Input Shapes", Type::kShapes},
    {"Source Location", Type::kSource},
});

constexpr std::string_view kPrefixes = "KMGTP";

// The power of a thousand that "M" and so on stand for; 0 for none.
std::optional<int> power_of(std::string_view prefix) {
  if (prefix.empty()) return 0;
  const std::size_t place = prefix.size() == 1 ? kPrefixes.find(prefix) : std::string_view::npos;
  return place == std::string_view::npos ? std::nullopt
                                         : std::optional(static_cast<int>(place) + 1);
}

std::optional<Column> take_flops_column(Words& words) {
  constexpr std::string_view kEnd = "FLOPs";
  const std::size_t count = words.front() == "Total" && words.size() > 1 ? 2 : 1;
  const std::string_view unit = words[count - 1];
  if (!unit.ends_with(kEnd)) return std::nullopt;
  const std::optional<int> power = power_of(unit.substr(0, unit.size() - kEnd.size()));
  if (!power) return std::nullopt;
  words = words.subspan(count);
  return Column{.name = "Total FLOPs", .type = Type::kFlops, .scale = std::pow(1e3, *power)};
}

std::optional<Value> scaled(std::string_view text, double scale) {
  constexpr int kDigits = 15;  // which drops the tail that scaling leaves
  const std::optional<double> number = plain_number(text);
  if (!number) return std::nullopt;
  return whole_if_exact(rounded(*number * scale, kDigits));
}

std::optional<Value> time_of(std::string_view word) {
  for (const auto& [unit, scale] :
       {std::pair<std::string_view, double>{"us", 1}, {"ms", 1e3}, {"s", 1e6}}) {
    if (word.ends_with(unit)) return scaled(word.substr(0, word.size() - unit.size()), scale);
  }
  return std::nullopt;
}

std::optional<Value> percent_of(std::string_view word) {
  if (lower_case(std::string(word)).starts_with("nan")) return Value();
  if (word == "0") return 0;  // of an asynchronous operator
  return word.ends_with('%') ? scaled(word.substr(0, word.size() - 1), 1) : std::nullopt;
}

std::optional<Value> size_of(Words words) {
  if (words.size() < 2 || !(words[1].ends_with('b') || words[1].ends_with('B'))) {
    return std::nullopt;
  }
  const std::optional<int> power = power_of(words[1].substr(0, words[1].size() - 1));
  return power ? scaled(words[0], std::pow(1024, *power)) : std::nullopt;
}

// A long list of shapes is cut anywhere, and an operator with no inputs has none.
std::size_t words_in_shapes(Words words) {
  if (words.empty() || !words.front().starts_with('[')) return 0;
  const auto is_in_shapes = [](std::string_view word) {
    return word.find_first_not_of("[],0123456789") == std::string_view::npos;
  };
  return std::ranges::find_if_not(words, is_in_shapes) - words.begin();
}

std::optional<Value> one_word_cell(std::string_view word, const Column& column) {
  if (column.type == Type::kPercent) return percent_of(word);
  if (column.type == Type::kTime) return time_of(word);
  if (column.type == Type::kFlops) {
    return word == "--" ? std::optional(Value()) : scaled(word, column.scale);
  }
  const bool is_whole = word.find_first_not_of("-0123456789") == std::string_view::npos;
  return is_whole ? scaled(word, 1) : std::nullopt;
}

}  // namespace

const char* Column::unit() const {
  if (type == Type::kPercent) return "%";
  if (type == Type::kTime) return "us";
  if (type == Type::kSize) return "B";
  return type == Type::kFlops ? "flop" : "";
}

std::optional<Column> take_column(Words& words) {
  if (words.empty()) return std::nullopt;
  for (const Heading& heading : kHeadings) {
    const std::vector<std::string_view> wanted = words_of(heading.words);
    std::string_view device;
    const auto fits = [&](std::string_view pattern, std::string_view word) {
      if (pattern != "*") return pattern == word;
      device = word;
      return std::ranges::all_of(word, [](char letter) { return letter >= 'A' && letter <= 'Z'; });
    };
    if (!std::ranges::equal(wanted, words.first(std::min(wanted.size(), words.size())), fits)) {
      continue;
    }
    words = words.subspan(wanted.size());
    const std::string_view name = heading.renamed.empty() ? heading.words : heading.renamed;
    return Column{.name = replace_all(name, "*", device), .type = heading.type};
  }
  return take_flops_column(words);
}

std::optional<Value> take_cell(Words& words, const Column& column) {
  std::size_t count = 1;
  std::optional<Value> cell;
  if (column.type == Type::kShapes || column.type == Type::kSource || column.type == Type::kName) {
    count = column.type == Type::kShapes ? words_in_shapes(words) : words.size();
    cell = count == 0 ? Value() : text_of(words.first(count));
  } else if (column.type == Type::kSize) {
    count = 2;
    cell = size_of(words);
  } else if (!words.empty()) {
    cell = one_word_cell(words.front(), column);
  }
  if (cell) words = words.subspan(count);
  return cell;
}

std::string text_of(Words words) {
  return words.empty() ? "" : std::string(words.front().begin(), words.back().end());
}

}  // namespace layer_bench::torch
