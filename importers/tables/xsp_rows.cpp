#include "importers/tables/xsp_rows.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <set>

#include "importers/tables/xsp_columns.h"
#include "results/figures.h"
#include "support/groups.h"
#include "support/statistics.h"
#include "support/text.h"

namespace layer_bench {
namespace {

using xsp::Home;

// A table row's cells, under our keys.
struct SortedCells {
  explicit SortedCells(const Value& row) {
    for (const auto& [name, value] : row.fields()) {
      const xsp::Column* column = xsp::find_column(name);
      if (name == "sources") {
        add_marks(value);
      } else if (column == nullptr) {
        others.emplace_back(name, value);
      } else if (column->type == xsp::Type::kMicroseconds) {
        homes[column->home].emplace_back(column->key,
                                         without_tail(value.as_number().value_or(0) / 1e6));
      } else if (column->type == xsp::Type::kFlag) {
        homes[column->home].emplace_back(column->key, value == true ? 1 : 0);
      } else {
        homes[column->home].emplace_back(column->key, value);
      }
    }
  }

  // Of a table that `report` wrote.
  void add_marks(const Value& sources) {
    for (const auto& [name, source] : sources.fields()) {
      const xsp::Column* column = xsp::find_column(lower_case(name));
      if (column != nullptr && source == "modelled") {
        marks[column->home].emplace_back(column->key, source);
      }
    }
  }

