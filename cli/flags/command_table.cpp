#include "cli/flags/command_table.h"

#include <CLI/CLI.hpp>

namespace layer_bench {

// CLI11 would otherwise split "[a,b]" itself.
void add_list(CLI::App& app, const std::string& flag, std::vector<std::string>& values,
              const std::string& form, const std::string& help) {
  app.add_option(flag, values, help)
      ->option_text(form)
      ->allow_extra_args(false)
      ->multi_option_policy(CLI::MultiOptionPolicy::TakeAll);
}

void add_force(CLI::App& command, bool& forces) {
  command.add_flag("--force", forces,
                   "Let an output replace a file of another kind, or an edited one");
}

void add_axes(CLI::App& app, SweepOptions& options, Axis::Stage stage) {
  for (const Axis& axis : axes()) {
    if (axis.stage != stage) continue;
    if (axis.form.empty()) {
      app.add_flag("--" + axis.key, options.values[axis.key], axis.help)
          ->multi_option_policy(CLI::MultiOptionPolicy::TakeAll);
    } else {
      add_list(app, "--" + axis.key, options.values[axis.key], axis.form, axis.help);
    }
  }
}

void add_sizes(CLI::App& app, SweepOptions& options) {
  add_axes(app, options, Axis::Stage::kSizes);
  add_list(app, "--set", options.assignments, "PARAM=V,...", "One parameter of the networks");
  add_list(app, "--input", options.input_shapes, "NAME=8x3x640x640",
           "The shape of an ONNX model's input");
}

void add_word(CLI::App& command, const std::string& flag, std::string& value,
              const std::string& form, const std::string& help) {
  command.add_option(flag, value, help)->option_text(form);
}

CLI::Option* add_files(CLI::App& command, const std::string& flag, std::vector<std::string>& files,
                       const std::string& help) {
  return command.add_option(flag, files, help)
      ->option_text("FILE...")
      ->multi_option_policy(CLI::MultiOptionPolicy::TakeAll);
}

CLI::App& add_command(CLI::App& app, const std::string& name, const std::string& summary,
                      std::string& format) {
  CLI::App& command = *app.add_subcommand(name, summary);
  command.add_option("--format", format, "table, csv, json or markdown [table]");
  return command;
}

}  // namespace layer_bench
