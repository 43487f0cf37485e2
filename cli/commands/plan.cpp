#include "analysis/plan.h"

#include <iostream>

#include "analysis/plan_choices.h"
#include "analysis/regressions/compare_plans.h"
#include "benchmarks/cases/filter.h"
#include "benchmarks/cases/lists.h"
#include "benchmarks/runner/serving.h"
#include "cli/commands.h"
#include "importers/selection.h"
#include "layers/device_loader.h"
#include "layers/modules.h"
#include "results/io/outputs.h"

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

std::vector<VariantPlan> plans_of(const PlanOptions& options) {
  if (options.sweep.networks.empty() && options.sweep.layers.empty()) {
    throw InputError("plan needs a network's name or file, or --layer");
  }
  const Selection selection = load_selection(options.sweep);
  const Filter filter(options.filter);
  std::vector<SelectedLayers> wanted;
  for (const LoadedVariant& variant : variants_of(selection.sweep)) {
    wanted.emplace_back(variant, selected_layers(variant, selection, filter));
    if (wanted.back().layers.empty()) wanted.pop_back();
  }
  if (wanted.empty()) {
    throw InputError((options.filter.empty() ? "--op " + join(selection.ops, ",")
                                             : "--benchmark_filter " + options.filter) +
                     " matches no layer");
  }
  if (options.targets.empty()) {
    throw InputError("plan needs --target: a GPU such as h100, or a file");
  }
  std::vector<PlanTarget> targets;
  for (const std::string& word : split_lists("--target", options.targets)) {
    targets.push_back(PlanTarget::load(word));
  }

  if (!options.cudnn.empty()) preload_cudnn(options.cudnn);
  std::vector<VariantPlan> plans;
  for (const PlanTarget& target : targets) {
    const OfflinePlanner libraries = open_offline_planner(target.device);
    std::cerr << "Target " << target.device.name << (libraries.versions.empty() ? "" : ", ")
              << versions_text(libraries.versions) << '\n';
    for (VariantPlan& plan : plan_variants(wanted, target, libraries)) {
      Table& table = plans.emplace_back(std::move(plan)).table;
      table.about.emplace_back("format_version", kPlanFormatVersion);
      if (options.by == "module") table = plan_by_module(table);
    }
    const std::string shortfall = shortfall_of(target.device, libraries);
    if (!shortfall.empty()) say("warning: the plan is incomplete: " + shortfall);
  }
  return plans;
}

void print_plans(const std::vector<VariantPlan>& plans, bool shows_each, TableFormat format,
                 std::ostream& out) {
  if (plans.size() == 1) return print_table(out, plans.front().table, format);
  if (format == TableFormat::kCsv || format == TableFormat::kJson) {
    return print_table(out, joined_plans(plans), format);
  }
  for (const VariantPlan& plan : plans) {
    if (!shows_each) break;
    print_table(out << on_one_line(plan.swept.name) << "\n\n", plan.table, format);
    out << '\n';
  }
  print_table(out, plan_choices(plans), format);
}

ExitStatus make_plans(const PlanOptions& options, std::ostream& out) {
  const auto format = parse_enum<TableFormat>(options.format);
  Outputs::expect_writable({options.html_file});
  const std::vector<VariantPlan> plans = plans_of(options);
  if (const auto page =
          Outputs(options.forces).claim_if_given("--html", options.html_file, page_kind())) {
    page->write(plan_page(plans).html());
  }
  print_plans(plans, !options.by.empty(), format, out);
  return kFine;
}

}  // namespace

ExitStatus plan_command(const PlanOptions& options) {
  return run_in_worker(options.command, options.is_worker,
                       [&](std::ostream& out) { return make_plans(options, out); });
}

}  // namespace layer_bench
