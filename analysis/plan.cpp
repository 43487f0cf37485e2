#include "analysis/plan.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "analysis/memory_need.h"
#include "benchmarks/runner/run_context.h"
#include "counters/derive.h"
#include "counters/metrics.h"
#include "counters/plugin_adapter.h"
#include "counters/plugin_set.h"
#include "counters/roofline/gpu_peaks.h"
#include "counters/roofline/roofline_plugin.h"
#include "importers/shipped_files.h"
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
            {"transform_kernel", first.is_transform},
            {"fallback", first.fallback.empty() ? Value() : Value(first.fallback)},
            {"workspace", first.workspace_bytes},
            {"layout", first.outputs.front().name}};
  } catch (const std::runtime_error& error) {
    return {{"reason", error.what()}};
  }
}

using Engines = std::map<std::string, Record>;  // by key_of

std::string key_of(const Layer& layer, const LoadedVariant& variant) {
  return layer.op->signature() + name_of(layer.layout_under(variant.settings.layout));
}

// cuDNN compiles some engines as it plans them, so the cores share the distinct layers.
Engines plan_distinct(std::span<const SelectedLayers> wanted, const Planner* planner) {
  Engines engines;
  std::vector<std::tuple<const Op*, LayoutChoice, Record*>> jobs;
  for (const auto& [variant, layers] : wanted) {
    for (const Layer& layer : layers) {
      const auto [entry, is_new] = engines.try_emplace(key_of(layer, variant));
      if (!is_new) continue;
      jobs.emplace_back(layer.op.get(), layer.layout_under(variant.settings.layout),
                        &entry->second);
    }
  }
#pragma omp parallel for schedule(dynamic)
  for (const auto& job : jobs) {
    const auto [op, layout, fields] = job;
    *fields = engine_fields(*op, layout, planner);
  }
  return engines;
}

bool quantizes_activations(const Op& op, const Record& engine) {
  return op.packing() != nullptr &&
         value_of(engine, "activations") == name_of(op.packing()->format);
}

Record prediction_fields(const Op& op, const Record& engine, const Predictor& predictor) {
  EngineTraits traits{.quantizes_activations = quantizes_activations(op, engine),
                      .name = field_text(engine, "engine")};
  if (const auto* flag = value_of(engine, "transform_kernel").as<bool>()) {
    traits.is_transform = *flag;
  }
  const std::optional<Prediction> prediction = predictor.predict(op, traits);
  if (!prediction) return {};
  return {{"predicted_time", prediction->time},
          {"predicted_low", prediction->low},
          {"predicted_high", prediction->high}};
}

// Absent if the GPU's peak in the dtype is unknown.
Record roofline_fields(const Op& op, const Record& engine, const PluginSet& roofline) {
  if (op.is_view() || !op.has_known_cost()) return {};
  const bool is_rounded = quantizes_activations(op, engine);
  const Replay replay{
      .math_type = math_type_of(op, is_rounded ? op.packing()->format : WeightFormat::kNone)};
  const Counters counters = with_derived(roofline.collect(op, replay), op.cost(), 0).layer;
  if (!counters.contains(metrics::kMemoryBound.name)) return {};
  return {{"memory_bound", counters.at(metrics::kMemoryBound.name).value != 0 ? 1 : 0},
          {"floor_time", counters.at(metrics::kFloorSeconds.name).value}};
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
  return sum;
}

bool lacks_prediction(const Record& row) {
  return find_field(row, "predicted_time") == nullptr && value_of(row, "bytes").as_number() > 0;
}

// Empty if the layers that have no prediction may take over 5% of the time. Each of those takes at
// least its floor, and a launch.
Record predicted_sums(std::vector<Record> rows) {
  constexpr double kLaunchSeconds = 2e-6;
  constexpr double kMostLacking = 0.05;
  double lacking = 0;
  for (const Record& row : rows) {
    if (!lacks_prediction(row)) continue;
    const std::optional<double> floor = value_of(row, "floor_time").as_number();
    if (!floor) return {};
    lacking += (*floor + kLaunchSeconds) * value_of(row, "calls").as_number().value_or(1);
  }
  std::erase_if(rows,
                [](const Record& row) { return find_field(row, "predicted_time") == nullptr; });
  const double seconds = sum_over_calls(rows, "predicted_time").as_number().value_or(0);
  if (rows.empty() || lacking > kMostLacking * (seconds + lacking)) return {};
  return {{"predicted_time", seconds},
          {"predicted_low", sum_over_calls(rows, "predicted_low")},
          {"predicted_high", sum_over_calls(rows, "predicted_high")}};
}

