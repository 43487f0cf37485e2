#pragma once

#include <ostream>
#include <string>
#include <vector>

#include "results/end_to_end.h"
#include "results/run.h"
#include "results/totals.h"

namespace layer_bench {

struct ConsoleStyle {
  bool has_colour = false;
  std::string time_unit;  // empty for the one that suits each time
};

// A table of at most 120 columns, and then totals for each network.
class ConsoleWriter final : public RunWriter {
 public:
  ConsoleWriter(std::ostream& out, const RunHeader& header, ConsoleStyle style);

  void add(const Row& row) override;
  void finish(const std::vector<Record>& views) override;

 private:
  // Time, flops, DRAM, occupancy, bound, roofline; a shorter list leaves the rest out.
  std::string aligned(const std::vector<std::string>& figures) const;
  std::string figures_of(const Row& row) const;
  std::size_t room() const;  // right of the names
  void print_line(const std::string& name, const std::string& rest, const char* colour = nullptr);
  void print_other_counters(const Row& row);
  void print_fallback(const Row& row);
  void print_engines(const Row& row);
  void print_total(const Total& total);
  void print_end_to_end(const std::string& variant, const Value& figures);

  std::ostream& out_;
  ConsoleStyle style_;
  std::size_t name_width_;
  std::vector<CounterColumn> other_counters_;  // that plugins of one's own declare
  Totals totals_;
  bool has_slow_own_kernel_ = false;
  EndToEnds end_to_ends_;
};

}  // namespace layer_bench
