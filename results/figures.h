#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "results/run.h"

// How the console writes numbers.
namespace layer_bench {

// "1.23 ms". With no unit, the one that suits the time.
std::string time_text(double seconds, std::string_view unit = "");

// A number that knows whether it is known, and whether it is modelled.
struct Figure {
  std::optional<double> value;
  bool is_modelled = false;

  static Figure counter(const Row& row, std::string_view metric);
  static Figure dram_bytes(const Row& row);

  // Unknown or modelled if either part is.
  Figure operator+(const Figure& other) const;

  // "-" if unknown, and after a "~" if modelled.
  std::string with_prefix(std::string_view unit = "") const;
  std::string as_percent() const;
  std::string as_flag(std::string_view if_set, std::string_view if_clear) const;
};

}  // namespace layer_bench
