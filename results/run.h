#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "support/named_enum.h"
#include "support/value.h"

// A run and its rows, as docs/results.md describes them.
namespace layer_bench {

// What Google Benchmark adds to a case's name.
constexpr std::string_view kRowSuffix = "/manual_time";

// The rows that best tell a case's time: its repetitions, or else these aggregates.
constexpr std::array kAggregatesBestFirst{"", "median", "mean"};

constexpr int kRunFormatVersion = 1;

enum class Outcome : std::uint8_t { kMeasured, kSkipped, kFailed };

template <>
struct EnumNames<Outcome> {
  static constexpr auto kKind = "outcome";
  static constexpr std::array kNames{"measured", "skipped", "failed"};
};

// One repetition of a case, or a statistic over its repetitions.
struct Row {
  std::string name;      // with Google Benchmark's suffixes
  std::string run_name;  // the same without the statistic's
  std::int64_t family_index = 0;
  std::int64_t repetitions = 1;
  std::int64_t repetition_index = 0;
  std::string aggregate;  // "mean", "median", "stddev" or "cv"; empty for a repetition
  bool is_ratio = false;  // the times and counters are fractions of their means

  Outcome outcome = Outcome::kMeasured;
  std::string message;  // why it was not measured

  std::int64_t iterations = 0;
  double real_time = 0;
  double cpu_time = 0;
  std::string time_unit = "ns";
  Record counters;
  Record layer;

  std::string case_name() const;
  double seconds() const;
  // How often the layer counts in a total.
  std::int64_t calls() const;
  std::optional<double> counter(std::string_view metric) const;
  bool is_modelled(std::string_view metric) const;
};

struct CounterColumn {
  std::string name;
  std::string unit;
};

// What is known before the first row, so that no column depends on which rows come.
struct RunHeader {
  Record context;
  std::vector<CounterColumn> counters;
  std::vector<std::string> layer_fields;
  std::size_t longest_name = 0;  // of a case, with the suffix of a statistic
};

// Prints a run while it goes on. Its constructor prints whatever comes before the rows.
class RunWriter {
 public:
  virtual ~RunWriter() = default;
  virtual void add(const Row& row) = 0;
  // Each view is what a row holds under `layer`.
  virtual void finish(const std::vector<Record>& views) = 0;
};

// The row's fields in Google Benchmark's schema, without the counters.
Record benchmark_fields(const Row& row);

// Empty if the record lacks the field.
std::string field_text(const Record& record, std::string_view field);

double units_per_second(std::string_view time_unit);

}  // namespace layer_bench
