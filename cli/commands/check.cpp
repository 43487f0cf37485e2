#include "analysis/regressions/check.h"

#include <iostream>
#include <set>

#include "benchmarks/runner/worker_pool.h"
#include "cli/commands.h"
#include "cli/commands/gate.h"
#include "cli/flags/measuring_flags.h"
#include "importers/piped_inputs.h"
#include "results/io/repeatable_command.h"
#include "results/io/run_file.h"

namespace layer_bench {

ExitStatus check_command(const CheckOptions& options) {
  if (options.old_side.empty()) {
    throw InputError(
        "check needs a baseline or a run; `baseline save --network NAME` measures one");
  }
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
  // All the shards together have the command of the first.
  const std::vector<std::string> command =
      repeatable_words(stored.summary.command, stored.summary.part.empty() ? "--shard" : "--runs");
  const RunOptions run = run_to_measure(options.measuring, command);
  keep_piped_inputs(run.sweep);
  auto pool = std::make_unique<WorkerPool>(run);
  Manifest manifest = pool->manifest();

  const bool is_narrowed = chooses_cases(options.measuring);
  std::set<std::string> wanted;
  for (const ListedCase& each : manifest.cases) wanted.insert(each.name);
  if (!is_narrowed) {
    // OLD's command shows neither `baseline save --filter`, nor what `update` or further runs
    // added.
    for (const std::string& name : unselected_cases(stored.summary.variants)) wanted.erase(name);
    const std::size_t listed = wanted.size();
    for (const CaseSummary& each : stored.summary.cases) wanted.insert(each.name);
    const std::vector<std::string> wider = without_selection(run.command);
    if (wanted.size() > listed && wider != run.command) {
      pool = std::make_unique<WorkerPool>(run_to_measure(options.measuring, wider));
      manifest = pool->manifest();
    }
  }
  const auto run_file = gate.claim_reports(manifest.inputs)
                            .claim_if_given("--benchmark_out", options.run_file, run_kind());
  GrowingRun now(
      std::move(manifest), pool->first_worker(),
      [&](const std::string& name) { return gate.filter().selects(name) && wanted.contains(name); },
      max_seconds);
  std::cerr << now.banner();

  const Comparison comparison = check_against(selected(std::move(stored.summary), gate.filter()),
                                              now, gate.rules(), is_narrowed);
  if (run_file) run_file->write(run_json(now.run()));
  return gate.report(comparison);
}

}  // namespace layer_bench
