#include "analysis/regressions/check.h"

#include <iostream>
#include <set>

#include "benchmarks/runner/worker_pool.h"
#include "cli/commands.h"
#include "cli/commands/gate.h"
#include "cli/flags/measuring_flags.h"
#include "importers/piped_inputs.h"
#include "results/io/run_file.h"

namespace layer_bench {

ExitStatus check_command(const CheckOptions& options) {
  if (options.old_side.empty())
    throw InputError(
        "check needs a baseline or a run; `baseline save --network NAME` measures one");
  Gate gate(options.gate);
  Outputs::expect_writable({options.run_file});
  format_by_extension("check's --benchmark_out", options.run_file, {"json"});
  const std::optional<double> max_seconds = max_seconds_of(options.measuring.max_time);
  StoredSide stored = load_side(files_named({options.old_side}));
  if (stored.plan) throw InputError(options.old_side + " is a plan, which has no times");

  if (stored.summary.command.empty() && !names_networks(options.measuring)) {
    throw InputError(options.old_side +
                     " does not say what it was made from; name the cases with --network");
  }
  // As by `baseline save --filter`, which the stored command does not show.
  std::set<std::string> left_out;
  if (options.measuring.flags.empty()) left_out = unselected_cases(stored.summary.variants);
  for (const CaseSummary& each : stored.summary.cases) left_out.erase(each.name);
  const RunOptions run = run_to_measure(options.measuring, stored.summary.command);
  keep_piped_inputs(run.sweep);
  WorkerPool pool(run);
  Manifest manifest = pool.manifest();
  const auto run_file = gate.claim_reports(manifest.inputs)
                            .claim_if_given("--benchmark_out", options.run_file, run_kind());
  std::cerr << manifest.banner;
  GrowingRun now(
      std::move(manifest), pool.first_worker(),
      [&](const std::string& name) {
        return gate.filter().selects(name) && !left_out.contains(name);
      },
      max_seconds);
  const Filter given(options.measuring.typed.filter);
  const Comparison comparison = check_against(
      selected(selected(std::move(stored.summary), given), gate.filter()), now, gate.rules());
  if (run_file) run_file->write(run_json(now.run()));
  return gate.report(comparison);
}

}  // namespace layer_bench
