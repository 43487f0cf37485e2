#include "importers/tables/published_run.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <filesystem>

#include "importers/record_edits.h"
#include "importers/tables/table_finder.h"
#include "importers/tables/xsp_rows.h"
#include "importers/unique_names.h"
#include "support/statistics.h"
#include "support/text.h"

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
    rows.push_back({.outcome = milliseconds ? Outcome::kMeasured : Outcome::kSkipped,
                    .message = milliseconds ? "" : "the table gives it no time",
                    .real_time = time,
                    .cpu_time = time,
                    .layer = {{"index", rows.size()},
                              {"name", name},
                              {"op", module["module"]},
                              {"module", name},
                              {"module_type", module["module"]},
                              {"params", module["params"]},
                              {"thop_gflops", module["GFLOPs"]},
                              {"time_percent", module["time (%)"]}}});
  }
  return rows;
}

void add_rows(std::vector<Row> rows, const std::string& network, const std::string& point,
              Run& run) {
  const auto as_field = [](const std::string& text) { return replace_all(text, "/", "."); };
  const std::string suffix = point.empty() ? "" : "/" + as_field(point);
  UniqueNames unique;
  for (Row& row : rows) {
    row.name = row.run_name =
        unique(fmt::format("{}/{}/{}{}", as_field(field_text(row.layer, "op")), as_field(network),
                           as_field(field_text(row.layer, "name")), suffix));
    row.family_index = std::ssize(run.rows);
    row.iterations = 1;
    row.time_unit = "us";
    const Value marks = value_of(row.layer, "sources");
    Record sources{{"real_time", "imported"}};
    for (const auto& [metric, value] : row.counters) {
      sources.emplace_back(metric, marks[metric].is_unknown() ? "imported" : marks[metric]);
    }
    set_field(row.layer, "sources", sources);
    append(row.layer, {{"case", row.name},
                       {"network", network},
                       {"variants", List{network + suffix}},
                       {"point", point.empty() ? Value() : point}});
    std::erase_if(row.layer, [](const auto& field) { return field.second.is_unknown(); });
    const bool runs_nothing = row.outcome == Outcome::kMeasured && row.real_time == 0;
    (runs_nothing ? run.views : run.rows).push_back(std::move(row));
  }
}

Record with_means_of_samples(Record kernel) {
  const Value samples = value_of(kernel, "counter_samples");
  for (auto& [metric, value] : kernel) {
    std::vector<double> numbers;
    for (const Value& sample : samples[metric].items()) {
      numbers.push_back(sample.as_number().value_or(0));
    }
    if (!numbers.empty()) value = trimmed_mean(numbers);
  }
  return kernel;
}

}  // namespace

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
      change_each(row.layer, "kernels", [&](Record& kernel) {
        kernel = with_means_of_samples(kernel);
        forget(kernel);
      });
    }
  }
}

}  // namespace layer_bench
