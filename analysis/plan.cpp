#include "analysis/plan.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "analysis/memory_need.h"
#include "benchmarks/runner/run_context.h"
#include "counters/derive.h"
#include "counters/metrics.h"
#include "counters/plugin_adapter.h"
#include "counters/plugin_set.h"
#include "counters/roofline/gpu_peaks.h"
#include "counters/roofline/roofline_plugin.h"
#include "layers/ops/packing.h"
#include "results/network_tables.h"
#include "results/totals.h"
#include "support/groups.h"
#include "support/text.h"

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
    const bool is_packed = op.packing() != nullptr;
    return {{"engine", first.engine()},
            {"activations", is_packed ? name_of_activations(op, first.activations) : Value()},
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
Record roofline_fields(const Op& op, const Record& engine, const PluginSet& roofline) {
  if (op.is_view() || !op.has_known_cost()) return {};
  const bool is_rounded =
      op.packing() != nullptr && value_of(engine, "activations") == name_of(op.packing()->format);
  const Replay replay{
      .math_type = math_type_of(op, is_rounded ? op.packing()->format : WeightFormat::kNone)};
  const Counters counters = with_derived(roofline.collect(op, replay), op.cost(), 0).layer;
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
  if (const auto rate = tokens_per_second(variant, total); rate && knows_floor) {
    table.totals.emplace_back("tokens_per_second", *rate);
    table.caption += "\nThe floor allows at most " + token_rate_text(*rate) + ".";
  }
}

// Of the whole network, whichever layers are selected.
void add_memory(const Network& network, const DeviceDescription& target, Table& table) {
  const std::optional<MemoryNeed> need = MemoryNeed::of(network);
  if (!need) return;
  std::int64_t workspace = 0;
  for (const Record& row : table.rows) {
    if (const auto* bytes = value_of(row, "workspace").as<std::int64_t>()) {
      workspace = std::max(workspace, *bytes);
    }
  }
  const std::int64_t bytes = checked_add(need->bytes(), workspace);
  const bool fits = bytes <= target.gpu.memory_bytes;
  append(table.totals, {{"weight_bytes", need->weights},
                        {"cache_bytes", need->cache},
                        {"activation_bytes", need->activations + workspace},
                        {"memory_bytes", bytes},
                        {"fits", fits}});
  table.caption += fmt::format(
      "\nIt needs {}, and so {} the GPU's {}: {} of weights, {}and {} of activations and "
      "workspace.",
      bytes_text(bytes), fits ? "fits" : "does not fit", bytes_text(target.gpu.memory_bytes),
      bytes_text(need->weights), need->cache > 0 ? bytes_text(need->cache) + " of cache, " : "",
      bytes_text(need->activations + workspace));
}

// The sum of that field over the rows, each as often as its calls. Unknown if a row that moves
// bytes lacks it.
Value sum_over_calls(const std::vector<Record>& rows, const char* field) {
  double sum = 0;
  for (const Record& row : rows) {
    const std::optional<double> each = value_of(row, field).as_number();
    if (!each && value_of(row, "bytes") != 0) return {};
    sum += each.value_or(0) * value_of(row, "calls").as_number().value_or(1);
  }
  return std::string_view(field).ends_with("_time") ? Value(sum) : Value(std::llround(sum));
}

Record totals_with_names(const Table& plan) {
  Record row{{"variant", value_of(plan.about, "variant")},
             {"target", value_of(plan.about, "target")}};
  append(row, plan.totals);
  return row;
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
      .columns = {"name",   "op",         "module",   "input_shapes", "output_shapes", "attributes",
                  "params", "macs",       "flops",    "bytes",        "memory_bound",  "floor_time",
                  "layout", "workspace",  "engine",   "reason",       "source",        "complete",
                  "calls",  "own_kernel", "fallback", "activations"},
      .columns_for_people = {"name", "op", "output_shapes", "flops", "bytes", "memory_bound",
                             "floor_time", "layout", "workspace", "engine", "reason", "fallback"},
      .about = {{"target", target.name},
                {"versions", libraries.versions},
                {"cudnn_library", libraries.planner ? Value(libraries.cudnn_library) : Value()},
                {"complete", is_complete},
                {"shortfall", is_complete ? Value() : Value(shortfall)},
                {"variant", variant.name()},
                {"network", variant.network->name},
                {"dtype", name_of(variant.network->dtype)},
                {"layout", name_of(variant.settings.layout)}},
      .caption = "Flops, bytes, memory_bound and floor_time are modelled: nothing ran." +
                 (is_complete ? "" : "\nINCOMPLETE: " + shortfall)};
  for (const Layer& layer : layers) {
    Record& row = table.rows.emplace_back(describe_layer(layer));
    append(row, roofline_fields(*layer.op, engines.at(key_of(layer)), roofline));
    append(row, engines.at(key_of(layer)));
    append(row, {{"batch", layer.batch}, {"source", "modelled"}, {"complete", is_complete}});
  }
  if (std::ranges::any_of(layers, [](const Layer& layer) { return layer.calls > 1; })) {
    table.columns_for_people.insert(table.columns_for_people.begin() + 2, "calls");
  }
  if (std::ranges::any_of(layers,
                          [](const Layer& layer) { return layer.op->packing() != nullptr; })) {
    table.columns_for_people.insert(table.columns_for_people.end() - 3, "activations");
  }
  const Variant stored = variant.stored(describe_peaks(gpu_peaks(target)), layers);
  add_totals(stored, layers, table);
  add_memory(*variant.network, target, table);
  table.heading = part_text(stored.name, {.lacks = field_text(table.totals, "lacks")});
  if (const std::string remark = remark_on_totals(layers); !remark.empty()) {
    table.caption += "\n" + remark;
  }
  if (find_field(table.totals, "floor_time")->is_unknown()) {
    table.caption += "\nA layer has no floor_time if this GPU has no known peak in its dtype.";
  }
  return table;
}

