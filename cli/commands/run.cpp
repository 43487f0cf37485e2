#include "analysis/advice/report_findings.h"
#include "analysis/worker_server.h"
#include "benchmarks/kernels/kernel_variants.h"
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
  if (options.is_worker && needs_python(options.kernels)) restart_in_python(options.command);
  const bool serves_ab = options.is_worker && options.own_worker_device.empty();
  if (options.lists_only && !serves_ab) return list_cases(options);
  if (options.is_worker) return serve_as_worker(options);
  keep_piped_inputs(options.sweep);
  return run_to_outputs(options, page_with_findings);
}

ExitStatus profile_command(RunOptions options) {
  const SweepOptions& sweep = options.sweep;
  if (sweep.networks.empty() && sweep.layers.empty() && sweep.sweep.empty()) {
    throw InputError("profile needs a network's name or file, such as vgg19 or model.onnx");
  }
  options.profile.is_on = true;
  return run_command(options);
}

}  // namespace layer_bench
