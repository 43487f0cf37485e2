#include "importers/traces/trace_run.h"

#include <filesystem>

#include "benchmarks/cases/case.h"
#include "benchmarks/cases/sweep.h"
#include "importers/tables/published_run.h"
#include "importers/traces/trace_network.h"
#include "support/statistics.h"

namespace layer_bench::traces {
namespace {

// The GPU's times are means, so that with the calls they add up to the trace's. The host's are
// medians, because a first call can hold seconds of start-up.
Row timed_row(const Calls& calls, bool is_on_gpu) {
  const auto count = static_cast<double>(calls.host_seconds.size());
  const double host_seconds = median(calls.host_seconds);
  double gpu_seconds = 0;
  Row row{.iterations = std::ssize(calls.host_seconds),
          .cpu_time = 1e6 * host_seconds,
          .counters = {{"cpu_seconds", host_seconds}}};
  for (const DeviceWork& work : calls.on_device) {
    const double seconds = 1e-9 * static_cast<double>(work.nanoseconds) / count;
    gpu_seconds += seconds;
    row.layer.kernels.push_back({.name = work.name,
                                 .launches = work.launches,
                                 .counters = {{"kind", work.is_kernel ? "kernel" : "memory"},
                                              {"operator", work.launcher},
                                              {"gpu_seconds", seconds}},
                                 .sources = Record{{"gpu_seconds", "imported"}}});
  }
  row.real_time = 1e6 * (is_on_gpu ? gpu_seconds : host_seconds);
  row.layer.source_name = calls.name;
  row.layer.calls = row.iterations;
  if (is_on_gpu) row.counters.emplace_back("gpu_seconds", gpu_seconds);
  return row;
}

void describe_traced_layer(const Case& alone, Row& row) {
  const LayerFields known = layer_from(describe_layer(*alone.layer));
  LayerFields& layer = row.layer;
  row.name = alone.name;
  layer.input_shapes = known.input_shapes;
  if (!alone.op().why_missing().empty()) return;
  layer.op = known.op;
  layer.output_shapes = known.output_shapes;
  layer.attributes = known.attributes;
  std::tie(layer.params, layer.macs, layer.flops, layer.bytes) =
      std::tie(known.params, known.macs, known.flops, known.bytes);
  layer.dtype = name_of(alone.op().dtype());
  layer.batch = alone.layer->batch;
  layer.sources = Record{{"flops", "modelled"}};
  row.counters.emplace_back("flops", known.flops);
}

void add_traced_rows(const Trace& trace, const ImportedNetwork& imported, Run& run) {
  const Sweep sweep{.networks = {{.root = imported.document(), .default_name = imported.name}}};
  const auto variant = std::make_shared<const LoadedVariant>(variants_of(sweep).front());
  // Its members are the rows, whose work is their time in the trace.
  run.variants.emplace_back(variant->stored({})).layers.clear();
  const auto add = [&](Row row, const std::string& op, const std::string& name) {
    row.layer.name = name;
    if (row.layer.op.empty()) row.layer.op = op;
    if (row.name.empty()) row.name = op + "/" + variant->network->name + "/" + name;
    row.layer.index = std::ssize(run.variants.back().layers);
    add_imported_row(std::move(row), run);
  };
  auto layer = variant->network->layers.begin();
  for (const Calls& calls : trace.operators) {
    Row row = timed_row(calls, trace.has_device_work);
    // Of a convolution's two gradients, nothing tells which kernel made which.
    const bool is_one_layer = calls.layers.size() <= 1;
    if (is_one_layer) describe_traced_layer(Case(variant, *layer), row);
    add(std::move(row), is_one_layer ? calls.name : "conv_backward", layer->name);
    layer += std::ssize(calls.layers);
  }
  if (trace.unclaimed.empty()) return;
  add(timed_row({.host_seconds = {0}, .on_device = trace.unclaimed}, true), "none",
      "outside_operators");
}

}  // namespace

Run run_of_trace(const std::string& path, const std::string& name) {
  const Trace trace = read_trace(path);
  ImportedNetwork imported = network_of(trace);
  if (!name.empty()) imported.name = name;
  Run run{.origin = path, .units = {{"flops", "flop"}, {"cpu_seconds", "s"}, {"gpu_seconds", "s"}}};
  add_traced_rows(trace, imported, run);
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
