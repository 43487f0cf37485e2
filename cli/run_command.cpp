#include <algorithm>
#include <iostream>

#include "benchmarks/findings.h"
#include "cli/commands.h"
#include "cli/inputs.h"
#include "cli/run_context.h"
#include "cli/run_output.h"
#include "cli/stopping_flags.h"
#include "counters/cpu/peak_probes.h"
#include "counters/derive.h"
#include "counters/roofline/gpu_peaks.h"
#include "counters/roofline/peaks_cache.h"
#include "counters/standard_plugins.h"
#include "layers/device_loader.h"

namespace layer_bench {
namespace {

Peaks find_peaks(Device& device, bool ignores_cache) {
  if (device.description().kind == DeviceKind::kCuda) return gpu_peaks(device.description());
  const std::filesystem::path file = peaks_cache_file(device.description());
  if (const auto cached = load_peaks(file); cached && !ignores_cache) return *cached;
  say("probing this CPU's peaks, which later runs reuse");
  const Peaks peaks = probe_cpu_peaks(device);
  try {
    if (!file.empty()) save_peaks(peaks, file);
  } catch (const std::exception& error) {
    say(std::string("warning: the peaks will be probed again next time: ") + error.what());
  }
  return peaks;
}

RunHeader header_of(Record context, std::span<const Case> cases, const std::vector<Metric>& metrics,
                    int repetitions) {
  RunHeader header{.context = std::move(context), .layer_fields = layer_fields(cases)};
  for (const Metric& metric : metrics) header.counters.push_back({metric.name, metric.unit});
  for (const Case& each : cases)
    header.longest_name = std::max(header.longest_name, each.name.size());
  if (repetitions > 1) header.longest_name += std::string_view("_median").size();
  return header;
}

// `all` has the cases to measure first, and then the views.
ExitStatus measure(const RunOptions& options, const StoppingRule& rule, std::span<const Case> all,
                   std::size_t measurable) {
  const std::span<const Case> cases = all.first(measurable);
  RepetitionFlags flags = options.repetition;
  if (options.is_dry_run) flags.repetitions = 1;
  const SharedAnswers::Options sharing{
      .rule = rule, .repetitions = flags.repetitions, .shares = !options.never_shares};
  RunOutput output(options);

  const std::unique_ptr<Device> device = open_device(options.device, options.threads);
  const DeviceDescription& description = device->description();
  const Peaks peaks = find_peaks(*device, options.probes_peaks);
  const PluginSet plugins = standard_plugins(description, peaks);
  const std::vector<Metric> metrics = with_derived_metrics(plugins.metrics());
  const RunFacts facts{
      .command_start = {options.command.front(), "--device=" + device_word(description)},
      .launch_seconds = measure_launch_seconds(*device),
      .has_probed_peaks = peaks.source == Source::kMeasured};

  const Record context = run_context(options, description, peaks, facts.launch_seconds);
  std::cerr << banner(description, peaks, all);
  output.begin(header_of(context, all, metrics, flags.repetitions));

  Sampler sampler(*device, cases, plugins);
  SharedAnswers answers(cases, sharing, [&](const Request& request, double fraction_done) {
    output.show_progress(fraction_done, cases[request.case_index].name);
    return sampler.answer(request);
  });
  Findings findings;
  const auto next_repetition = [&](std::size_t index) {
    CaseResult result = result_of(cases[index], answers.next_repetition(index), facts);
    findings.add(cases[index], result);
    return result;
  };
  run_benchmarks(cases, flags, metrics,
                 {.next_repetition = next_repetition,
                  .display = [&](const Row& row) { output.display(row); },
                  .file = [&](const Row& row) { output.store(row); }});

  std::vector<Record> views;
  for (const Case& view : all.subspan(measurable)) views.push_back(describe_case(view, facts));
  output.finish(views);
  for (const std::string& message : findings.messages()) say(message);
  return findings.is_failure() ? kFailure : kFine;
}

}  // namespace

ExitStatus run_command(const RunOptions& options) {
  const StoppingRule rule = stopping_rule(options);
  std::vector<Case> cases = select_cases(options);
  const auto views =
      std::ranges::stable_partition(cases, [](const Case& each) { return !each.op().is_view(); });
  const std::size_t measurable = cases.size() - views.size();
  if (!options.lists_only) return measure(options, rule, cases, measurable);
  for (const Case& each : std::span(cases).first(measurable))
    std::cout << each.name << "/manual_time\n";
  return kFine;
}

}  // namespace layer_bench
