#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "cli/commands.h"

namespace CLI {
class App;
class Option;
}  // namespace CLI

// What the files that define the command line share.
namespace layer_bench {

// What to do once the command line has been read, by the command that it names.
using CommandTable = std::map<const CLI::App*, std::function<ExitStatus()>>;

// The command's own options, which live as long as the table.
template <class Options, class Argument>
Options& bind_command(CommandTable& commands, const CLI::App& command, ExitStatus (*run)(Argument),
                      const std::shared_ptr<Options>& options = std::make_shared<Options>()) {
  commands[&command] = [run, options] { return run(*options); };
  return *options;
}

void add_word(CLI::App& command, const std::string& flag, std::string& value,
              const std::string& form, const std::string& help);
CLI::Option* add_files(CLI::App& command, const std::string& flag, std::vector<std::string>& files,
                       const std::string& help);

// It may be repeated, and takes one word each time.
void add_list(CLI::App& app, const std::string& flag, std::vector<std::string>& values,
              const std::string& form, const std::string& help);

// See Outputs.
void add_force(CLI::App& command, bool& forces);

// The options of axes() that belong to that stage.
void add_axes(CLI::App& app, SweepOptions& options, Axis::Stage stage);
// --batch, --set and --input
void add_sizes(CLI::App& app, SweepOptions& options);

// A command that prints a table.
CLI::App& add_command(CLI::App& app, const std::string& name, const std::string& summary,
                      std::string& format);

// profile and advise. The first shares `run`, so that Google Benchmark's variables reach it too.
void add_network_commands(CLI::App& app, RunOptions& run, CommandTable& commands);
// report, import and merge
void add_report_commands(CLI::App& app, CommandTable& commands);

// check, compare, ab, baseline and history
void add_regression_commands(CLI::App& app, const std::string& program, CommandTable& commands);

}  // namespace layer_bench
