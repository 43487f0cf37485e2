#include "layers/text.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <cmath>
#include <numeric>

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

std::string unknown_word(std::string_view kind, std::string_view word,
                         const std::vector<std::string>& choices) {
  constexpr std::size_t kLongestUsefulList = 24;
  const std::string* closest = nullptr;
  for (const std::string& choice : choices) {
    if (resembles(word, choice) &&
        (closest == nullptr || edit_distance(word, choice) < edit_distance(word, *closest))) {
      closest = &choice;
    }
  }
  std::string message = fmt::format("unknown {} '{}'", kind, word);
  if (closest != nullptr) return fmt::format("{}; did you mean '{}'?", message, *closest);
  if (choices.empty() || choices.size() > kLongestUsefulList) return message;
  return fmt::format("{}; the choices are {}", message, join(choices, ", "));
}

std::string join(const std::vector<std::string>& parts, std::string_view separator) {
  std::string joined;
  for (const std::string& part : parts) {
    if (&part != parts.data()) joined += separator;
    joined += part;
  }
  return joined;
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
  // The factor treats 9.996 as the 10.0 that it rounds to.
  const int magnitude = static_cast<int>(std::floor(std::log10(std::abs(amount) / 0.9995)));
  return fmt::format("{:.{}f}", amount, std::max(0, 2 - magnitude));
}

}  // namespace layer_bench