// Empty if every layer has one.
std::string remark_on_predictions(const Table& plan) {
  std::set<std::string> ops;
  std::string reason;
  for (const Record& row : plan.rows) {
    if (!lacks_prediction(row)) continue;
    ops.insert(field_text(row, "op"));
    if (reason.empty()) reason = field_text(row, "reason");
  }
  if (ops.empty()) return "";
  return fmt::format("On the {}, some {} layers have no prediction: {}. {}",
                     field_text(plan.about, "target"), join({ops.begin(), ops.end()}, ", "),
                     reason.empty() ? "nothing like them has been measured" : reason,
                     find_field(plan.totals, "predicted_time") == nullptr
                         ? "So the total has none."
                         : "The total leaves them out.");
}

// Such layers can make an 8-bit network slower than a 16-bit one.
std::string remark_on_wide_layers(const Network& network, std::span<const Layer> layers) {
  std::set<std::string> ops;
  for (const Layer& layer : layers) {
    if (layer.op->dtype() == DType::kFp32 && !layer.op->is_view()) ops.insert(layer.op->name());
  }
  if (!is_8_bit(network.dtype) || ops.empty()) return "";
  return fmt::format("Under {}, the {} layers of {} stay in fp32.", name_of(network.dtype),
                     join({ops.begin(), ops.end()}, ", "), network.name);
}

void add_token_rate(const Variant& variant, Total total, Table& table) {
  const std::optional<double> predicted = value_of(table.totals, "predicted_time").as_number();
  total.seconds = predicted.value_or(value_of(table.totals, "floor_time").as_number().value_or(0));
  const std::optional<double> rate = tokens_per_second(variant, total);
  if (!rate) return;
  table.totals.emplace_back("tokens_per_second", *rate);
  table.caption += (predicted ? "\nThe prediction comes to " : "\nThe floor allows at most ") +
                   token_rate_text(*rate) + ".";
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
  append(table.totals, predicted_sums(table.rows));
  add_token_rate(variant, total, table);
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

SweptVariant swept_variant(const LoadedVariant& variant, const Table& plan) {
  SweptVariant swept{
      .name = variant.name() + " on " + field_text(plan.about, "target"),
      .settings = {{"network", variant.network->name}, {"target", value_of(plan.about, "target")}}};
  append(swept.settings, variant.settings.values());
  for (const Record& row : plan.rows) {
    const auto number = [&](const char* key) { return value_of(row, key).as_number().value_or(0); };
    if (number("predicted_time") == 0) continue;
    swept.layers.push_back({field_text(row, "name"), number("flops"), number("bytes"),
                            number("predicted_time"), field_text(row, "engine")});
  }
  return swept;
}

VariantPlan plan_variant(const LoadedVariant& variant, std::span<const Layer> layers,
                         const Engines& engines, const PlanTarget& target,
                         const OfflinePlanner& libraries) {
  const DeviceDescription& gpu = target.device;
  PluginSet roofline;
  roofline.add(as_plugin(std::make_unique<RooflinePlugin>(gpu_peaks(gpu))));
  const std::string shortfall = shortfall_of(gpu, libraries);
  const bool is_complete = shortfall.empty();
  Table table{
      .columns = {"name",
                  "op",
                  "module",
                  "input_shapes",
                  "output_shapes",
                  "attributes",
                  "params",
                  "macs",
                  "flops",
                  "bytes",
                  "memory_bound",
                  "floor_time",
                  "layout",
                  "workspace",
                  "engine",
                  "reason",
                  "source",
                  "complete",
                  "calls",
                  "own_kernel",
                  "fallback",
                  "activations",
                  "transform_kernel",
                  "predicted_time",
                  "predicted_low",
                  "predicted_high"},
      .columns_for_people = {"name", "op", "output_shapes", "flops", "bytes", "memory_bound",
                             "floor_time", "predicted_time", "predicted_low", "predicted_high",
                             "layout", "workspace", "engine", "reason", "fallback"},
      .about = {{"target", gpu.name},
                {"versions", libraries.versions},
                {"cudnn_library", libraries.planner ? Value(libraries.cudnn_library) : Value()},
                {"complete", is_complete},
                {"shortfall", is_complete ? Value() : Value(shortfall)},
                {"variant", variant.name()},
                {"network", variant.network->name},
                {"dtype", name_of(variant.network->dtype)},
                {"layout", name_of(variant.settings.layout)}},
      .units = {{"predicted_low", "s"}, {"predicted_high", "s"}},
      .caption = kAllIsModelled + (is_complete ? "" : "\nINCOMPLETE: " + shortfall)};
  for (const Layer& layer : layers) {
    Record& row = table.rows.emplace_back(describe_layer(layer));
    const Record& engine = engines.at(key_of(layer, variant));
    append(row, roofline_fields(*layer.op, engine, roofline));
    append(row, engine);
    if (libraries.planner == nullptr || find_field(engine, "engine") != nullptr) {
      append(row, prediction_fields(*layer.op, engine, target.predictor));
    }
    append(row, {{"batch", layer.batch}, {"source", "modelled"}, {"complete", is_complete}});
  }
  if (std::ranges::any_of(layers, [](const Layer& layer) { return layer.calls > 1; })) {
    table.columns_for_people.insert(table.columns_for_people.begin() + 2, "calls");
  }
  if (std::ranges::any_of(layers,
                          [](const Layer& layer) { return layer.op->packing() != nullptr; })) {
    table.columns_for_people.insert(table.columns_for_people.end() - 3, "activations");
  }
  const Variant stored = variant.stored(describe_peaks(gpu_peaks(gpu)), layers);
  add_totals(stored, layers, table);
  add_memory(*variant.network, gpu, table);
  table.heading = part_text(stored.name, {.lacks = field_text(table.totals, "lacks")});
  if (const std::string remark = remark_on_totals(layers); !remark.empty()) {
    table.caption += "\n" + remark;
  }
  if (find_field(table.totals, "floor_time")->is_unknown()) {
    table.caption += "\nA layer has no floor_time if this GPU has no known peak in its dtype.";
  }
  std::vector<std::string> remarks = remarks_on_total(stored, {}, nullptr);
  if (!is_complete) remarks.push_back("INCOMPLETE: " + shortfall);
  if (!table.heading.empty()) remarks.push_back(table.heading);
  for (const std::string& remark :
       {remark_on_wide_layers(*variant.network, layers), remark_on_predictions(table)}) {
    if (!remark.empty()) table.caption += "\n" + remarks.emplace_back(remark);
  }
  return {table, swept_variant(variant, table), remarks};
}

}  // namespace

