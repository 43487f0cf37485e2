#include <CLI/CLI.hpp>
#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <cstdlib>
#include <filesystem>
#include <iostream>
#include <span>

#include "cli/commands/versions.h"
#include "cli/flags/command_table.h"
#include "cli/flags/completion.h"
#include "cli/flags/help.h"
#include "cli/flags/run_flags.h"

namespace layer_bench {
namespace {

constexpr auto kSummary =
    "Times each layer of a neural network, and says what limits it.\nWith no command, it measures "
    "the layers that the options choose.";
constexpr auto kExamples = R"(A comma list sweeps, as --fuse=false,true does.
So does a range: 1..4, 1..64x2, 3..9+2.

Examples:
  layer_bench --benchmark_filter=conv
  layer_bench --network vgg19 --batch 1,8 --benchmark_out=run.json
  layer_bench --network model.onnx --batch 8 --dtype fp16
  layer_bench --layer '{op: conv, input: [1, $c, 56, 56], channels: $c, kernel: 3}' --set c=32,64
  layer_bench --sweep yolo_kernel_size --op conv --algo best
  layer_bench --sweep batch_sizes --shard 0/4 --resume --benchmark_out=shard0.json
  layer_bench profile resnet50 --fuse
  layer_bench advise model.onnx
  layer_bench report run.json --html run.html
  layer_bench describe vgg19 --by module
  layer_bench plan vgg19 --target h100 --dtype fp16
  layer_bench baseline save --network vgg19 && layer_bench check layer_bench.baseline

Exit status: 0 fine; 1 a regression, a wrong output or a failed case; 2 bad usage or input;
3 a gate is undecided.)";

void add_one_network(CLI::App& command, SweepOptions& options) {
  add_list(command, "network,--network", options.networks, "NAME|FILE", "A name or a file");
  add_network_options(command, options);
}

CLI::App& add_describe(CLI::App& app, DescribeOptions& options) {
  CLI::App& command =
      add_command(app, "describe", "Print a network's shapes and costs", options.format);
  add_one_network(command, options.sweep);
  add_ops(command, options.sweep);
  command.add_option("--by", options.by, "[layer]")->check(CLI::IsMember({"layer", "module"}));
  command.footer(R"(Each option takes one value here: nothing is swept.
Examples:
  layer_bench describe vgg19 --batch 8
  layer_bench describe model.onnx --by module --format markdown)");
  return command;
}

CLI::App& add_plan(CLI::App& app, PlanOptions& options) {
  CLI::App& command = add_command(
      app, "plan", "Predict times, engines and memory for a GPU that is not here", options.format);
  add_one_network(command, options.sweep);
  add_ops(command, options.sweep);
  add_axes(command, options.sweep, Axis::Stage::kPlanning);
  add_list(command, "--target", options.targets, "NAME|FILE,...",
           "Shipped GPUs, such as h100, or files");
  add_word(command, "--benchmark_filter", options.filter, "PATTERN", "As for a run");
  command.add_option("--by", options.by, "[layer; of several plans, only their totals]")
      ->check(CLI::IsMember({"layer", "module"}));
  add_word(command, "--html", options.html_file, "FILE", "A page of the choices");
  add_force(command, options.forces);
  add_cudnn(command, options.cudnn);
  add_own_worker_flag(command, options.is_worker);
  command.footer(R"(Examples:
  layer_bench plan vgg19 --target h100 --dtype fp16
  layer_bench plan bert_base --target a100_80gb,h100,b200 --dtype bf16,fp8 --batch 1..64x2
  layer_bench plan config.json --target h100,b200 --set phase=prefill,decode --by module
  layer_bench plan model.onnx --target my_gpu.yaml --op conv --format csv)");
  return command;
}

CLI::App& add_verify(CLI::App& app, VerifyOptions& options) {
  CLI::App& command =
      add_command(app, "verify", "Check outputs against ONNX's tests, or against the reference",
                  options.format);
  add_files(command, "folders", options.folders, "ONNX's test folders, or folders of them")
      ->option_text("DIR...");
  SweepOptions& sweep = options.run.sweep;
  add_list(command, "--network", sweep.networks, "NAME|FILE,...",
           "[with no DIR, four of the shipped networks]");
  add_network_options(command, sweep);
  add_ops(command, sweep);
  add_axes(command, sweep, Axis::Stage::kPlanning);
  add_device(command, options.run);
  command.footer(R"(Examples:
  layer_bench verify --network resnet50 --dtype fp32,bf16
  layer_bench verify onnx/backend/test/data/node)");
  return command;
}

CLI::App& add_doctor(CLI::App& app, DoctorOptions& options) {
  CLI::App& command =
      add_command(app, "doctor", "Say what works here, and how to mend the rest", options.format);
  command.add_option("--device", options.device, "The GPU to examine: cuda or cuda:N [cuda]");
  add_cudnn(command, options.cudnn);
  add_own_worker_flag(command, options.is_worker);
  add_word(command, "--save-device", options.device_file, "FILE",
           "Describe that GPU, for plan --target");
  add_force(command, options.forces);
  command.footer(R"(Examples:
  layer_bench doctor
  layer_bench doctor --device cuda:1 --save-device my_gpu.yaml)");
  return command;
}

void add_completion(CLI::App& app, CommandTable& commands) {
  CLI::App& command = *app.add_subcommand("completion", "Print a script that completes in bash");
  command.footer(R"(Examples:
  source <(layer_bench completion)
  layer_bench completion >~/.local/share/bash-completion/completions/layer_bench)");
  commands[&command] = [&app] {
    std::cout << bash_completion(app);
    return kFine;
  };
}

std::vector<std::string> command_names(const CLI::App& app) {
  std::vector<std::string> names;
  for (const CLI::App* command : app.get_subcommands({})) names.push_back(command->get_name());
  return names;
}

void reject_unknown_words(const CLI::App& app) {
  const std::vector<std::string> unknown = app.remaining();
  if (unknown.empty()) return;
  const std::string& word = unknown.front();
  std::vector<std::string> choices;
  if (word.starts_with('-')) {
    for (const CLI::Option* option : app.get_options()) {
      for (const std::string& name : option->get_lnames()) choices.push_back("--" + name);
    }
    throw InputError(unknown_word("option", word.substr(0, word.find('=')), choices));
  }
  std::error_code ignored;
  if (app.get_parent() == nullptr && std::filesystem::is_regular_file(word, ignored)) {
    throw InputError(
        fmt::format("'{0}' is a file, and no command; --network {0} runs a network, and "
                    "`report {0}` reads a run",
                    word));
  }
  choices = command_names(app);
  throw InputError(unknown_word(choices.empty() ? "argument" : "command", word, choices) +
                   "; --help shows the usage");
}

// CLI11 can read these itself, but it drops a value that is not valid without a word.
std::vector<std::string> flags_from_environment(const CLI::App& app) {
  std::vector<std::string> flags;
  for (const CLI::Option* option : app.get_options()) {
    if (option->get_group() != kGooglesGroup) continue;
    const std::string& name = option->get_lnames().front();
    std::string variable = name;
    std::ranges::transform(name, variable.begin(), [](unsigned char c) { return std::toupper(c); });
    const char* value = std::getenv(variable.c_str());
    if (value != nullptr && *value != '\0') flags.push_back("--" + name + "=" + value);
  }
  return flags;
}

// In CLI11's order, the last first. It would give "--flag=" the next word as its value.
std::vector<std::string> arguments_of(const CLI::App& app, const std::vector<std::string>& words) {
  std::vector<std::string> arguments = flags_from_environment(app);
  for (const std::string& word : std::span(words).subspan(1)) {
    const bool has_empty_value = word.starts_with("--") && word.find('=') == word.size() - 1;
    arguments.push_back(has_empty_value ? word.substr(0, word.size() - 1) : word);
    if (has_empty_value) arguments.emplace_back();
  }
  std::ranges::reverse(arguments);
  return arguments;
}

// The innermost command that the line names.
const CLI::App& chosen_command(const CLI::App& app) {
  reject_unknown_words(app);
  return app.get_subcommands().empty() ? app : chosen_command(*app.get_subcommands().front());
}

}  // namespace

