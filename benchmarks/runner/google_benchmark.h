#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "benchmarks/measure/measurement.h"
#include "results/run.h"

// Google Benchmark orders the cases, repeats them, and works out their aggregates.
namespace layer_bench {

struct RepetitionFlags {
  int repetitions = 1;
  bool random_interleaving = false;
  bool report_aggregates_only = false;
  bool display_aggregates_only = false;
  std::string time_unit;  // empty for its default
  int verbosity = 0;
};

struct BenchmarkHooks {
  std::function<Measurement(std::size_t case_index)> next_repetition;
  std::function<void(const Row&)> display;
  std::function<void(const Row&)> file;
};

// Registers and runs the cases. Rows list their counters in the order of `metrics`.
void run_benchmarks(std::span<const std::string> cases, const RepetitionFlags& flags,
                    const std::vector<CounterColumn>& metrics, const BenchmarkHooks& hooks);

// What Google Benchmark's own run files say about the machine.
Record google_benchmark_context(const std::string& executable);

}  // namespace layer_bench
