#include "cli/flags/run_flags.h"

#include <CLI/CLI.hpp>

#include "benchmarks/runner/messages.h"

namespace layer_bench {

void add_network_options(CLI::App& app, SweepOptions& options) {
  add_list(app, "--layer", options.layers, "'{op: ...}'",
           "One layer, written as in a network file");
  add_axes(app, options, Axis::Stage::kLayers);
  add_sizes(app, options);
}

void add_ops(CLI::App& app, SweepOptions& options) {
  add_list(app, "--op", options.ops, "OP,...", "Only the layers of these ops");
}

void add_cudnn(CLI::App& app, std::string& folder) {
  add_word(app, "--cudnn", folder, "DIR", "Another cuDNN 9 [the one that the build found]");
}

CLI::Option* add_own_worker_flag(CLI::App& app, bool& is_worker) {
  return app.add_option(kOwnWorkerFlag)
      ->each([&is_worker](const std::string& /*device*/) { is_worker = true; })
      ->group("");
}

void add_device(CLI::App& app, RunOptions& options) {
  app.add_option("--device", options.device, "auto, cpu, cuda or cuda:N [auto]")
      ->transform(lower_case);
  add_cudnn(app, options.cudnn);
  add_own_worker_flag(app, options.is_worker)->each([&options](const std::string& device) {
    options.own_worker_device = device;
  });
}

void add_measuring_options(CLI::App& app, RunOptions& options) {
  add_device(app, options);
  add_axes(app, options.sweep, Axis::Stage::kMeasuring);
  app.add_option("--counters", options.counters,
                 "A GPU's hardware counters: auto, off, or require to fail without them [auto]");
  add_list(app, "--metric", options.metrics, "NAME,...",
           "Further metrics of CUPTI's, such as lts__t_bytes.sum");
  add_list(app, "--counter-plugin", options.counter_plugins, "FILE", "A plugin's shared library");
  app.add_flag(kWorkerFlag, options.is_worker)->group("");
}

void add_generated_weights(CLI::App& command, ProfileOptions& options) {
  command.add_flag("--generate-weights", options.generates_weights,
                   "Do not read an ONNX model's own");
}

void add_case_options(CLI::App& app, RunOptions& options) {
  add_network_options(app, options.sweep);
  add_ops(app, options.sweep);
  add_axes(app, options.sweep, Axis::Stage::kPlanning);
  add_measuring_options(app, options);
  add_axes(app, options.sweep, Axis::Stage::kEngines);
  add_list(app, "--kernel", options.kernels, "FILE.so|FILE.py:FUNCTION|torch",
           "A kernel of your own, checked and timed beside the library's");
  add_word(app, "--sweep", options.sweep.sweep, "NAME|FILE",
           "Options, points and exclusions from a file");
  app.add_flag("--no-share", options.never_shares, "Measure identical layers one by one");
  add_word(app, "--case-timeout", options.case_timeout, "TIME",
           "As 90s or 1h, or 0 for none; a case that takes longer is an error row [10m]");
}

void add_profile_options(CLI::App& app, ProfileOptions& options) {
  add_list(app, "--engine", options.engines, "LAYER=ENGINE",
           "In place of the library's first choice");
  add_generated_weights(app, options);
  add_word(app, "--save-tensors", options.tensor_folder, "DIR",
           "Write the network's inputs and outputs there, for NumPy");
}

void add_run_options(CLI::App& app, RunOptions& options) {
  constexpr int kMostRuns = 1000;
  add_case_options(app, options);
  app.get_option("--device")
      ->description("auto, cpu, cuda or cuda:N; cuda:0,cuda:1 spreads the cases over GPUs [auto]");
  app.add_flag("--probe-peaks", options.probes_peaks, "Probe the CPU's cached peaks again");
  app.add_option("--runs", options.runs, "Measure in that many fresh processes, for compare")
      ->option_text("N")
      ->check(CLI::Range(1, kMostRuns));
  add_word(app, "--html", options.output.html_file, "FILE",
           "A page with the roofline and every table");
  add_force(app, options.output.forces);
  app.add_flag("--resume", options.resumes,
               "Measure only what an interrupted run to this --benchmark_out lacks");
  add_word(app, "--shard", options.shard, "I/N", "Only shard I of N, from 0; merge joins them");
}

void add_benchmark_flags(CLI::App& app, RunOptions& options) {
  constexpr int kMostRepetitions = 1'000'000;
  const auto as_googles = [](CLI::Option* option) { return option->group(kGooglesGroup); };
  const auto option = [&](const std::string& name, auto& value, const std::string& help) {
    return as_googles(app.add_option("--benchmark_" + name, value, help));
  };
  const auto flag = [&](const std::string& name, bool& value, const std::string& help) {
    return as_googles(app.add_flag("--benchmark_" + name, value, help));
  };
  const CLI::IsMember formats({"console", "json", "csv"});
  RepetitionFlags& repetition = options.repetition;
  OutputOptions& output = options.output;

  option("filter", options.filter, "A regular expression; a leading - negates it");
  flag("list_tests", options.lists_only, "Print the cases' names, and run nothing");
  option("min_time", options.min_time, "Seconds, as 0.5s, or launches, as 100x [until stable]");
  option("min_warmup_time", options.min_warm_up_seconds, "Seconds");
  flag("dry_run", options.is_dry_run, "One launch and one repetition of each case");
  option("repetitions", repetition.repetitions, "With two or more come aggregates [1]")
      ->check(CLI::Range(1, kMostRepetitions).description(""));
  flag("enable_random_interleaving", repetition.random_interleaving, "Shuffle the repetitions");
  flag("report_aggregates_only", repetition.report_aggregates_only, "On stdout and in the file");
  flag("display_aggregates_only", repetition.display_aggregates_only, "On stdout");
  option("format", output.format, "Of stdout [console]")->check(formats);
  option("out", output.file, "A file for the results");
  option("out_format", output.file_format, "Of that file [by its extension, else json]")
      ->check(formats);
  option("time_unit", repetition.time_unit, "[ns in files]")
      ->check(CLI::IsMember({"ns", "us", "ms", "s"}));
  option("color", output.colour, "auto, true or false [auto]");
  option("context", output.context, "KEY=VALUE,... to record in the run's context")
      ->allow_extra_args(false)
      ->multi_option_policy(CLI::MultiOptionPolicy::TakeAll);
  as_googles(app.add_flag("--benchmark_counters_tabular"))->description("Counters always are");
  as_googles(app.add_option("--benchmark_perf_counters"))
      ->description("Not supported")
      ->check([](const std::string& counters) {
        return counters.empty() ? "" : "would count the harness, and not the kernels";
      });
  app.add_option("--v", repetition.verbosity)->group("");
}

}  // namespace layer_bench
