#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "results/run.h"

// How numbers are written.
namespace layer_bench {

// "1.23 ms". With no unit, the one that suits the time.
std::string time_text(double seconds, std::string_view unit = "");

// As PyTorch's profiler writes them: "8.923ms".
std::string microseconds_text(double amount);

// So that a count is written with no decimal point.
Value whole_if_exact(double number);

// A number that knows whether it is known, and whether it is modelled.
struct Figure {
  std::optional<double> value;
  bool is_modelled = false;

  static Figure counter(const Row& row, std::string_view metric);
  static Figure dram_bytes(const Row& row);

  // Unknown or modelled if either part is.
  Figure operator+(const Figure& other) const;
  Figure operator*(const Figure& other) const;
  // Also unknown if the divisor is 0.
  Figure operator/(const Figure& divisor) const;

  // "-" if unknown, and after a "~" if modelled.
  std::string with_prefix(std::string_view unit = "") const;
  std::string as_percent() const;
  std::string as_flag(std::string_view if_set, std::string_view if_clear) const;
};

}  // namespace layer_bench
