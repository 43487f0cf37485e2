#include "results/io/baseline.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <iostream>

#include "analysis/regressions/baseline_update.h"
#include "analysis/regressions/check.h"
#include "analysis/stored_inputs.h"
#include "benchmarks/runner/worker_pool.h"
#include "cli/commands.h"
#include "cli/flags/measuring_flags.h"
#include "importers/piped_inputs.h"
#include "results/io/outputs.h"
#include "support/text_file.h"

namespace layer_bench {
namespace {

constexpr auto kUsualFile = "layer_bench.baseline";

bool holds_baseline(const std::string& file) {
  std::error_code ignored;
  return std::filesystem::is_regular_file(file, ignored) && baseline_kind().recognises(file);
}

// The cases of the runs that the filter selects.
Summary load_runs(const std::vector<std::string>& words, const std::string& pattern) {
  if (words.empty()) throw InputError("baseline needs a run, as --benchmark_out writes it");
  const Filter filter(pattern, "--filter");
  StoredSide side = load_side(files_named(words));
  if (side.plan) throw InputError(side.plan->origin + " is a plan, which has no times");
  for (const std::string& warning : side.summary.warnings) say("warning: " + warning);
  return selected(std::move(side.summary), filter);
}

// The file is claimed before the minutes that this takes.
std::pair<Summary, OutputFile> measure_now(BaselineOptions options, const std::string& file) {
  const Filter filter(options.filter, "--filter");
  const std::optional<double> max_seconds = max_seconds_of(options.measuring.max_time);
  Outputs::expect_writable({file});
  if (!options.filter.empty() && options.measuring.typed.filter.empty()) {
    options.measuring.flags.push_back("--benchmark_filter=" +
                                      options.filter);  // so that `check` repeats it
  }
  const RunOptions run = run_to_measure(options.measuring, {});
  keep_piped_inputs(run.sweep);
  WorkerPool pool(run);
  Manifest manifest = pool.manifest();
  const OutputFile output =
      Outputs(options.forces, manifest.inputs).claim("--baseline", file, baseline_kind());
  GrowingRun now(std::move(manifest), pool.first_worker(),
                 std::bind_front(&Filter::selects, filter), max_seconds);
  std::cerr << now.banner();
  if (now.names().empty()) return {{.origin = "this run"}, output};
  Summary measured = measure_baseline(now);
  if (now.run().count(Outcome::kMeasured) == 0) {
    throw std::runtime_error("nothing could be measured: " + measured.cases.front().message);
  }
  return {std::move(measured), output};
}

std::pair<Summary, OutputFile> load_to_save(const BaselineOptions& options,
                                            const std::string& file) {
  Summary runs = load_runs(options.runs, options.filter);
  return {std::move(runs), Outputs(options.forces).claim("--baseline", file, baseline_kind())};
}

InputError no_match(const BaselineOptions& options, const Summary& runs) {
  return InputError{
      fmt::format("--filter '{}' matches no case of {}", options.filter, runs.origin)};
}

}  // namespace

ExitStatus baseline_save_command(const BaselineOptions& options) {
  const std::string file = options.file.empty() ? kUsualFile : options.file;
  const bool measures = !options.measuring.flags.empty() || !options.measuring.max_time.empty();
  if (measures == !options.runs.empty()) {
    throw InputError(
        "baseline save takes either runs, as --benchmark_out writes them, or the options of a run "
        "to measure now, such as --network");
  }
  if (!options.filter.empty() && holds_baseline(file)) {
    throw InputError("with --filter, " + file +
                     " would lose its other cases; use `baseline update`");
  }
  auto [runs, output] = measures ? measure_now(options, file) : load_to_save(options, file);
  if (runs.cases.empty()) throw no_match(options, runs);
  if (!runs.part.empty() && holds_baseline(file)) {
    throw InputError(fmt::format("{} {}, so {} would lose its other cases; use `baseline update`",
                                 runs.origin, runs.part, file));
  }
  const bool has_failures = !keep_acceptable_cases(runs);
  if (runs.cases.empty()) return kFailure;
  output.write(baseline_text(runs));
  say(fmt::format("saved {} in {}", counted(std::ssize(runs.cases), "case"), file));
  return has_failures ? kFailure : kFine;
}

ExitStatus baseline_update_command(BaselineOptions options) {
  const auto named = options.file.empty() ? std::ranges::find_if(options.runs, holds_baseline)
                                          : options.runs.end();
  if (named != options.runs.end()) {
    options.file = *named;
    options.runs.erase(named);
  }
  const std::string file = options.file.empty() ? kUsualFile : options.file;
  if (!holds_baseline(file)) throw InputError(file + " is no baseline; `baseline save` makes one");
  const OutputFile output(file);  // the one output that is an input too
  Summary baseline = read_baseline(read_text_file(file), file);
  Summary runs = load_runs(options.runs, options.filter);
  const bool is_empty = runs.cases.empty();
  const auto [added, pruned, has_failures] =
      update_baseline(baseline, runs, Filter(options.filter), options.prunes);
  if (is_empty && pruned == 0) throw no_match(options, runs);
  output.write(baseline_text(baseline));
  say(fmt::format("{}: {} updated, {} added, {} removed, {} kept", file, runs.cases.size() - added,
                  added, pruned, baseline.cases.size() - runs.cases.size()));
  return has_failures ? kFailure : kFine;
}

}  // namespace layer_bench
