

#include "analysis/advice/report_findings.h"
#include "benchmarks/runner/resumable_run.h"
#include "benchmarks/runner/serving.h"
#include "benchmarks/runner/session.h"
#include "benchmarks/runner/worker_pool.h"
#include "cli/commands.h"
#include "importers/piped_inputs.h"
#include "importers/selection.h"
#include "results/report/run_page.h"

namespace layer_bench {
namespace {

// Under --algo all and `profile`, the backend has a say in what the cases are.
ExitStatus list_cases(RunOptions options) {
  return run_in_worker(options.command, options.is_worker, [&](std::ostream& out) {
    options.device = devices_of(options).front();
    const Session session(options, load_selection(options));
    for (const Case& each : session.cases()) out << each.name << kRowSuffix << '\n';
    return kFine;
  });
}

}  // namespace

ExitStatus run_command(const RunOptions& options) {
  if (options.lists_only) return list_cases(options);
  keep_piped_inputs(options.sweep);
  return run_to_outputs(options, [](Run run) {
    std::vector<Run> runs;
    runs.push_back(std::move(run));
    return run_page(report_with_findings(std::move(runs)), {}).html();
  });
}

ExitStatus profile_command(RunOptions options) {
  const SweepOptions& sweep = options.sweep;
  if (sweep.networks.empty() && sweep.layers.empty() && sweep.sweep.empty()) {
    throw InputError("profile needs a network's name or file, such as vgg19 or model.onnx");
  }
  options.profile.is_on = true;
  return options.is_worker ? worker_command(options) : run_command(options);
}

}  // namespace layer_bench
