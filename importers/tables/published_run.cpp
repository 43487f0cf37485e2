#include "importers/tables/published_run.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <filesystem>

#include "importers/tables/table_finder.h"
#include "importers/tables/xsp_rows.h"
#include "importers/unique_names.h"
#include "results/io/inferred_variants.h"
#include "support/fields.h"
#include "support/statistics.h"

namespace layer_bench {
namespace {

using Kind = PublishedTable::Kind;

constexpr auto kUnits =
    std::to_array<std::pair<const char*, const char*>>({{"host_seconds", "s"},
                                                        {"gpu_seconds", "s"},
                                                        {"cpu_seconds", "s"},
                                                        {"executed_flops", "flop"},
                                                        {"dram_read_bytes", "B"},
                                                        {"dram_write_bytes", "B"},
                                                        {"achieved_occupancy", "%"},
                                                        {"measured_intensity", "flop/B"},
                                                        {"measured_throughput", "GFLOP/s"},
                                                        {"measured_memory_bound", "flag"}});

std::vector<Row> rows_of_modules(const PublishedTable& table) {
  std::vector<Row> rows;
  for (const Value& module : table.rows) {
    const std::string name =
        module["name"].is_unknown() ? fmt::format("model.{}", rows.size()) : module["name"].text();
    const std::optional<double> milliseconds = module["time (ms)"].as_number();
    const double time = without_tail(1e3 * milliseconds.value_or(0));
    const std::string type = module["module"].text();
    const Record fields{{"index", rows.size()},
                        {"name", name},
                        {"op", type},
                        {"module", name},
                        {"module_type", type},
                        {"params", module["params"]},
                        {"thop_gflops", module["GFLOPs"]},
                        {"time_percent", module["time (%)"]}};
    rows.push_back({.real_time = time, .cpu_time = time, .layer = layer_from(fields)});
    if (!milliseconds) rows.back().set_outcome(Outcome::kSkipped, "the table gives it no time");
  }
  return rows;
}

void add_rows(std::vector<Row> rows, const std::string& network, const std::string& point,
              Run& run) {
  const std::string suffix = point.empty() ? "" : "/" + as_name_field(point);
  run.variants.push_back({.name = network + suffix, .network = network, .point = point});
  UniqueNames unique;
  for (Row& row : rows) {
    row.name = unique(fmt::format("{}/{}/{}{}", as_name_field(row.layer.op), as_name_field(network),
                                  as_name_field(row.layer.name), suffix));
    row.iterations = 1;
    add_imported_row(std::move(row), run);
  }
}

void take_means_of_samples(KernelFields& kernel) {
  for (auto& [metric, value] : kernel.counters) {
    const auto samples = from_value<std::vector<double>>(kernel.counter_samples[metric]);
    if (!samples.empty()) value = trimmed_mean(samples);
  }
}

}  // namespace

void add_imported_row(Row row, Run& run) {
  Variant& variant = run.variants.back();
  LayerFields& layer = row.layer;
  layer.case_name = row.run_name = row.name;
  layer.network = variant.network;
  layer.variants = std::vector{variant.name};
  layer.point = variant.point;
  row.family_index = std::ssize(run.rows);
  row.repetition_index = 0;
  row.time_unit = "us";
  Record sources{{"real_time", "imported"}};
  for (const auto& [metric, value] : row.counters) {
    sources.emplace_back(metric,
                         layer.sources[metric].is_unknown() ? "imported" : layer.sources[metric]);
  }
  layer.sources = sources;
  const Member& member = variant.layers.emplace_back(imported_member(row));
  (member.role == Member::Role::kView ? run.views : run.rows).push_back(std::move(row));
}

Run run_from_tables(const std::string& text, const std::string& origin, const std::string& name) {
  const std::vector<TitledTable> tables = find_tables({text, origin});
  if (tables.empty()) {
    throw InputError(
        origin + ": it is no run, and holds no table of XSP's, PyTorch's profiler's or " +
        "YOLOv5's; a table needs its header, with layer_name, Name or time (ms) in it");
  }
  Run run{.origin = origin, .units = {kUnits.begin(), kUnits.end()}};
  std::vector<std::string> notes;
  UniqueNames unique;
  for (const TitledTable& titled : tables) {
    const PublishedTable& table = titled.table;
    const std::string point = tables.size() > 1 ? unique(titled.title) : "";
    notes.insert(notes.end(), table.notes.begin(), table.notes.end());
    if (table.kind == Kind::kOperators) {
      run.operator_tables.emplace_back(Record{{"name", point.empty() ? name : name + "/" + point},
                                              {"units", table.units},
                                              {"totals", table.totals},
                                              {"rows", table.rows}});
      continue;
    }
    const std::vector<Row> rows =
        table.kind == Kind::kXsp ? rows_of_xsp(table) : rows_of_modules(table);
    for (const std::string& remark : remarks_on_xsp(rows)) {
      if (std::ranges::count(notes, remark) == 0) notes.push_back(remark);
    }
    add_rows(rows, name, point, run);
  }
  if (run.rows.empty() && run.operator_tables.empty()) {
    throw InputError(origin + ": all its times are 0");
  }
  const std::string file = std::filesystem::path(origin).filename();
  run.context = {{"format_version", kRunFormatVersion},
                 {"imported", Record{{"file", file}, {"notes", notes}}}};
  return run;
}

void forget_derived_figures(Run& run) {
  const auto forget = [](Record& counters) {
    std::erase_if(counters, [](const auto& counter) {
      return counter.first.starts_with("measured_") || counter.first == "cpu_seconds";
    });
  };
  for (std::vector<Row>* rows : {&run.rows, &run.views}) {
    for (Row& row : *rows) {
      forget(row.counters);
      for (KernelFields& kernel : row.layer.kernels) {
        take_means_of_samples(kernel);
        forget(kernel.counters);
      }
    }
  }
}

}  // namespace layer_bench
