#include "importers/traces/trace_run.h"

#include <fmt/format.h>

#include <filesystem>

#include "benchmarks/cases/case.h"
#include "benchmarks/cases/sweep.h"
#include "importers/tables/published_run.h"
#include "importers/traces/trace_network.h"
#include "results/network_tables.h"
#include "support/statistics.h"

namespace layer_bench::traces {
namespace {

// `real_time` is a mean, so that with the calls the rows add up to the trace's time. `cpu_time` is
// a median, because a first call can hold seconds of start-up.
Row timed_row(const Calls& calls, bool is_on_gpu) {
  const auto count = static_cast<double>(calls.host_seconds.size());
  const double host_seconds = median(calls.host_seconds);
  Row row{.iterations = std::ssize(calls.host_seconds),
          .real_time = 1e6 * calls.mean_seconds(is_on_gpu),
          .cpu_time = 1e6 * host_seconds,
          .counters = {{"cpu_seconds", host_seconds}}};
  for (const DeviceWork& work : calls.on_device) {
    const double in_a_step = static_cast<double>(work.launches * calls.in_a_step) / count;
    row.layer.kernels.push_back(
        {.name = work.name,
         .launches = std::max<std::int64_t>(1, std::llround(in_a_step)),
         .counters = {{"kind", work.is_kernel ? "kernel" : "memory"},
                      {"operator", work.launcher},
                      {"gpu_seconds", 1e-9 * static_cast<double>(work.nanoseconds) / count}},
         .sources = Record{{"gpu_seconds", "imported"}}});
  }
  row.layer.source_name = calls.name;
  row.layer.calls = calls.in_a_step;
  if (is_on_gpu) row.counters.emplace_back("gpu_seconds", calls.mean_seconds(true));
  return row;
}

void describe_traced_layer(const Case& alone, Row& row) {
  const LayerFields known = layer_from(describe_layer(*alone.layer));
  LayerFields& layer = row.layer;
  row.name = alone.name;
  layer.input_shapes = known.input_shapes;
  if (!alone.op().has_known_cost()) return;
  if (alone.op().why_missing().empty()) layer.op = known.op;
  layer.output_shapes = known.output_shapes;
  layer.attributes = known.attributes;
  std::tie(layer.params, layer.macs, layer.flops, layer.bytes) =
      std::tie(known.params, known.macs, known.flops, known.bytes);
  layer.dtype = name_of(alone.op().dtype());
  layer.batch = alone.layer->batch;
  layer.sources = Record{{"flops", "modelled"}};
  row.counters.emplace_back("flops", known.flops);
}

// Nothing tells how several layers share the time of one call, so they are one row.
void describe_joint_layers(std::span<const Layer> layers, Row& row) {
  Cost sum;
  for (const Layer& layer : layers) {
    sum.macs = checked_add(sum.macs, layer.op->cost().macs);
    sum.flops = checked_add(sum.flops, layer.op->cost().flops);
  }
  const bool is_backward = layers.front().pass != Pass::kForward;
  row.layer.op = is_backward ? "conv_backward" : row.layer.source_name;
  row.layer.input_shapes = layer_from(describe_layer(layers.front())).input_shapes;
  row.layer.macs = sum.macs;
  row.layer.flops = sum.flops;
  row.layer.sources = Record{{"flops", "modelled"}};
  row.counters.emplace_back("flops", sum.flops);
}

void add_traced_rows(const Trace& trace, const std::shared_ptr<const LoadedVariant>& variant,
                     Run& run) {
  // Its members are the rows, whose work is their time in the trace.
  run.variants.emplace_back(variant->stored({})).layers.clear();
  const auto add = [&](Row row, const std::string& name) {
    row.layer.name = name;
    if (row.layer.op.empty()) row.layer.op = row.layer.source_name;
    if (row.name.empty()) {
      row.name = as_name_field(row.layer.op) + "/" + variant->network->name + "/" + name;
    }
    row.layer.index = std::ssize(run.variants.back().layers);
    add_imported_row(std::move(row), run);
  };
  std::span<const Layer> rest = variant->network->layers;
  for (const Calls* calls : calls_of_a_step(trace)) {
    std::size_t count = 0;
    for (std::size_t entries = 0; entries < calls->layers.entries.size(); ++count) {
      entries += std::max<std::size_t>(1, rest[count].parts.size());
    }
    const Layer& first = rest.front();
    Row row = timed_row(*calls, trace.has_device_work);
    row.layer.module = first.module;
    row.layer.module_type = first.module_type;
    if (count == 1) describe_traced_layer(Case(variant, first), row);
    if (count > 1) describe_joint_layers(rest.first(count), row);
    add(std::move(row), first.name);
    run.variants.back().layers.back().training_phase = first.training_phase;
    rest = rest.subspan(count);
  }
  if (trace.has_device_work || trace.overhead_seconds == 0) return;
  add(timed_row({.name = "overhead", .in_a_step = 1, .host_seconds = {trace.overhead_seconds}},
                false),
      "views_and_wrappers");
}

// Empty if it runs them all.
std::string note_on_coverage(const LoadedVariant& variant) {
  const Variant stored = variant.stored({});
  const Total total = runnable_total(stored, variant.network->layers);
  if (total.lacks.empty()) return "";
  std::string note = "its layers, as a network, are a part: " + total.lacks;
  for (const PhaseTotal& phase : total.phases) {
    note += fmt::format("; {} of the {} phase", coverage_text(phase.coverage), phase.name);
  }
  return note;
}

// Empty if the two figures agree.
std::string note_on_means(const Trace& trace) {
  constexpr double kHarmlessShare = 0.1;
  double of_means = trace.overhead_seconds;
  double of_medians = of_means;
  for (const Calls* calls : calls_of_a_step(trace)) {
    of_means += static_cast<double>(calls->in_a_step) * calls->mean_seconds(false);
    of_medians += static_cast<double>(calls->in_a_step) * median(calls->host_seconds);
  }
  if (trace.has_device_work || std::abs(of_means - of_medians) < kHarmlessShare * of_means) {
    return "";
  }
  return fmt::format(
      "the total, {:.3g} ms, is all that the operators took, with any start-up in their first "
      "calls; "
      "with each layer's median call, its cpu_time, it would be {:.3g} ms",
      1e3 * of_means, 1e3 * of_medians);
}

}  // namespace

Run run_of_trace(const std::string& path, const std::string& name) {
  const Trace trace = read_trace(path);
  ImportedNetwork imported = network_of(trace);
  if (!name.empty()) imported.name = name;
  Run run{.origin = path, .units = {{"flops", "flop"}, {"cpu_seconds", "s"}, {"gpu_seconds", "s"}}};
  const Sweep sweep{.networks = {{.root = imported.document(), .default_name = imported.name}}};
  const auto variant = std::make_shared<const LoadedVariant>(variants_of(sweep).front());
  add_traced_rows(trace, variant, run);
  if (run.rows.empty()) throw InputError(path + ": all its times are 0");

  std::vector<std::string> notes;
  if (trace.has_shapes) imported.notes.push_back(note_on_coverage(*variant));
  imported.notes.push_back(note_on_means(trace));
  for (const std::string& note : imported.notes) {
    if (!note.empty()) notes.push_back("Note: " + note + ".");
  }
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
