#pragma once

#include <string>
#include <vector>

#include "benchmarks/measure/measurement.h"
#include "results/run.h"

namespace layer_bench {

struct RepetitionFlags {
  int repetitions = 1;
  bool random_interleaving = false;
  bool report_aggregates_only = false;
  bool display_aggregates_only = false;
  std::string time_unit;  // empty for its default
  int verbosity = 0;
};

// Where a run's rows go. Google Benchmark's flags can keep some from the display or from the file.
class RowSink {
 public:
  virtual ~RowSink() = default;
  virtual void show_progress(double /*fraction_done*/, const std::string& /*activity*/) {}
  virtual void display(const Row& /*row*/) {}
  virtual void store(const Row& row) = 0;
};

struct RowKeeper final : RowSink {
  void store(const Row& row) override { rows.push_back(row); }

  std::vector<Row> rows;
};

// Its flags are global, so this comes before each run.
void initialize_google_benchmark(const RepetitionFlags& flags);

// Registers the case with Google Benchmark, which repeats it, works out its aggregates and reports
// its rows. They list their counters in the order of `units`.
void report_case(const std::string& name, std::size_t index, std::vector<Measurement> repetitions,
                 const Record& units, RowSink& sink);

// What Google Benchmark's own run files say about the machine.
Record google_benchmark_context(const std::string& executable);

}  // namespace layer_bench
