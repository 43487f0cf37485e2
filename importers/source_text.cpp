#include "importers/source_text.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <ranges>

#include "support/text.h"

namespace layer_bench {
namespace {

// A terminal's log has them: escape, "[", digits and semicolons, and a letter.
std::string without_colours(std::string_view text) {
  std::string plain;
  for (std::size_t start = text.find("\x1b["); start != std::string_view::npos;
       start = text.find("\x1b[")) {
    plain += text.substr(0, start);
    text.remove_prefix(std::min(text.size() - 1, text.find_first_not_of("0123456789;", start + 2)) +
                       1);
  }
  return plain.append(text);
}

}  // namespace

SourceText::SourceText(const std::string& text, std::string origin) : origin_(std::move(origin)) {
  constexpr std::int64_t kMostLines = 2'000'000;
  if (std::ranges::count(text, '\n') > kMostLines) {
    throw InputError(fmt::format("{}: it has over {} lines", origin_, kMostLines));
  }
  std::string plain = without_colours(text);
  // Browsers and spreadsheets put in no-break spaces and true minus signs.
  for (const auto& [from, to] : {std::pair{"\u00a0", " "}, {"\u202f", " "}, {"\u2212", "-"}}) {
    plain = replace_all(plain, from, to);
  }
  for (const auto line : std::views::split(plain, '\n')) {
    lines_.emplace_back(line.begin(), line.end());
  }
}

InputError SourceText::error_at(std::size_t line_number, const std::string& cause) const {
  return InputError{fmt::format("{}:{}: {}", origin_, line_number, cause)};
}

std::vector<std::string_view> words_of(std::string_view text) {
  std::vector<std::string_view> words;
  while (!(text = trimmed(text)).empty()) {
    words.push_back(text.substr(0, text.find_first_of(" \t")));
    text.remove_prefix(words.back().size());
  }
  return words;
}

LinePrefix::LinePrefix(std::string_view of_header) : text_(trimmed(of_header)) {}

// Its digits may differ, as a timestamp's do.
std::string_view LinePrefix::removed_from(std::string_view line) const {
  const std::string_view rest = trimmed(line);
  const auto are_alike = [](unsigned char one, unsigned char other) {
    return one == other || (std::isdigit(one) != 0 && std::isdigit(other) != 0);
  };
  const bool has_it = std::ranges::equal(rest.substr(0, text_.size()), text_, are_alike);
  return has_it ? trimmed(rest.substr(text_.size())) : rest;
}

}  // namespace layer_bench
