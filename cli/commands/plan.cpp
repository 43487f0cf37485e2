#include "analysis/plan.h"

#include <iostream>

#include "analysis/regressions/compare_plans.h"
#include "benchmarks/cases/filter.h"
#include "benchmarks/cases/lists.h"
#include "benchmarks/runner/serving.h"
#include "cli/commands.h"
#include "importers/selection.h"
#include "importers/shipped_files.h"
#include "layers/device_loader.h"
#include "layers/modules.h"

namespace layer_bench {
namespace {

std::vector<Layer> selected_layers(const LoadedVariant& variant, const Selection& selection,
                                   const Filter& filter) {
  const Variant stored = variant.stored({});
  std::vector<Layer> layers;
  for (std::size_t i = 0; const Layer& layer : variant.network->layers) {
    if (filter.selects(stored.layers[i++].case_name) && selection.selects(*layer.op)) {
      layers.push_back(layer);
    }
  }
  return layers;
}

std::vector<Table> plans_of(const PlanOptions& options) {
  if (options.sweep.networks.empty() && options.sweep.layers.empty()) {
    throw InputError("plan needs a network's name or file, or --layer");
  }
  const Selection selection = load_selection(options.sweep);
  const Filter filter(options.filter);
  std::vector<std::pair<LoadedVariant, std::vector<Layer>>> wanted;
  for (const LoadedVariant& variant : variants_of(selection.sweep)) {
    wanted.emplace_back(variant, selected_layers(variant, selection, filter));
    if (wanted.back().second.empty()) wanted.pop_back();
  }
  if (wanted.empty()) {
    throw InputError((options.filter.empty() ? "--op " + join(selection.ops, ",")
                                             : "--benchmark_filter " + options.filter) +
                     " matches no layer");
  }
  if (options.targets.empty()) {
    throw InputError("plan needs --target: a GPU such as h100, or a file");
  }
  std::vector<DeviceDescription> targets;
  for (const std::string& word : split_lists("--target", options.targets)) {
    targets.push_back(load_gpu(word));
  }

  if (!options.cudnn.empty()) preload_cudnn(options.cudnn);
  std::vector<Table> plans;
  for (const DeviceDescription& target : targets) {
    const OfflinePlanner libraries = open_offline_planner(target);
    std::cerr << "Target " << target.name << ", " << versions_text(libraries.versions) << '\n';
    for (const auto& [variant, layers] : wanted) {
      Table& plan = plans.emplace_back(plan_table(variant, layers, target, libraries));
      plan.about.emplace_back("format_version", kPlanFormatVersion);
      if (options.by == "module") plan = plan_by_module(plan);
    }
    const std::string shortfall = shortfall_of(target, libraries);
    if (!shortfall.empty()) say("warning: the plan is incomplete: " + shortfall);
  }
  return plans;
}

ExitStatus print_plans(const PlanOptions& options, std::ostream& out) {
  const auto format = parse_enum<TableFormat>(options.format);
  const std::vector<Table> plans = plans_of(options);
  if (plans.size() == 1 || format == TableFormat::kCsv || format == TableFormat::kJson) {
    print_table(out, plans.size() == 1 ? plans.front() : joined_plans(plans), format);
    return kFine;
  }
  for (const Table& plan : plans) {
    out << on_one_line(field_text(plan.about, "variant") + " on " +
                       field_text(plan.about, "target"))
        << "\n\n";
    print_table(out, plan, format);
    out << '\n';
  }
  print_table(out, plan_totals(plans), format);
  return kFine;
}

}  // namespace

ExitStatus plan_command(const PlanOptions& options) {
  return run_in_worker(options.command, options.is_worker,
                       [&](std::ostream& out) { return print_plans(options, out); });
}

}  // namespace layer_bench