Table plan_by_module(Table plan) {
  Groups<std::vector<Record>> modules;
  for (const Record& row : plan.rows) modules[field_text(row, "module")].push_back(row);
  plan.columns = {"module", "calls", "flops", "bytes", "floor_time", "without_engine", "source"};
  plan.columns_for_people = {plan.columns.begin(), plan.columns.end() - 1};
  plan.about.emplace_back("by", "module");
  plan.rows.clear();
  for (const auto& [name, rows] : modules) {
    const auto lacks_engine = [](const Record& row) {
      return find_field(row, "engine") == nullptr && value_of(row, "bytes") != 0;
    };
    plan.rows.push_back({{"module", name},
                         {"calls", value_of(rows.front(), "calls")},
                         {"flops", sum_over_calls(rows, "flops")},
                         {"bytes", sum_over_calls(rows, "bytes")},
                         {"floor_time", sum_over_calls(rows, "floor_time")},
                         {"without_engine", std::ranges::count_if(rows, lacks_engine)},
                         {"source", "modelled"}});
  }
  return plan;
}

Table joined_plans(const std::vector<Table>& plans) {
  Table all{.columns = {"variant", "target"}};
  std::ranges::copy(plans.front().columns, std::back_inserter(all.columns));
  List variants;
  for (const Table& plan : plans) {
    Record fields = plan.about;
    fields.emplace_back("totals", plan.totals);
    variants.emplace_back(fields);
    for (const Record& row : plan.rows) {
      append(all.rows.emplace_back(Record{{"variant", value_of(plan.about, "variant")},
                                          {"target", value_of(plan.about, "target")}}),
             row);
    }
  }
  all.about = {{"format_version", value_of(plans.front().about, "format_version")},
               {"variants", variants}};
  return all;
}

Table plan_totals(const std::vector<Table>& plans) {
  Table table{.columns = {"variant", "target", "floor_time", "coverage", "memory_bytes", "fits"}};
  std::ranges::transform(plans, std::back_inserter(table.rows), totals_with_names);
  if (std::ranges::any_of(table.rows, [](const Record& row) {
        return find_field(row, "tokens_per_second") != nullptr;
      })) {
    table.columns.insert(table.columns.begin() + 3, "tokens_per_second");
  }
  return table;
}

}  // namespace layer_bench
