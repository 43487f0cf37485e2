#include <fmt/format.h>

#include <algorithm>

#include "results/report/cells.h"
#include "results/report/tables.h"
#include "support/groups.h"

namespace layer_bench {
namespace {

struct OperatorSum {
  // The times are those of one of the layer's calls.
  void add(const ReportedLayer& layer, const Figure& host_time, const Figure& gpu_time,
           std::int64_t count) {
    host = host + (Figure{layer.calls()} * host_time);
    gpu = gpu + (Figure{layer.calls()} * gpu_time);
    calls += count;
  }

  bool is_kernel = false;
  Figure host{0};  // microseconds
  Figure gpu{0};
  std::int64_t calls = 0;
};

Figure host_time_of(const ReportedLayer& layer, const Section& section) {
  if (!section.is_gpu) return microseconds(layer.seconds);
  if (section.is_imported) return microseconds(layer.cpu_seconds().value);
  return microseconds(layer.host_seconds);
}

// As in PyTorch, a GPU kernel's row repeats its operator's time. A CPU kernel's has no self time,
// so that the column still adds up.
Record row_of(const std::string& name, const OperatorSum& sum, const OperatorSum& all,
              const Section& section) {
  const Figure own_host = sum.is_kernel ? Figure() : sum.host;
  const Figure calls{sum.calls};
  Cells cells(section);
  cells.text("Name", name);
  cells.figure("Self CPU %", percent_of(own_host, all.host)).figure("Self CPU", own_host);
  cells.figure("CPU total %", percent_of(sum.host, all.host)).figure("CPU total", sum.host);
  cells.figure("CPU time avg", sum.host / calls);
  cells.figure("Self CUDA", sum.gpu).figure("Self CUDA %", percent_of(sum.gpu, all.gpu));
  cells.figure("CUDA total", sum.gpu).figure("CUDA time avg", sum.gpu / calls);
  cells.text("# of Calls", sum.calls);
  return cells.text("kind", sum.is_kernel ? "kernel" : "operator").row();
}

// Returns the totals.
Record add_sums(const Section& section, Table& table) {
  Groups<OperatorSum> operators;
  Groups<OperatorSum> kernels;
  OperatorSum all;
  const bool is_gpu = section.is_gpu;
  for (const ReportedLayer& layer : section.layers) {
    if (!layer.seconds) continue;
    const Figure gpu_time = is_gpu ? microseconds(layer.work.seconds) : Figure();
    operators[layer.type].add(layer, host_time_of(layer, section), gpu_time, layer.member->calls);
    all.add(layer, host_time_of(layer, section), gpu_time, layer.member->calls);
    for (const ReportedKernel& kernel : layer.kernels) {
      const Figure time = microseconds(kernel.work.seconds);
      kernels[kernel.fields->name].is_kernel = true;
      kernels[kernel.fields->name].add(layer, is_gpu ? Figure() : time, is_gpu ? time : Figure(),
                                       kernel.launches);
    }
  }
  if (all.calls == 0) return {};
  std::vector<std::pair<std::string, OperatorSum>> sums(operators.begin(), operators.end());
  sums.insert(sums.end(), kernels.begin(), kernels.end());
  std::ranges::stable_sort(sums, std::greater(), [](const auto& each) {
    return std::pair(each.second.gpu.value, each.second.host.value);
  });
  for (const auto& [name, sum] : sums) table.rows.push_back(row_of(name, sum, all, section));
  return {{"Self CPU time total", all.host.value}, {"Self CUDA time total", all.gpu.value}};
}

Record add_published(const Section& section, Table& table) {
  for (const auto& [column, unit] : section.operator_units) {
    if (std::ranges::count(table.columns, column) == 0 && column != "kind") {
      table.columns.push_back(column);
    }
    if (unit != "" && find_field(table.units, column) == nullptr) {
      table.units.emplace_back(column, unit);
    }
  }
  for (const Value& row : section.operators) {
    Cells cells(section);
    for (const auto& [column, value] : row.fields()) {
      if (value.as_number()) {
        cells.figure(column, {value.as_number()});
      } else {
        cells.text(column, value);
      }
    }
    table.add(cells.row());
  }
  return section.operator_totals;
}

}  // namespace

Table operators_table(const Report& report) {
  Table table{.columns = {"Name", "Self CPU %", "Self CPU", "CPU total %", "CPU total",
                          "CPU time avg", "Self CUDA", "Self CUDA %", "CUDA total",
                          "CUDA time avg"}};
  for (const std::string& column : std::span(table.columns).subspan(1)) {
    table.units.emplace_back(column, column.ends_with('%') ? "%" : "us");
  }
  table.columns.emplace_back("# of Calls");
  Record all_totals;
  std::vector<std::string> lines;
  for (const Section& section : report.sections) {
    Record totals;
    if (section.kind == Section::Kind::kOperators) totals = add_published(section, table);
    if (section.kind == Section::Kind::kLayers) totals = add_sums(section, table);
    std::vector<std::string> parts;
    for (const auto& [label, total] : totals) {
      if (const auto time = total.as_number()) {
        parts.push_back(label + ": " + microseconds_text(*time));
      }
    }
    if (parts.empty()) continue;
    if (section.total.left_out > 0) {
      totals.emplace_back("left_out", section.total.left_out);
      parts.push_back(counted(section.total.left_out, "layer") + " left out");
    }
    all_totals.emplace_back(section.name, totals);
    lines.push_back(fmt::format("{} ({})", join(parts, "; "), section.name));
  }
  table.columns = table.columns + Columns{"kind", "flags", "variant", "sources"};
  table.about = {{"totals_by_variant", all_totals}};
  lines.emplace_back("A kernel's row repeats time that is also in its operator's.");
  table.caption = join(lines, "\n");
  return table;
}

}  // namespace layer_bench
