#include "benchmarks/cases/filter.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "support/errors.h"

namespace layer_bench {

Filter::Filter(const std::string& pattern, const std::string& source)
    : pattern_(pattern), is_negated_(pattern.starts_with('-')) {
  const std::string text = pattern == "all" ? "" : pattern.substr(is_negated_ ? 1 : 0);
  auto compiled = std::make_unique<regex_t>();
  if (const int status = regcomp(compiled.get(), text.c_str(), REG_EXTENDED | REG_NOSUB)) {
    std::array<char, 256> cause{};
    regerror(status, compiled.get(), cause.data(), cause.size());
    throw InputError(
        fmt::format("{} '{}' is not a regular expression: {}", source, pattern, cause.data()));
  }
  expression_.reset(compiled.release(), [](regex_t* expression) {
    regfree(expression);
    delete expression;
  });
}

bool Filter::selects(const std::string& case_name) const {
  const auto matches = [&](const std::string& name) {
    return regexec(expression_.get(), name.c_str(), 0, nullptr, 0) == 0;
  };
  return (matches(case_name) || matches(case_name + std::string(kRowSuffix))) != is_negated_;
}

bool Filter::selects_any(const std::vector<std::string>& names) const {
  const auto is_selected = [&](const std::string& name) { return selects(name); };
  return is_negated_ ? std::ranges::all_of(names, is_selected)
                     : std::ranges::any_of(names, is_selected);
}

std::optional<Filter> Filter::before(const std::string& mark) const {
  const std::size_t end = pattern_.find(mark);
  if (end == std::string::npos) return std::nullopt;
  const bool can_be_cut = !is_negated_ && pattern_.find_first_of("|(") == std::string::npos;
  return Filter(can_be_cut ? pattern_.substr(0, end + mark.size()) : "");
}

std::string Filter::only(const std::string& case_name) {
  std::string pattern = "^";
  for (const char letter : case_name) {
    if (std::string_view(R"(\.[()*+?{|^$)").find(letter) != std::string_view::npos) pattern += '\\';
    pattern += letter;
  }
  return pattern + "$";
}

}  // namespace layer_bench