std::string shortfall_of(const DeviceDescription& target, const OfflinePlanner& libraries) {
  if (!libraries.shortfall.empty() || !gpu_peaks(target).flops_per_second.empty()) {
    return libraries.shortfall;
  }
  return "sm_" + std::to_string(target.gpu.compute_capability) +
         " is unknown to this release, so there is no roofline, and cuDNN may be guessing";
}

PlanTarget PlanTarget::load(const std::string& word) {
  const DeviceDescription device = load_gpu(word);
  const yaml::Node file = yaml::parse_file(find_file("device", word, ""));
  return {device, Predictor(device, &file)};
}

std::vector<VariantPlan> plan_variants(std::span<const SelectedLayers> wanted,
                                       const PlanTarget& target, const OfflinePlanner& libraries) {
  const Engines engines = plan_distinct(wanted, libraries.planner.get());
  std::vector<VariantPlan> plans;
  for (const auto& [variant, layers] : wanted) {
    plans.push_back(plan_variant(variant, layers, engines, target, libraries));
  }
  return plans;
}

Table plan_by_module(Table plan) {
  Groups<std::vector<Record>> modules;
  for (const Record& row : plan.rows) modules[field_text(row, "module")].push_back(row);
  plan.columns = {"module",         "calls",          "flops",         "bytes",
                  "floor_time",     "predicted_time", "predicted_low", "predicted_high",
                  "without_engine", "source"};
  plan.columns_for_people = {plan.columns.begin(), plan.columns.end() - 1};
  plan.about.emplace_back("by", "module");
  plan.rows.clear();
  for (const auto& [name, rows] : modules) {
    const auto lacks_engine = [](const Record& row) {
      return find_field(row, "engine") == nullptr && value_of(row, "bytes") != 0;
    };
    const auto count_of = [&](const char* field) -> Value {
      const std::optional<double> sum = sum_over_calls(rows, field).as_number();
      return sum ? Value(std::llround(*sum)) : Value();
    };
    plan.rows.push_back({{"module", name},
                         {"calls", value_of(rows.front(), "calls")},
                         {"flops", count_of("flops")},
                         {"bytes", count_of("bytes")},
                         {"floor_time", sum_over_calls(rows, "floor_time")},
                         {"without_engine", std::ranges::count_if(rows, lacks_engine)},
                         {"source", "modelled"}});
    append(plan.rows.back(), predicted_sums(rows));
  }
  return plan;
}

}  // namespace layer_bench
