#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "cli/commands.h"

namespace CLI {
class App;
}

// What the two files that define the command line share.
namespace layer_bench {

// What to do once the command line has been read, by the command that it names.
using CommandTable = std::map<const CLI::App*, std::function<ExitStatus()>>;

// It may be repeated, and takes one word each time.
void add_list(CLI::App& app, const std::string& flag, std::vector<std::string>& values,
              const std::string& form, const std::string& help);

// A command that prints a table.
CLI::App& add_command(CLI::App& app, const std::string& name, const std::string& summary,
                      std::string& format);

// compare, ab, baseline and history
void add_regression_commands(CLI::App& app, CommandTable& commands);

}  // namespace layer_bench
