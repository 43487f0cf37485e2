#pragma once

#include <charconv>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace layer_bench {

// "; did you mean 'conv'?", or the list of choices when none is close, or nothing if it is long.
std::string suggestion(std::string_view word, const std::vector<std::string>& choices);

// "unknown op 'cnov'", with the suggestion.
std::string unknown_word(std::string_view kind, std::string_view word,
                         const std::vector<std::string>& choices);

std::string join(const std::vector<std::string>& parts, std::string_view separator);

std::vector<std::string> parts_of(std::string_view text, char separator);
std::string replace_all(std::string_view text, std::string_view from, std::string_view to);
std::string without_trailing_spaces(std::string text);
// With spaces in place of control characters.
std::string on_one_line(std::string text);
// At most that many bytes, the last three of them dots if it had more.
std::string shortened(const std::string& text, std::size_t width);
std::string lower_case(std::string text);
// Without the spaces and tabs at its ends.
std::string_view trimmed(std::string_view text);

// Lines of at most `width` bytes, broken at spaces where there are any.
std::vector<std::string> wrap(std::string_view text, std::size_t width);

// None unless the whole text is one such number. No locale affects it.
template <class Number>
std::optional<Number> number_in(std::string_view text) {
  Number number{};
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  return error == std::errc() && end == text.end() ? std::optional(number) : std::nullopt;
}

// "void a::(anonymous namespace)::b<int>(int)" gives "b".
std::string function_name(const std::string& signature);

// "1 layer", "2 layers"
std::string counted(std::int64_t count, std::string_view noun);

// The words as one command that a shell splits into them again.
std::string shell_command(const std::vector<std::string>& words);

// Three significant digits and a decimal prefix: 1234567 gives "1.23 M".
std::string with_prefix(double amount);

inline std::string bytes_text(std::int64_t bytes) {
  return with_prefix(static_cast<double>(bytes)) + "B";
}

// Fixed notation with at least three significant digits: "0.00123", "12.3", "1234".
std::string three_digits(double amount);

}  // namespace layer_bench
