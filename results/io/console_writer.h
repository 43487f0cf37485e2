#pragma once

#include <ostream>
#include <string>
#include <unordered_map>
#include <vector>

#include "results/cliffs.h"
#include "results/figures.h"
#include "results/run.h"
#include "results/totals.h"

namespace layer_bench {

struct ConsoleStyle {
  bool has_colour = false;
  std::string time_unit;  // empty for the one that suits each time
};

// A table that fits the stream's width, and then totals for each network. With no width, names are
// whole and sentences wrap at 120 columns.
class ConsoleWriter final : public RunWriter {
 public:
  ConsoleWriter(std::ostream& out, const Run& run, ConsoleStyle style);

  void add(const Row& row) override;
  void finish() override;

 private:
  // What the totals need of a case.
  struct CaseFigures {
    LayerTime time;
    Figure flops;
    Figure dram_bytes;
    bool is_disturbed = false;
    bool is_slow_own = false;
    SweptLayer swept;
    std::optional<double> speedup;
  };

  // Time, flops, DRAM, occupancy, bound, roofline; a shorter list leaves the rest out.
  std::string aligned(const std::vector<std::string>& figures,
                      const std::string& marks_of_time = "") const;
  std::string figures_of(const Row& row) const;
  std::size_t room() const;  // right of the names
  void fit_names();
  void print_note(const std::string& text);
  void print_skip(const std::string& name, const Row& row);
  void print_legend();
  void print_line(const std::string& name, const std::string& rest, const char* colour = nullptr,
                  bool wraps = true);
  void print_other_counters(const Row& row);
  void print_engine_notes(const Row& row);
  void print_engines(const Row& row);
  void end_case();
  void print_total(const Variant& variant);
  void print_speedup(const Row& row);
  void print_speedups();
  void print_cliffs();
  void print_end_to_end(const EndToEnd& whole);

  std::ostream& out_;
  const Run& run_;
  ConsoleStyle style_;
  std::size_t width_;
  std::size_t name_width_ = 0;
  bool shows_kernels_ = true;
  std::unordered_map<std::string, std::string> short_names_;    // by case, on a terminal
  std::unordered_map<std::string, std::string> first_skipped_;  // the layer, by reason
  Record other_counters_;                                       // that plugins of one's own declare
  std::vector<Row> latest_rows_;                                // of one case
  std::unordered_map<std::string, CaseFigures> cases_;
  bool has_slow_own_kernel_ = false;
  std::unordered_map<std::string, EndToEnd> end_to_ends_;  // by variant
};

}  // namespace layer_bench