ExitStatus run_command_line(const std::vector<std::string>& words) {
  CLI::App app(kSummary, "layer_bench");
  app.allow_extras()->require_subcommand(0, 1)->footer(kExamples);
  app.option_defaults()->multi_option_policy(CLI::MultiOptionPolicy::TakeLast);
  format_help(app);
  app.set_version_flag("--version", versions_report, "With those of the libraries");

  RunOptions run{.command = words};
  add_list(app, "--network", run.sweep.networks, "NAME|FILE,...",
           "A shipped name, YAML, ONNX, a PyTorch trace, a config.json or a table of shapes [four "
           "shipped networks]");
  add_run_options(app, run);
  add_benchmark_flags(app, run);
  DescribeOptions description;
  PlanOptions plan{.command = words};
  VerifyOptions verification{.run = {.command = words}};
  DoctorOptions doctor{.command = words};
  CommandTable commands{
      {&app, [&] { return run_command(run); }},
      {&add_describe(app, description), [&] { return describe_command(description); }},
      {&add_plan(app, plan), [&] { return plan_command(plan); }},
      {&add_verify(app, verification), [&] { return verify_command(verification); }},
      {&add_doctor(app, doctor), [&] { return doctor_command(doctor); }}};
  add_network_commands(app, run, commands);
  add_report_commands(app, commands);
  add_regression_commands(app, words.front(), commands);
  add_completion(app, commands);
  try {
    app.parse(arguments_of(app, words));
  } catch (const CLI::Success& request) {
    app.exit(request);
    return kFine;
  } catch (const CLI::ParseError& error) {
    throw InputError(error.what());
  }
  const CLI::App& command = chosen_command(app);
  for (const CLI::App* named : app.get_subcommands()) {
    const std::string& name = named->get_name();
    if (words[1] != name) throw InputError("the options of '" + name + "' go after it");
  }
  if (!commands.contains(&command)) {
    throw InputError(command.get_name() + " needs one of " + join(command_names(command), ", "));
  }
  return commands.at(&command)();
}

}  // namespace layer_bench
