#pragma once

#include <optional>
#include <string>
#include <vector>

#include "support/named_enum.h"
#include "support/value.h"

namespace layer_bench {

// The structs here are the rows of a run file, key for key: see support/fields.h. docs/results.md
// says what each key means.

// What Google Benchmark adds to a case's name.
constexpr std::string_view kRowSuffix = "/manual_time";

enum class Outcome : std::uint8_t { kMeasured, kSkipped, kFailed };
inline EnumWords words_of(Outcome /*enum*/) {
  return {"outcome", {"measured", "skipped", "failed"}};
}

struct KernelFields {
  static constexpr auto kRest = "counters";

  std::string name;
  std::vector<std::int64_t> grid;
  std::vector<std::int64_t> block;
  std::optional<std::int64_t> registers;
  std::optional<std::int64_t> shared_bytes;
  std::optional<std::int64_t> launches;  // in a trace, over all the calls of its layer
  Record counters;
  Value sources;
  Value counter_samples;
  Value other_columns;  // of an imported table
  std::vector<std::string> flags;
};

struct EngineFields {
  std::string name;
  std::optional<double> seconds;
  std::optional<std::int64_t> workspace_bytes;
  std::optional<double> build_seconds;
  std::string message;
};

// See results/probes.h.
struct ProbeFields {
  std::optional<double> compute;
  std::optional<double> integer;
  std::optional<double> memory;
  std::optional<double> launch;
};

struct VisitFields {
  double time_ratio = 1;
  bool crowded = false;
  std::optional<ProbeFields> probes;
};

// What each row of a profile says about its whole network.
struct EndToEnd {
  std::string variant;
  double seconds = 0;
  std::optional<double> noise;
  std::optional<double> host_seconds;
  std::optional<double> graph_seconds;
  std::optional<double> layers_seconds;
  std::optional<double> alone_seconds;
  std::int64_t memory_bytes = 0;
  std::int64_t weight_bytes = 0;
  std::int64_t left_out = 0;
  std::string weights;
  bool verified = false;
};

// What a row holds under `layer`: which case it is of, and how that ran. A new member becomes a key
// of the run file, a column of the CSV, and a part of the journal and of the workers' messages.
struct LayerFields {
  static constexpr auto kRest = "others";

  // These need no measuring, and are all that a view has.
  std::string case_name;
  std::string network;
  std::optional<std::vector<std::string>> variants;
  std::string name;
  std::string op;
  std::string module;
  std::string module_type;
  std::optional<std::int64_t> index;
  Value input_shapes;
  Value output_shapes;
  Value attributes;
  std::optional<std::int64_t> params;
  std::optional<std::int64_t> macs;
  std::optional<std::int64_t> flops;
  std::optional<std::int64_t> bytes;
  std::string source_name;
  std::int64_t calls = 1;
  std::vector<std::string> fused_layers;
  std::string dtype;
  std::optional<std::int64_t> batch;
  std::string point;
  Value set;
  Record others;  // the other options, the parameters, and what only an imported table has
  std::string command;

  std::optional<bool> verified;
  std::string layout;
  std::string engine;
  std::vector<KernelFields> kernels;
  std::optional<bool> reference_kernel;
  std::optional<bool> transform_kernel;
  std::optional<bool> own_kernel;
  std::optional<bool> slow_own_kernel;
  std::string fallback;
  std::string activations;  // of a product with narrow weights: the type that it multiplies them in
  std::optional<bool> quantizes_activations;  // within its time
  std::optional<std::int64_t> workspace_bytes;
  Value memory;
  std::optional<double> build_seconds;
  std::vector<EngineFields> engines;
  std::string limiter;
  std::optional<std::int64_t> samples;
  std::optional<double> noise;
  std::optional<bool> disturbed;
  std::optional<double> sm_clock_hz;
  std::optional<bool> throttled;
  std::vector<VisitFields> visits;
  std::string shared_with;
  Value sources;
  Value counter_samples;
  std::optional<std::vector<std::string>> warnings;
  std::optional<double> alone_seconds;
  std::optional<double> output_rms;
  std::optional<EndToEnd> end_to_end;
  std::optional<int> process;
  std::string device;
  Value machine_speed;
  std::optional<double> quiet_seconds;
  std::optional<int> quiet_visits;
  std::optional<int> all_visits;
  // Modelled, in seconds.
  std::optional<double> predicted_time;
  std::optional<double> predicted_low;
  std::optional<double> predicted_high;
  std::optional<bool> slower_than_predicted;
};

// One repetition of a case, or a statistic over its repetitions, in Google Benchmark's schema.
struct Row {
  static constexpr auto kRest = "counters";

  std::string name;  // with Google Benchmark's suffixes
  std::int64_t family_index = 0;
  std::int64_t per_family_instance_index = 0;
  std::string run_name;  // the same without the statistic's
  std::string run_type = "iteration";
  std::int64_t repetitions = 1;
  std::optional<std::int64_t> repetition_index;
  std::int64_t threads = 1;    // that ran the benchmark's body
  std::string aggregate_name;  // "mean", "median", "stddev" or "cv"; empty for a repetition
  std::string aggregate_unit;
  std::optional<bool> error_occurred;
  std::string error_message;
  std::optional<bool> skipped;
  std::string skip_message;
  std::int64_t iterations = 0;
  double real_time = 0;
  double cpu_time = 0;
  std::string time_unit = "ns";
  Record counters;
  LayerFields layer;

  Outcome outcome() const;
  // Why it was not measured.
  const std::string& message() const {
    return error_occurred == true ? error_message : skip_message;
  }
  void set_outcome(Outcome outcome, const std::string& why);
  // Whether the times and counters are fractions of their means.
  bool is_ratio() const { return aggregate_unit == "percentage"; }
  double seconds() const;
  std::optional<double> counter(std::string_view metric) const {
    return value_of(counters, metric).as_number();
  }
};

// The conversions of support/fields.h, which are slow to compile for so many members.
Record fields_of(const Row& row);
Record fields_of(const LayerFields& layer);
Row row_from(const Value& fields);
LayerFields layer_from(const Value& fields);
std::vector<std::string> layer_keys();

// Of one case's rows in one run, those that tell its time: the repetitions; or, if the run kept
// only their statistics, the median or else the mean.
std::vector<const Row*> best_rows(std::vector<const Row*> rows);

// What stands for a case in tables and totals.
struct TypicalRow {
  const Row* row = nullptr;  // the middle one; or one that failed or was skipped, if any did
  double seconds = 0;        // the medians
  double host_seconds = 0;
  const EndToEnd* end_to_end = nullptr;  // likewise the middle one
};

// None if best_rows gives none.
std::optional<TypicalRow> typical_row(const std::vector<const Row*>& rows);

double units_per_second(std::string_view time_unit);

}  // namespace layer_bench
