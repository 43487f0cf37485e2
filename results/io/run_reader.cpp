#include "results/io/run_reader.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "results/io/format_version.h"
#include "support/errors.h"
#include "support/text.h"

namespace layer_bench {
namespace {

constexpr std::array kNotCounters{"family_index", "per_family_instance_index",
                                  "repetitions",  "repetition_index",
                                  "threads",      "iterations",
                                  "real_time",    "cpu_time"};

// Before 2018, only the name told a statistic from a repetition.
void read_names(const Value& item, Row& row) {
  row.name = item["name"].text();
  if (row.name.empty()) throw InputError("it has no name");
  row.run_name = item["run_name"].is_unknown() ? row.name : item["run_name"].text();
  row.aggregate = item["aggregate_name"].text();
  row.is_ratio = item["aggregate_unit"] == "percentage";
  if (item["run_type"] == "iteration" || !row.aggregate.empty()) return;
  for (const std::string aggregate : {"mean", "median", "stddev", "cv", "BigO", "RMS"}) {
    if (!row.name.ends_with("_" + aggregate)) continue;
    row.aggregate = aggregate;
    row.run_name = row.name.substr(0, row.name.size() - aggregate.size() - 1);
  }
}

void read_times(const Value& item, Row& row) {
  if (!item["time_unit"].is_unknown()) row.time_unit = item["time_unit"].text();
  if (const std::vector<std::string> units{"ns", "us", "ms", "s"};
      std::ranges::count(units, row.time_unit) == 0) {
    throw InputError(unknown_word("time_unit", row.time_unit, units));
  }
  row.real_time = item["real_time"].as_number().value_or(0);
  row.cpu_time = item["cpu_time"].as_number().value_or(0);
  if (!row.aggregate.empty()) return;
  if (item["real_time"].is_unknown()) throw InputError("it has no real_time");
  if (item["real_time"].as<std::string>() != nullptr) throw InputError("its real_time is text");
}

Row untimed_row_from(const Value& item) {
  Row row{.layer = item["layer"].fields()};
  read_names(item, row);
  for (const auto& [name, value] : item.fields()) {
    const bool is_counter = value.as_number() && std::ranges::count(kNotCounters, name) == 0;
    if (is_counter) row.counters.emplace_back(name, value);
  }
  return row;
}

Outcome outcome_of(const Value& item) {
  if (item["error_occurred"] == true) return Outcome::kFailed;
  return item["skipped"] == true ? Outcome::kSkipped : Outcome::kMeasured;
}

Row row_from(const Value& item) {
  Row row = untimed_row_from(item);
  row.outcome = outcome_of(item);
  if (row.outcome == Outcome::kMeasured) {
    read_times(item, row);
  } else {
    row.message = item[row.outcome == Outcome::kFailed ? "error_message" : "skip_message"].text();
  }
  return row;
}

std::vector<Row> read_each(const Value& items, Row (*read)(const Value&),
                           const std::string& place) {
  std::vector<Row> rows;
  for (const Value& item : items.items()) {
    try {
      rows.push_back(read(item));
    } catch (const InputError& error) {
      throw InputError(fmt::format("{} {}: {}", place, rows.size() + 1, error.what()));
    }
  }
  return rows;
}

}  // namespace

std::int64_t count_rows(const List& rows, Outcome outcome) {
  return std::ranges::count(rows, outcome, outcome_of);
}

void check_run_format(const Value& context, const std::string& origin) {
  const Value& format = context["format_version"];  // which other programs' runs lack
  if (format.as_number()) expect_readable_format(origin + ": the run", format, kRunFormatVersion);
}

Run run_from(const ParsedJson& file, const std::string& origin) {
  const Value& items = file.value["benchmarks"];
  const List& operator_tables = file.value["operator_tables"].items();
  if (items.items().empty() && operator_tables.empty()) {
    const bool is_run = file.was_cut_off || items.as<List>() != nullptr;
    throw InputError(origin + (is_run ? ": it ends before its first row"
                                      : ": not a run, since it has no list of \"benchmarks\""));
  }
  const Value& context = file.value["context"];
  check_run_format(context, origin);
  return {.origin = origin,
          .context = context.fields(),
          .units = file.value["units"].fields(),
          .rows = read_each(items, row_from, origin + ": row"),
          .views = read_each(file.value["views"], untimed_row_from, origin + ": view"),
          .operator_tables = operator_tables,
          .was_cut_off = file.was_cut_off || !context["gaps"].is_unknown()};
}

}  // namespace layer_bench
