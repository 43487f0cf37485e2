#include "analysis/plan.h"

#include <map>

#include "benchmarks/runner/run_context.h"
#include "counters/derive.h"
#include "counters/metrics.h"
#include "counters/plugin_adapter.h"
#include "counters/plugin_set.h"
#include "counters/roofline/gpu_peaks.h"
#include "counters/roofline/roofline_plugin.h"
#include "results/network_tables.h"
#include "results/totals.h"

namespace layer_bench {
namespace {

Record engine_fields(const Op& op, LayoutChoice layout, const Planner* planner) {
  if (op.is_view()) return {{"reason", "a view runs nothing"}};
  if (!op.why_missing().empty()) return {{"reason", op.why_missing()}};
  if (planner == nullptr) return {{"reason", "the libraries cannot plan for this GPU here"}};
  try {
    const Plan plan = planner->plan({.op = &op, .layout = layout});
    if (plan.candidates.empty()) return {{"reason", plan.refusal}};
    const Candidate& first = plan.candidates.front();
    return {{"engine", first.engine()},
            {"own_kernel", first.is_own},
            {"fallback", first.fallback.empty() ? Value() : Value(first.fallback)},
            {"workspace", first.workspace_bytes},
            {"layout", first.outputs.front().name}};
  } catch (const std::runtime_error& error) {
    return {{"reason", error.what()}};
  }
}

std::string key_of(const Layer& layer) { return layer.op->signature() + name_of(layer.layout); }

// By key. cuDNN compiles some engines as it plans them, so the cores share the layers.
std::map<std::string, Record> plan_distinct(std::span<const Layer> layers, LayoutChoice layout,
                                            const Planner* planner) {
  std::map<std::string, Record> engines;
  std::vector<std::pair<const Layer*, Record*>> work;
  for (const Layer& layer : layers) {
    const auto [entry, is_new] = engines.try_emplace(key_of(layer));
    if (is_new) work.emplace_back(&layer, &entry->second);
  }
#pragma omp parallel for schedule(dynamic)
  for (const auto& job : work) {
    *job.second = engine_fields(*job.first->op, job.first->layout_under(layout), planner);
  }
  return engines;
}

// Absent if the GPU's peak in the dtype is unknown.
Record roofline_fields(const Op& op, const PluginSet& roofline) {
  if (op.is_view() || !op.has_known_cost()) return {};
  const Counters counters = with_derived(roofline.collect(op, {}), op.cost(), 0).layer;
  if (!counters.contains(metrics::kMemoryBound.name)) return {};
  return {{"memory_bound", counters.at(metrics::kMemoryBound.name).value != 0 ? 1 : 0},
          {"floor_time", counters.at(metrics::kFloorSeconds.name).value}};
}

// The table's rows are the layers'.
void add_totals(const Variant& variant, std::span<const Layer> layers, Table& table) {
  std::int64_t flops = 0;
  std::int64_t bytes = 0;
  bool knows_floor = true;
  std::map<std::string, LayerTime> floors;  // by layer
  for (std::size_t i = 0; i < layers.size(); ++i) {
    const Cost cost = layers[i].op->cost();
    flops = checked_add(flops, checked_multiply(layers[i].calls, cost.flops));
    bytes = checked_add(bytes, checked_multiply(layers[i].calls, cost.bytes()));
    const std::optional<double> floor = value_of(table.rows[i], "floor_time").as_number();
    knows_floor &= floor || cost.bytes() == 0;
    floors[layers[i].name] = LayerTime::of(
        layers[i].op->has_known_cost() ? Outcome::kMeasured : Outcome::kSkipped, floor.value_or(0));
  }
  const Total total = total_of(variant, [&](const Member& member) { return floors[member.layer]; });
  add_remarks(variant, total, table);
  table.totals = {{"flops", flops},
                  {"bytes", bytes},
                  {"floor_time", knows_floor ? total.seconds : Value()},
                  {"left_out", total.left_out},
                  {"coverage", total.coverage},
                  {"lacks", total.lacks.empty() ? Value() : total.lacks}};
}

}  // namespace

std::string shortfall_of(const DeviceDescription& target, const OfflinePlanner& libraries) {
  if (!libraries.shortfall.empty() || !gpu_peaks(target).flops_per_second.empty()) {
    return libraries.shortfall;
  }
  return "sm_" + std::to_string(target.gpu.compute_capability) +
         " is unknown to this release, so there is no roofline, and cuDNN may be guessing";
}

Table plan_table(const LoadedVariant& variant, std::span<const Layer> layers,
                 const DeviceDescription& target, const OfflinePlanner& libraries) {
  PluginSet roofline;
  roofline.add(as_plugin(std::make_unique<RooflinePlugin>(gpu_peaks(target))));
  const auto engines = plan_distinct(layers, variant.settings.layout, libraries.planner.get());
  const std::string shortfall = shortfall_of(target, libraries);
  const bool is_complete = shortfall.empty();
  Table table{
      .columns = {"name",   "op",         "module",  "input_shapes", "output_shapes", "attributes",
                  "params", "macs",       "flops",   "bytes",        "memory_bound",  "floor_time",
                  "layout", "workspace",  "engine",  "reason",       "source",        "complete",
                  "calls",  "own_kernel", "fallback"},
      .columns_for_people = {"name", "op", "output_shapes", "flops", "bytes", "memory_bound",
                             "floor_time", "layout", "workspace", "engine", "reason", "fallback"},
      .about = {{"target", target.name},
                {"versions", libraries.versions},
                {"cudnn_library", libraries.planner ? Value(libraries.cudnn_library) : Value()},
                {"complete", is_complete},
                {"shortfall", is_complete ? Value() : Value(shortfall)}},
      .caption = "Flops, bytes, memory_bound and floor_time are modelled: nothing ran." +
                 (is_complete ? "" : "\nINCOMPLETE: " + shortfall)};
  for (const Layer& layer : layers) {
    Record& row = table.rows.emplace_back(describe_layer(layer));
    append(row, roofline_fields(*layer.op, roofline));
    append(row, engines.at(key_of(layer)));
    append(row, {{"batch", layer.batch}, {"source", "modelled"}, {"complete", is_complete}});
  }
  const Variant stored = variant.stored(describe_peaks(gpu_peaks(target)), layers);
  add_totals(stored, layers, table);
  table.heading = part_text(stored.name, {.lacks = field_text(table.totals, "lacks")});
  if (const std::string remark = remark_on_totals(layers); !remark.empty()) {
    table.caption += "\n" + remark;
  }
  if (find_field(table.totals, "floor_time")->is_unknown()) {
    table.caption += "\nA layer has no floor_time if this GPU has no known peak in its dtype.";
  }
  return table;
}

}  // namespace layer_bench
