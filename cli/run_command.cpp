#include <iostream>

#include "benchmarks/findings.h"
#include "benchmarks/workers/fresh_runs.h"
#include "cli/bench.h"
#include "cli/commands.h"
#include "cli/run_output.h"

namespace layer_bench {
namespace {

void begin(const Offer& offer, int repetitions, RunOutput& output) {
  RunHeader header = offer.header;
  if (repetitions > 1) header.longest_name += std::string_view("_median").size();
  std::cerr << offer.banner;
  output.begin(header);
}

ExitStatus report(const Offer& offer, const RepetitionFlags& flags, RunOutput& output,
                  const std::function<CaseResult(std::size_t)>& next_repetition) {
  std::vector<std::string> names;
  for (const OfferedCase& each : offer.cases) names.push_back(each.name);
  Findings findings;
  const auto next_and_note = [&](std::size_t index) {
    CaseResult result = next_repetition(index);
    findings.add(index, names[index], result);
    return result;
  };
  run_benchmarks(names, flags, offer.header.counters,
                 {.next_repetition = next_and_note,
                  .display = [&](const Row& row) { output.display(row); },
                  .file = [&](const Row& row) { output.store(row); }});
  output.finish(offer.views);
  for (const std::string& message : findings.messages()) say(message);
  return findings.is_failure() ? kFailure : kFine;
}

ExitStatus measure_here(const RunOptions& options, Bench& bench) {
  RepetitionFlags flags = options.repetition;
  if (options.is_dry_run) flags.repetitions = 1;
  RunOutput output(options);
  const Offer offer = bench.offer();
  begin(offer, flags.repetitions, output);
  SharedAnswers answers(bench.cases(),
                        {.rule = bench.rule(),
                         .repetitions = flags.repetitions,
                         .shares = !options.never_shares,
                         .wants_probes = !options.is_dry_run},
                        [&](const Request& request, double fraction_done) {
                          output.show_progress(fraction_done, offer.cases[request.case_index].name);
                          return bench.answer(request);
                        });
  return report(offer, flags, output, [&](std::size_t index) {
    return bench.result_of(bench.cases()[index], answers.next_repetition(index));
  });
}

// This process never opens the device, which some GPUs grant to only one at a time.
ExitStatus measure_in_workers(const RunOptions& options) {
  RunOutput output(options);
  Worker worker(WorkerCommand::of_self(options.command));
  const Offer offer = worker.offer();
  RepetitionFlags flags = options.repetition;
  flags.repetitions *= options.runs;
  begin(offer, flags.repetitions, output);
  std::vector<std::vector<CaseResult>> results = measure_in_fresh_processes(
      worker, offer,
      {.processes = options.runs,
       .repetitions = options.repetition.repetitions,
       .show_progress = std::bind_front(&RunOutput::show_progress, &output)});
  std::vector<std::size_t> handed_over(results.size());
  return report(offer, flags, output, [&](std::size_t index) {
    return std::move(results[index].at(handed_over[index]++));
  });
}

}  // namespace

ExitStatus run_command(const RunOptions& options) {
  if (options.runs > 0 && !options.lists_only && !options.is_dry_run) {
    return measure_in_workers(options);
  }
  Bench bench(options);
  if (!options.lists_only) return measure_here(options, bench);
  for (const Case& each : bench.cases()) std::cout << each.name << "/manual_time\n";
  return kFine;
}

}  // namespace layer_bench
