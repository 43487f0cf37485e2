#include <algorithm>
#include <array>

#include "results/report/cells.h"
#include "results/report/table_choice.h"
#include "results/report/tables.h"
#include "support/statistics.h"

namespace layer_bench {
namespace {

constexpr std::array kMemoryFields{"allocated_bytes",           "peak_allocated_bytes",
                                   "allocator_bytes_in_use",    "allocator_name",
                                   "host_temp_mem_bytes",       "device_temp_mem_bytes",
                                   "host_persistent_mem_bytes", "device_persistent_mem_bytes"};

Columns identity_columns() { return {"layer_index", "layer_name", "layer_type"}; }
Columns last_columns() { return {"flags", "variant", "case", "sources"}; }

Columns layer_columns() {
  Columns columns = identity_columns() + Columns{"layer_shape", "layer_duration (us)"};
  for (const std::string field : kMemoryFields) columns.push_back("layer_" + field);
  return columns;
}

Cells identity_of(const ReportedLayer& layer, const Section& section) {
  Cells cells(section);
  cells.text("layer_index", layer.index).text("layer_name", layer.name);
  cells.text("layer_type", layer.type).text("case", layer.member->case_name);
  return cells;
}

// Columns of an imported table that mean nothing to us.
void add_other_cells(const Value& others, Cells& cells, Columns& columns) {
  for (const auto& [column, value] : others.fields()) {
    if (std::ranges::count(columns, column) == 0) columns.push_back(column);
    cells.text(column, value);
  }
}

Value first_input_of(const ReportedLayer& layer) {
  const List& inputs = layer.fields().input_shapes.items();
  return inputs.empty() ? value_of(layer.fields().others, "shape") : inputs.front().text();
}

// "[[1 64 224 224]]"
Value outputs_of(const ReportedLayer& layer) {
  const Value& outputs = layer.fields().output_shapes;
  return outputs.is_unknown() ? value_of(layer.fields().others, "shape")
                              : replace_all(outputs.text(), ",", " ");
}

Cells layer_cells(const ReportedLayer& layer, const Section& section, const Value& shape) {
  Cells cells = identity_of(layer, section);
  cells.text("layer_shape", shape);
  cells.figure(
      "layer_duration (us)",
      microseconds(section.is_imported ? layer.counter("host_seconds").value : layer.seconds));
  for (const std::string field : kMemoryFields) {
    const Value& value = layer.fields().memory[field];
    // Of a layer alone, only the workspace is what was asked for. The rest comes from the shapes.
    const bool is_modelled = !section.is_imported && section.end_to_end == nullptr &&
                             !field.ends_with("_temp_mem_bytes");
    if (value.as_number()) {
      cells.figure("layer_" + field, {.value = value.as_number(), .is_modelled = is_modelled});
    } else {
      cells.text("layer_" + field, value);
    }
  }
  return cells;
}

// A lone kernel's are its layer's.
const Value& samples_of(const ReportedKernel& kernel, const ReportedLayer& layer,
                        const char* metric) {
  const Value& own = kernel.fields->counter_samples[metric];
  return own.is_unknown() && layer.kernels.size() == 1 ? layer.fields().counter_samples[metric]
                                                       : own;
}

std::string samples_text(const Value& samples, double scale = 1) {
  std::vector<std::string> texts;
  for (const Value& sample : samples.items()) {
    const double number = sample.as_number().value_or(0);
    texts.push_back(whole_if_exact(scale == 1 ? number : without_tail(number * scale)).text());
  }
  return join(texts, ";");
}

// As published, they add up: so on a GPU all three come from the trace.
void add_three_times(const ReportedLayer& layer, const Section& section, Cells& cells) {
  Figure whole = layer.counter("host_seconds");
  Figure gpu = layer.counter("gpu_seconds");
  Figure cpu = layer.cpu_seconds();
  if (!gpu.value && !section.is_imported) whole = (section.is_gpu ? gpu : cpu) = {layer.seconds};
  cells.figure("layer_duration (us)", microseconds(whole.value));
  cells.figure("layer_gpu_duration (us)", microseconds(gpu.value));
  cells.figure("layer_cpu_duration (us)", microseconds(cpu.value));
}

// Its kernels' too, since a sum is no better than its parts.
std::vector<std::string> all_flags(const ReportedLayer& layer) {
  std::vector<std::string> flags = layer.flags;
  for (const ReportedKernel& kernel : layer.kernels) {
    for (const std::string& flag : kernel.fields->flags) {
      if (std::ranges::count(flags, flag) == 0) flags.push_back(flag);
    }
  }
  return flags;
}

// A row's own rates are over its own time, and not over the median of its repetitions.
Figure counter_of(const ReportedLayer& layer, const std::string& metric) {
  const Figure time{layer.seconds};
  if (metric == "arithmetic_throughput") {
    const Figure own = layer.counter(metric);
    return own.value ? own * Figure{layer.row->seconds()} / time
                     : layer.counter("flops") / time / Figure{1e9};
  }
  if (metric == "roofline_percent") {
    return percent_of(layer.counter("roofline_floor_seconds"), time);
  }
  return layer.counter(metric);
}

Record case_row(const ReportedLayer& layer, const Section& section, double total_seconds,
                const Record& counters) {
  Cells cells(section);
  cells.text("index", layer.index).text("name", layer.name).text("op", layer.type);
  cells.text("module", layer.fields().module).text("dtype", layer.fields().dtype);
  cells.text("shape", first_input_of(layer)).figure("time", {layer.seconds});
  if (section.adds_up()) {
    cells.figure("share", percent_of({layer.total_seconds()}, {total_seconds}));
  }
  if (layer.calls() > 1) cells.text("calls", layer.member->calls);
  if (!layer.limiter().empty()) cells.add("limiter", layer.limiter(), layer.has_modelled_limiter());
  for (const auto& [metric, unit] : counters) cells.figure(metric, counter_of(layer, metric));
  cells.figure("dram_bytes", layer.work.bytes());
  cells.figure("dram_bandwidth", layer.work.bytes() / Figure{layer.seconds} / Figure{1e9});
  if (!layer.kernels.empty()) cells.text("kernel", layer.main_kernel().fields->name);
  cells.flags(all_flags(layer));
  cells.text("message", layer.row->message()).text("case", layer.member->case_name);
  return cells.text("command", layer.fields().command).row();
}

}  // namespace

Table cases_table(const Report& report) { return cases_table_with(report, {}); }

Table cases_table_with(const Report& report, const Columns& columns) {
  Table table{
      .columns = {"index", "name", "op", "module", "dtype", "shape", "time", "calls", "share",
                  "limiter", "dram_bytes", "dram_bandwidth"},
      .columns_for_people = {"name", "op", "shape", "time", "calls", "share", "limiter",
                             "roofline_percent", "arithmetic_intensity", "arithmetic_throughput",
                             "dram_bandwidth", "kernel", "flags"},
      .units = {{"time", "s"}, {"share", "%"}, {"dram_bytes", "B"}, {"dram_bandwidth", "GB/s"}}};
  // A plugin's counter must not hide one of the other columns.
  Record counters = report.units;
  std::erase_if(counters, [&](const auto& counter) {
    return std::ranges::count(table.columns + Columns{"kernel", "flags", "message", "variant"},
                              counter.first) != 0;
  });
  append(table.units, counters);
  if (find_field(counters, "speedup") != nullptr) {
    table.columns_for_people.insert(std::ranges::find(table.columns_for_people, "calls"),
                                    "speedup");
  }
  table.columns = table.columns + field_names(counters) +
                  Columns{"kernel", "flags", "message", "variant", "case", "command", "sources"};
  for (const Section& section : report.sections) {
    const double total_seconds = section.total.seconds;
    for (const ReportedLayer& layer : section.layers) {
      Record row = case_row(layer, section, total_seconds, counters);
      if (!columns.empty()) keep_cells(row, columns);
      table.add(std::move(row));
    }
  }
  if (!columns.empty()) table.columns = columns;
  return table;
}

Table layers_table(const Report& report) {
  Table table{.columns = layer_columns() + last_columns()};
  for (const Section& section : report.sections) {
    if (!section.has_layer_rows()) continue;
    for (const ReportedLayer& layer : section.layers) {
      Cells cells = layer_cells(layer, section, first_input_of(layer));
      add_other_cells(value_of(layer.fields().others, "other_columns"), cells, table.columns);
      table.add(cells.flags(layer.flags).row());
    }
  }
  return table;
}

Table kernels_table(const Report& report) {
  Table table{
      .columns =
          layer_columns() + Columns{"kernel_name", "kernel_duration (us)"} +
          work_columns("kernel") +
          Columns{"achieved_occupancy", "flop_count_sp", "dram_read_bytes", "dram_write_bytes"} +
          last_columns(),
      .columns_for_people = identity_columns() + Columns{"kernel_name", "kernel_duration (us)"} +
                            work_columns("kernel") + Columns{"flags"}};
  for (const Section& section : report.sections) {
    for (const ReportedLayer& layer : section.layers) {
      for (const ReportedKernel& kernel : layer.kernels) {
        Cells cells = layer_cells(layer, section, outputs_of(layer));
        cells.text("kernel_name", kernel.fields->name);
        cells.figure("kernel_duration (us)", microseconds(kernel.work.seconds));
        cells.work("kernel", kernel.work);
        cells.text("achieved_occupancy",
                   samples_text(samples_of(kernel, layer, "achieved_occupancy"), 0.01));
        cells.text("flop_count_sp", samples_text(samples_of(kernel, layer, "executed_flops")));
        for (const char* metric : {"dram_read_bytes", "dram_write_bytes"}) {
          cells.text(metric, samples_text(samples_of(kernel, layer, metric)));
        }
        add_other_cells(kernel.fields->other_columns, cells, table.columns);
        table.add(cells.flags(layer.flags + kernel.fields->flags).row());
      }
    }
  }
  return table;
}

Table layer_kernels_table(const Report& report) {
  Table table{.columns = identity_columns() +
                         Columns{"layer_duration (us)", "layer_gpu_duration (us)",
                                 "layer_cpu_duration (us)"} +
                         work_columns("layer") + last_columns()};
  for (const Section& section : report.sections) {
    for (const ReportedLayer& layer : section.layers) {
      if (section.is_imported && !section.is_gpu && !layer.work.flops.value) continue;
      Cells cells = identity_of(layer, section);
      add_three_times(layer, section, cells);
      add_other_cells(value_of(layer.fields().others, "other_columns"), cells, table.columns);
      table.add(cells.work("layer", layer.work).flags(all_flags(layer)).row());
    }
  }
  return table;
}

}  // namespace layer_bench
