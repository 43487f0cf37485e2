#include "importers/traces/trace_run.h"

#include <filesystem>

#include "benchmarks/cases/case.h"
#include "importers/traces/trace_network.h"
#include "layers/yaml/network_reader.h"
#include "support/statistics.h"

namespace layer_bench::traces {
namespace {

// The GPU's times are means, so that with the calls they add up to the trace's. The host's are
// medians, because a first call can hold seconds of start-up.
Row timed_row(const Calls& calls, bool is_on_gpu) {
  const auto count = static_cast<double>(calls.host_seconds.size());
  const double host_seconds = median(calls.host_seconds);
  double gpu_seconds = 0;
  List kernels;
  for (const DeviceWork& work : calls.on_device) {
    const double seconds = 1e-9 * static_cast<double>(work.nanoseconds) / count;
    gpu_seconds += seconds;
    kernels.emplace_back(Record{{"name", work.name},
                                {"kind", work.is_kernel ? "kernel" : "memory"},
                                {"operator", work.launcher},
                                {"launches", work.launches},
                                {"gpu_seconds", seconds},
                                {"sources", Record{{"gpu_seconds", "imported"}}}});
  }
  Row row{
      .iterations = std::ssize(calls.host_seconds),
      .real_time = 1e6 * (is_on_gpu ? gpu_seconds : host_seconds),
      .cpu_time = 1e6 * host_seconds,
      .time_unit = "us",
      .counters = {{"cpu_seconds", host_seconds}},
      .layer = {
          {"source_name", calls.name}, {"calls", calls.host_seconds.size()}, {"kernels", kernels}}};
  if (is_on_gpu) row.counters.emplace_back("gpu_seconds", gpu_seconds);
  return row;
}

class RunBuilder {
 public:
  RunBuilder(const Trace& trace, const ImportedNetwork& imported)
      : trace_(trace),
        variant_(std::make_shared<LoadedVariant>(LoadedVariant{
            .network =
                std::make_shared<Network>(read_network(imported.document(), imported.name, {}))})) {
  }

  void add_rows(Run& run) const {
    auto layer = variant_->network->layers.begin();
    for (const Calls& calls : trace_.operators) {
      Row row = timed_row(calls, trace_.has_device_work);
      const Case alone(variant_, *layer);
      if (calls.layers.size() > 1) {
        add(row, "conv_backward", layer->name,
            run);  // nothing tells which kernel made which gradient
      } else if (!layer->op->why_missing().empty()) {
        append(row.layer, {{"case", alone.name},
                           {"input_shapes", Value(describe_layer(*layer))["input_shapes"]}});
        add(row, calls.name, layer->name, run);
      } else {
        describe(alone, row);
        add(row, layer->op->name(), layer->name, run);
      }
      layer += std::ssize(calls.layers);
    }
    if (trace_.unclaimed.empty()) return;
    add(timed_row({.host_seconds = {0}, .on_device = trace_.unclaimed}, true), "none",
        "outside_operators", run);
  }

 private:
  static void describe(const Case& alone, Row& row) {
    const Value fields = describe_layer(*alone.layer);
    for (const char* key :
         {"input_shapes", "output_shapes", "attributes", "params", "macs", "flops", "bytes"}) {
      row.layer.emplace_back(key, fields[key]);
    }
    append(row.layer, {{"case", alone.name},
                       {"dtype", name_of(alone.op().dtype())},
                       {"batch", alone.layer->batch}});
    row.counters.emplace_back("flops", fields["flops"]);
  }

  void add(Row row, const std::string& op, const std::string& name, Run& run) const {
    const std::string& network = variant_->network->name;
    if (find_field(row.layer, "case") == nullptr) {
      row.layer.emplace_back("case", op + "/" + network + "/" + name);
    }
    row.name = row.run_name = field_text(row.layer, "case");
    row.family_index = std::ssize(run.rows);
    Record sources{{"real_time", "imported"}};
    for (const auto& [metric, value] : row.counters) {
      sources.emplace_back(metric, metric == "flops" ? "modelled" : "imported");
    }
    append(row.layer, {{"name", name},
                       {"op", op},
                       {"network", network},
                       {"variants", List{variant_->name()}},
                       {"index", run.rows.size() + run.views.size()},
                       {"sources", sources}});
    (row.real_time > 0 ? run.rows : run.views).push_back(std::move(row));
  }

  const Trace& trace_;
  std::shared_ptr<const LoadedVariant> variant_;
};

}  // namespace

Run run_of_trace(const std::string& path, const std::string& name) {
  const Trace trace = read_trace(path);
  ImportedNetwork imported = network_of(trace);
  if (!name.empty()) imported.name = name;
  Run run{.origin = path, .units = {{"flops", "flop"}, {"cpu_seconds", "s"}, {"gpu_seconds", "s"}}};
  RunBuilder(trace, imported).add_rows(run);
  if (run.rows.empty()) throw InputError(path + ": all its times are 0");

  std::vector<std::string> notes;
  for (const std::string& note : trace.notes) notes.push_back("Note: " + note + ".");
  const std::string device = trace.has_device_work ? trace.gpu : "";
  run.context = {
      {"format_version", kRunFormatVersion},
      {"device", Record{{"kind", "trace"},
                        {"name", "PyTorch on " + (device.empty() ? "an unnamed device" : device)}}},
      {"imported",
       Record{{"file", std::filesystem::path(path).filename().string()}, {"notes", notes}}}};
  return run;
}

}  // namespace layer_bench::traces
