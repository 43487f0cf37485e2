#include "results/report/tables.h"

#include <array>

namespace layer_bench {

Table whole_networks_table(const Report& report) {
  Table table{.columns = {"variant", "end_to_end", "as_graph", "host", "in_context", "alone",
                          "memory_bytes", "weight_bytes", "left_out", "weights", "verified"},
              .units = {{"end_to_end", "s"},
                        {"as_graph", "s"},
                        {"host", "s"},
                        {"in_context", "s"},
                        {"alone", "s"},
                        {"memory_bytes", "B"},
                        {"weight_bytes", "B"}},
              .caption =
                  "in_context and alone are sums over the layers: as timed in the network, and "
                  "each by itself with cold caches."};
  for (const Section& section : report.sections) {
    if (section.end_to_end == nullptr) continue;
    const EndToEnd& whole = *section.end_to_end;
    const List cells{section.name,       whole.seconds,        whole.graph_seconds,
                     whole.host_seconds, whole.layers_seconds, whole.alone_seconds,
                     whole.memory_bytes, whole.weight_bytes,   whole.left_out,
                     whole.weights,      whole.verified};
    Record& row = table.rows.emplace_back();
    for (std::size_t i = 0; i < cells.size(); ++i) {
      if (!cells[i].is_unknown()) row.emplace_back(table.columns[i], cells[i]);
    }
  }
  return table;
}

std::span<const TableKind> table_kinds() {
  static constexpr std::array kKinds{
      TableKind{"cases", "Cases", cases_table, Detail::kWithCommand},
      TableKind{"layers", "Layers and memory", layers_table, Detail::kWithTensors},
      TableKind{"kernels", "Kernels", kernels_table, Detail::kWithTensors},
      TableKind{"layer-kernels", "Kernels by layer", layer_kernels_table},
      TableKind{"kernel-names", "Kernels by name", kernel_names_table},
      TableKind{"operators", "Operators", operators_table},
      TableKind{"modules", "Modules", modules_table},
      TableKind{"types", "Types", types_table, Detail::kWithTensors},
      TableKind{"model", "Model", model_table},
      TableKind{"end-to-end", "End to end", whole_networks_table},
      TableKind{"advice", "Advice", advice_table}};
  return kKinds;
}

const TableKind& table_kind(const std::string& name) {
  std::vector<std::string> names;
  for (const TableKind& kind : table_kinds()) {
    if (kind.name == name) return kind;
    names.emplace_back(kind.name);
  }
  throw InputError("--table: " + unknown_word("table", name, names));
}

Table advice_table(const Report& report) {
  Table table{.columns = {"kind", "advice", "saved_time", "saved_low_time", "saved_high_time",
                          "time", "share", "error", "applied", "layers", "command", "variant"},
              .columns_for_people = {"kind", "saved_time", "time", "share", "applied", "advice"},
              .units = {{"time", "s"}, {"share", "%"}}};
  for (const auto& [key, value] : report.advice.fields()) {
    if (key != "rows") table.about.emplace_back(key, value);
  }
  if (report.sections.size() == 1 && report.sections.front().adds_up()) {
    const Total& total = report.sections.front().total;
    append(table.about, {{"coverage", total.coverage}, {"lacks", total.lacks}});
  }
  for (const Value& row : report.advice["rows"].items()) table.rows.push_back(row.fields());
  table.rows.insert(table.rows.end(), report.findings.begin(), report.findings.end());
  return table;
}

}  // namespace layer_bench
