#include "support/text.h"

#include <boost/algorithm/string/replace.hpp>
#include <boost/algorithm/string/trim.hpp>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <cmath>
#include <numeric>
#include <ranges>

namespace layer_bench {
namespace {

// Edits from one word to the other, ignoring case. Swapping two neighbours counts as one.
std::size_t edit_distance(std::string_view from, std::string_view to) {
  const auto same = [&](std::size_t i, std::size_t j) {
    return std::tolower(static_cast<unsigned char>(from[i - 1])) ==
           std::tolower(static_cast<unsigned char>(to[j - 1]));
  };
  std::vector<std::size_t> before_last(to.size() + 1);
  std::vector<std::size_t> last(to.size() + 1);
  std::iota(last.begin(), last.end(), 0);
  for (std::size_t i = 1; i <= from.size(); ++i) {
    std::vector<std::size_t> row(to.size() + 1, i);
    for (std::size_t j = 1; j <= to.size(); ++j) {
      row[j] = std::min({last[j] + 1, row[j - 1] + 1, last[j - 1] + (same(i, j) ? 0 : 1)});
      if (i > 1 && j > 1 && same(i, j - 1) && same(i - 1, j)) {
        row[j] = std::min(row[j], before_last[j - 2] + 1);
      }
    }
    before_last = std::move(last);
    last = std::move(row);
  }
  return last.back();
}

// A slip of the finger, or a longer form of the word such as "padding" for "pad".
bool resembles(std::string_view word, std::string_view choice) {
  const bool one_holds_the_other =
      std::min(word.size(), choice.size()) >= 3 &&
      (word.find(choice) != std::string_view::npos || choice.find(word) != std::string_view::npos);
  return one_holds_the_other ||
         edit_distance(word, choice) <= std::max<std::size_t>(1, word.size() / 3);
}

}  // namespace

std::string suggestion(std::string_view word, const std::vector<std::string>& choices) {
  constexpr std::size_t kLongestUsefulList = 40;
  const std::string* closest = nullptr;
  for (const std::string& choice : choices) {
    if (resembles(word, choice) &&
        (closest == nullptr || edit_distance(word, choice) < edit_distance(word, *closest))) {
      closest = &choice;
    }
  }
  if (closest != nullptr) return fmt::format("; did you mean '{}'?", *closest);
  if (choices.empty() || choices.size() > kLongestUsefulList) return "";
  return "; the choices are " + join(choices, ", ");
}

std::string unknown_word(std::string_view kind, std::string_view word,
                         const std::vector<std::string>& choices) {
  return fmt::format("unknown {} '{}'{}", kind, word, suggestion(word, choices));
}

std::string join(const std::vector<std::string>& parts, std::string_view separator) {
  return fmt::to_string(fmt::join(parts, separator));
}

std::vector<std::string> parts_of(std::string_view text, char separator) {
  std::vector<std::string> parts;
  for (const auto part : std::views::split(text, separator)) {
    parts.emplace_back(part.begin(), part.end());
  }
  return parts;
}

std::string replace_all(std::string_view text, std::string_view from, std::string_view to) {
  return boost::replace_all_copy(std::string(text), from, to);
}

std::string on_one_line(std::string text) {
  std::ranges::replace_if(text, [](unsigned char c) { return c < ' '; }, ' ');
  return text;
}

std::string shortened(const std::string& text, std::size_t width) {
  if (text.size() <= width) return text;
  std::size_t end = width - 3;
  const auto continues_a_character = [](unsigned char byte) { return (byte & 0xC0U) == 0x80U; };
  while (end > 0 && continues_a_character(text[end])) --end;
  return text.substr(0, end) + "...";
}

std::string lower_case(std::string text) {
  std::ranges::transform(text, text.begin(), [](unsigned char c) { return std::tolower(c); });
  return text;
}

std::string_view trimmed(std::string_view text) {
  const auto kept = boost::trim_copy_if(boost::make_iterator_range(text),
                                        [](char c) { return c == ' ' || c == '\t'; });
  return {kept.begin(), kept.end()};
}

std::string without_trailing_spaces(std::string text) {
  text.erase(text.find_last_not_of(' ') + 1);
  return text;
}

std::vector<std::string> wrap(std::string_view text, std::size_t width) {
  const auto continues_character = [](unsigned char byte) { return (byte & 0xc0U) == 0x80U; };
  std::vector<std::string> lines;
  while (text.size() > width) {
    std::size_t end = text.rfind(' ', width);
    const bool at_space = end != std::string_view::npos && end > 0;
    if (!at_space) end = width;
    while (end > 1 && continues_character(text[end])) --end;
    lines.emplace_back(text.substr(0, end));
    text.remove_prefix(at_space ? end + 1 : end);
  }
  lines.emplace_back(text);
  return lines;
}

std::string function_name(const std::string& signature) {
  std::string bare = replace_all(signature, "(anonymous namespace)", "");
  bare.resize(std::min(bare.size(), bare.find_first_of("<(")));
  return bare.substr(bare.find_last_of(": ") + 1);
}

std::string counted(std::int64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string shell_command(const std::vector<std::string>& words) {
  const auto is_plain = [](unsigned char c) {
    return std::isalnum(c) != 0 ||
           std::string_view("_-+=.,/:@%").find(static_cast<char>(c)) != std::string_view::npos;
  };
  std::vector<std::string> quoted;
  for (const std::string& word : words) {
    const bool needs_quotes = word.empty() || !std::ranges::all_of(word, is_plain);
    quoted.push_back(needs_quotes ? "'" + replace_all(word, "'", R"('\'')") + "'" : word);
  }
  return join(quoted, " ");
}

std::string with_prefix(double amount) {
  constexpr std::array kPrefixes{"", "k", "M", "G", "T", "P", "E"};
  std::size_t prefix = 0;
  for (; amount >= 999.5 && prefix + 1 < kPrefixes.size(); ++prefix) amount /= 1000;
  if (prefix == 0) return fmt::format("{:.3g} ", amount);
  return fmt::format("{} {}", three_digits(amount), kPrefixes.at(prefix));
}

std::string three_digits(double amount) {
  if (amount == 0) return "0";
  if (!std::isfinite(amount)) return fmt::to_string(amount);
  // The factor treats 9.996 as the 10.0 that it rounds to.
  const int magnitude = static_cast<int>(std::floor(std::log10(std::abs(amount) / 0.9995)));
  return fmt::format("{:.{}f}", amount, std::max(0, 2 - magnitude));
}

}  // namespace layer_bench
