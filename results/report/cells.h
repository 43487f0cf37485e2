#pragma once

#include <optional>
#include <string>
#include <vector>

#include "results/report/report.h"

namespace layer_bench {

using Columns = std::vector<std::string>;

Columns operator+(Columns columns, const Columns& more);

// The seven that follow a time in the published tables: "layer_flops" and so on.
Columns work_columns(const std::string& prefix);

Figure microseconds(std::optional<double> seconds);
Figure percent_of(const Figure& part, const Figure& whole);

// Builds a row of a report's table, and notes where each figure came from.
class Cells {
 public:
  explicit Cells(const Section& section) : section_(&section) {}

  // What is unknown or empty gets no cell.
  Cells& text(const std::string& column, const Value& value);
  Cells& figure(const std::string& column, const Figure& figure);
  // For a finding that is no number, but has a source.
  void add(const std::string& column, const Value& value, bool is_modelled);
  // Of the section's total, and what that lacks.
  Cells& coverage();
  Cells& work(const std::string& prefix, const Work& work);
  Cells& flags(const std::vector<std::string>& names);

  // With its `variant` and `sources`.
  Record row();

 private:
  const Section* section_;
  Record cells_;
  Record sources_;
};

}  // namespace layer_bench
