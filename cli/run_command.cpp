#include <algorithm>
#include <iostream>

#include "benchmarks/findings.h"
#include "cli/case_selection.h"
#include "cli/commands.h"
#include "cli/run_context.h"
#include "cli/run_output.h"
#include "cli/stopping_flags.h"
#include "counters/derive.h"

namespace layer_bench {
namespace {

// One for each number of threads, in the order of the cases.
std::vector<Capacity> capacities_for(std::span<const Case> cases, Workbench& workbench) {
  std::vector<int> seen;
  std::vector<Capacity> capacities;
  for (const Case& each : cases) {
    if (std::ranges::count(seen, each.variant->threads) != 0) continue;
    capacities.push_back(workbench.capacity_for(seen.emplace_back(each.variant->threads)));
  }
  return capacities;
}

std::vector<std::string> command_start(const RunOptions& options, const DeviceDescription& device) {
  std::vector<std::string> words{options.command.front(), "--device=" + device_word(device)};
  if (!options.cudnn.empty()) words.push_back("--cudnn=" + options.cudnn);
  if (options.counters != "auto") words.push_back("--counters=" + options.counters);
  for (const std::string& names : options.metrics) words.push_back("--metric=" + names);
  for (const std::string& file : options.counter_plugins) {
    words.push_back("--counter-plugin=" + file);
  }
  return words;
}

RunFacts facts_for(const Case& each, const RunOptions& options, Workbench& workbench) {
  const Capacity& capacity = workbench.capacity_for(each.variant->threads);
  return {.command_start = command_start(options, capacity.device),
          .launch_seconds = capacity.launch_seconds,
          .has_probed_peaks = capacity.peaks.source == Source::kMeasured,
          .full_clock_hz = capacity.device.gpu.clock_hz};
}

RunHeader header_of(Record context, std::span<const Case> cases, const std::vector<Metric>& metrics,
                    int repetitions) {
  RunHeader header{.context = std::move(context), .layer_fields = layer_fields(cases)};
  for (const Metric& metric : metrics) header.counters.push_back({metric.name, metric.unit});
  for (const Case& each : cases) {
    header.longest_name = std::max(header.longest_name, each.name.size());
  }
  if (repetitions > 1) header.longest_name += std::string_view("_median").size();
  return header;
}

std::span<const Case> without_views(std::span<const Case> all) {
  return {all.begin(),
          std::ranges::find_if(all, [](const Case& each) { return each.op().is_view(); })};
}

ExitStatus measure(const RunOptions& options, const StoppingRule& rule, std::span<const Case> all,
                   Workbench& workbench) {
  const std::span<const Case> cases = without_views(all);
  RepetitionFlags flags = options.repetition;
  if (options.is_dry_run) flags.repetitions = 1;
  RunOutput output(options);

  const std::vector<Capacity> capacities = capacities_for(all, workbench);
  const PluginSet& plugins = workbench.plugins_for(all.front().variant->threads);
  check_metric_names(plugins.metrics());
  const std::vector<Metric> metrics = with_derived_metrics(plugins.metrics());
  const Record context = run_context(options, capacities, plugins.names());
  std::cerr << banner(capacities, all);
  output.begin(header_of(context, all, metrics, flags.repetitions));

  SharedAnswers answers(
      cases, {.rule = rule, .repetitions = flags.repetitions, .shares = !options.never_shares},
      [&](const Request& request, double fraction_done) {
        const Case& next = cases[request.case_index];
        output.show_progress(fraction_done, next.name);
        return workbench.sampler_for(next.variant->threads, cases).answer(request);
      });
  Findings findings;
  const auto next_repetition = [&](std::size_t index) {
    const Case& each = cases[index];
    CaseResult result =
        result_of(each, answers.next_repetition(index), facts_for(each, options, workbench));
    findings.add(each, result);
    return result;
  };
  run_benchmarks(cases, flags, metrics,
                 {.next_repetition = next_repetition,
                  .display = [&](const Row& row) { output.display(row); },
                  .file = [&](const Row& row) { output.store(row); }});

  std::vector<Record> views;
  for (const Case& view : all.subspan(cases.size())) {
    views.push_back(describe_case(view, facts_for(view, options, workbench)));
  }
  output.finish(views);
  for (const std::string& message : findings.messages()) say(message);
  return findings.is_failure() ? kFailure : kFine;
}

}  // namespace

ExitStatus run_command(const RunOptions& options) {
  const StoppingRule rule = stopping_rule(options);
  Workbench workbench(options);
  const std::vector<Case> cases = select_cases(options, workbench);
  if (!options.lists_only) return measure(options, rule, cases, workbench);
  for (const Case& each : without_views(cases)) std::cout << each.name << "/manual_time\n";
  return kFine;
}

}  // namespace layer_bench