  std::map<Home, Record> homes;
  std::map<Home, Record> marks;
  Record others;
};

// The occupancy's samples are fractions, unlike its figure.
std::vector<double> in_unit_of(const std::string& metric, const Value& samples) {
  std::vector<double> numbers;
  for (const Value& sample : samples.items()) {
    const double number = sample.as_number().value_or(0);
    numbers.push_back(metric == "achieved_occupancy" ? without_tail(100 * number) : number);
  }
  return numbers;
}

// XSP writes each row's samples in an order of that row's own. The figures are looked up by name,
// so the samples go where they come closest to those. Returns whether any moved.
bool put_samples_in_order(const Value& counters, Record& samples) {
  const auto misfit = [&](const std::vector<std::size_t>& order) {
    double sum = 0;
    for (std::size_t i = 0; i < order.size(); ++i) {
      const std::string& metric = samples[i].first;
      const double mean = trimmed_mean(in_unit_of(metric, samples[order[i]].second));
      const double figure = counters[metric].as_number().value_or(mean);
      if (mean != figure) sum += std::abs(mean - figure) / (std::abs(mean) + std::abs(figure));
    }
    return sum;
  };
  std::vector<std::size_t> order(samples.size());
  std::iota(order.begin(), order.end(), 0);
  std::vector<std::size_t> best = order;
  while (std::ranges::next_permutation(order).found) {
    if (misfit(order) < misfit(best)) best = order;
  }
  const Record as_published = samples;
  for (std::size_t i = 0; i < best.size(); ++i) {
    samples[i].second = in_unit_of(samples[i].first, as_published[best[i]].second);
  }
  return !std::ranges::is_sorted(best);
}

Value unless_empty(const Record& record) { return record.empty() ? Value() : record; }

Record kernel_of(SortedCells& cells) {
  Record kernel = cells.homes[Home::kKernelField];
  Record& samples = cells.homes[Home::kKernelSamples];
  const bool were_swapped = put_samples_in_order(cells.homes[Home::kKernelCounter], samples);
  append(kernel, cells.homes[Home::kKernelCounter]);
  append(kernel, {{"sources", unless_empty(cells.marks[Home::kKernelCounter])},
                  {"counter_samples", unless_empty(samples)},
                  {"samples_swapped", were_swapped ? Value(true) : Value()},
                  {"other_columns", unless_empty(cells.others)}});
  return kernel;
}

// Each of a layer's kernels has a row, which repeats the layer's own cells.
Row layer_of(const std::vector<const Value*>& table_rows) {
  SortedCells first(*table_rows.front());
  Record fields = first.homes[Home::kLayerField];
  List kernels;
  Figure kernel_seconds{0};
  for (const Value* table_row : table_rows) {
    SortedCells cells(*table_row);
    if (cells.homes[Home::kKernelField].empty()) continue;
    kernels.emplace_back(kernel_of(cells));
    kernel_seconds = kernel_seconds + Figure{kernels.back()["gpu_seconds"].as_number()};
  }
  append(fields, {{"sources", first.marks[Home::kLayerCounter]},
                  {"memory", unless_empty(first.homes[Home::kMemory])},
                  {"kernels", kernels},
                  {"other_columns", kernels.empty() ? unless_empty(first.others) : Value()}});
  Row row{.counters = first.homes[Home::kLayerCounter], .layer = layer_from(fields)};
  if (!kernels.empty() && kernel_seconds.value && !row.counter("gpu_seconds")) {
    row.counters.emplace_back("gpu_seconds", without_tail(*kernel_seconds.value));
  }
  return row;
}

// One clock serves all the rows, so that their sum means something.
void set_times(std::vector<Row>& rows) {
  const bool has_gpu = std::ranges::any_of(
      rows, [](const Row& row) { return row.counter("gpu_seconds").has_value(); });
  for (Row& row : rows) {
    const std::optional<double> seconds = row.counter(has_gpu ? "gpu_seconds" : "host_seconds");
    if (!seconds) {
      row.set_outcome(Outcome::kSkipped,
                      has_gpu ? "the table gives it no GPU time" : "the table gives it no time");
      continue;
    }
    row.real_time = without_tail(1e6 * *seconds);
    row.cpu_time = without_tail(1e6 * row.counter("host_seconds").value_or(0));
  }
}

}  // namespace

std::vector<Row> rows_of_xsp(const PublishedTable& table) {
  const bool has_kernels = find_field(table.units, "kernel_name") != nullptr;
  Groups<std::vector<const Value*>> layers;
  for (const Value& row : table.rows) {
    // A page that was sorted by another column has a layer's kernels apart.
    const Value layer = List{row["layer_index"], row["layer_name"]};
    layers[has_kernels ? layer.text() : std::to_string(&row - table.rows.data())].push_back(&row);
  }
  std::vector<Row> rows;
  for (const auto& [key, table_rows] : layers) rows.push_back(layer_of(table_rows));
  set_times(rows);
  return rows;
}

std::vector<std::string> remarks_on_xsp(const std::vector<Row>& rows) {
  constexpr double kLargestUsualRatio = 10;
  std::vector<std::string> remarks;
  std::multiset<std::string> indexes;
  for (const Row& row : rows) indexes.insert(Value(row.layer.index).text());
  const auto repeated = std::ranges::adjacent_find(indexes.upper_bound(""), indexes.end());
  if (repeated != indexes.end()) {
    remarks.push_back("Layer " + *repeated + " comes more than once, and sums count each time.");
  }
  if (rows.front().counter("cpu_seconds") && indexes.contains("1") && !indexes.contains("0")) {
    remarks.emplace_back("XSP leaves layer 0 out of its kernels by layer, so sums may lack it.");
  }
  double host_seconds = 0;
  double gpu_seconds = 0;
  for (const Row& row : rows) {
    host_seconds += row.counter("host_seconds").value_or(0);
    gpu_seconds += row.counter("gpu_seconds").value_or(0);
  }
  if (gpu_seconds > 0 && host_seconds > kLargestUsualRatio * gpu_seconds) {
    remarks.push_back(
        fmt::format("layer_duration adds up to {} against {} on the GPU, so it is no latency; sums "
                    "take the GPU's time.",
                    time_text(host_seconds), time_text(gpu_seconds)));
  }
  return remarks;
}

}  // namespace layer_bench
