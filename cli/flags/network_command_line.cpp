#include <CLI/CLI.hpp>

#include "cli/flags/run_flags.h"

namespace layer_bench {
namespace {

void add_profile(CLI::App& app, RunOptions& options, CommandTable& commands) {
  CLI::App& command =
      *app.add_subcommand("profile", "Run a whole network in order, and time each layer in it");
  commands[&command] = [&options] { return profile_command(options); };
  add_list(command, "network,--network", options.sweep.networks, "NAME|FILE,...",
           "A name or a file");
  add_run_options(command, options);
  add_profile_options(command, options.profile);
  add_benchmark_flags(command, options);
  command.footer(
      R"(The whole network always runs; --op and --benchmark_filter choose among its rows.
Examples:
  layer_bench profile resnet50 --benchmark_out=run.json
  layer_bench profile model.onnx --fuse=false,true --dtype fp32,fp16
  layer_bench profile yolov5l6 --sweep yolo_kernel_size --fuse)");
}

void add_advise(CLI::App& app, const std::vector<std::string>& words, CommandTable& commands) {
  const auto options = std::make_shared<AdviseOptions>();
  CLI::App& command =
      add_command(app, "advise", "Measure ways to make a network faster", options->format);
  bind_command(commands, command, advise_command, options);
  RunOptions& run = options->run;
  run.command = words;
  add_list(command, "network,--network", run.sweep.networks, "NAME|FILE",
           "A network; or a run or another tool's profile, for what its counters say");
  add_network_options(command, run.sweep);
  add_axes(command, run.sweep, Axis::Stage::kPlanning);
  add_measuring_options(command, run);
  add_generated_weights(command, run.profile);
  command
      .add_option("--max-error", options->largest_error,
                  "Apply a lower precision if it moves the outputs by at most this fraction [0]")
      ->option_text("E")
      ->check(CLI::Range(0.0, 1.0));
  add_word(command, "--shapes-from", options->shapes_from, "NAME|FILE",
           "The network of an imported profile [whichever shipped one has its layers]");
  add_word(command, "--benchmark_out", run.output.file, "FILE",
           "The network's profile, with the advice");
  add_word(command, "--html", run.output.html_file, "FILE", "A page with both");
  add_force(command, run.output.forces);
  command.footer(R"(Each option takes one value here: nothing is swept.
Examples:
  layer_bench advise vgg19
  layer_bench advise model.onnx --max-error 0.01 --html advice.html
  layer_bench advise kernels.txt)");
}

}  // namespace

void add_network_commands(CLI::App& app, RunOptions& run, CommandTable& commands) {
  add_profile(app, run, commands);
  add_advise(app, run.command, commands);
}

}  // namespace layer_bench
