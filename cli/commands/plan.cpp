#include "analysis/plan.h"

#include <iostream>

#include "analysis/regressions/compare_plans.h"
#include "benchmarks/runner/serving.h"
#include "cli/commands.h"
#include "importers/selection.h"
#include "importers/shipped_files.h"
#include "layers/device_loader.h"
#include "layers/modules.h"

namespace layer_bench {
namespace {

ExitStatus print_plan(const PlanOptions& options, std::ostream& out) {
  const auto format = parse_enum<TableFormat>(options.format);
  const auto [variant, network] = load_one_variant("plan", options.sweep);
  if (options.target.empty()) {
    throw InputError("plan needs --target: a GPU such as h100, or a file");
  }
  const DeviceDescription target = load_gpu(options.target);

  if (!options.cudnn.empty()) preload_cudnn(options.cudnn);
  const OfflinePlanner libraries = open_offline_planner(target);
  std::cerr << "Target " << target.name << ", " << versions_text(libraries.versions) << '\n';
  Table table = plan_table(variant, network.layers, target, libraries);
  append(table.about, {{"format_version", kPlanFormatVersion},
                       {"network", network.name},
                       {"dtype", name_of(network.dtype)},
                       {"layout", name_of(variant.settings.layout)}});
  print_table(out, table, format);
  const std::string shortfall = shortfall_of(target, libraries);
  if (!shortfall.empty()) say("warning: the plan is incomplete: " + shortfall);
  return kFine;
}

}  // namespace

ExitStatus plan_command(const PlanOptions& options) {
  return run_in_worker(options.command, options.is_worker,
                       [&](std::ostream& out) { return print_plan(options, out); });
}

}  // namespace layer_bench
