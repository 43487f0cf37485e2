#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace layer_bench {

// "unknown op 'cnov'; did you mean 'conv'?", or the list of choices when none is close.
std::string unknown_word(std::string_view kind, std::string_view word,
                         const std::vector<std::string>& choices);

std::string join(const std::vector<std::string>& parts, std::string_view separator);

// Three significant digits and a decimal prefix: 1234567 gives "1.23 M".
std::string with_prefix(double amount);

inline std::string bytes_text(std::int64_t bytes) {
  return with_prefix(static_cast<double>(bytes)) + "B";
}

// Fixed notation with at least three significant digits: "0.00123", "12.3", "1234".
std::string three_digits(double amount);

}  // namespace layer_bench
