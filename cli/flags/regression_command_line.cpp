#include <CLI/CLI.hpp>

#include <memory>
#include <sstream>

#include "cli/flags/command_table.h"
#include "cli/flags/measuring_flags.h"

namespace layer_bench {
namespace {

// One of a group's commands, whose examples are those of the group's that name it.
CLI::App& add_to_group(CLI::App& group, const std::string& name, const std::string& summary) {
  std::string examples = "Examples:";
  std::istringstream lines(group.get_footer());
  for (std::string line; std::getline(lines, line);) {
    if (line.find(group.get_name() + " " + name) != std::string::npos) examples += "\n" + line;
  }
  return *group.add_subcommand(name, summary)->footer(examples);
}

void add_thresholds(CLI::App& command, ThresholdOptions& options) {
  add_word(command, "--threshold", options.usual, "PERCENT", "A smaller change is none [5%]");
  add_word(command, "--thresholds", options.file, "FILE", "Others, for patterns of cases");
}

CLI::App& add_gate(CLI::App& app, const std::string& name, const std::string& summary,
                   GateOptions& options) {
  CLI::App& command = add_command(app, name, summary, options.format);
  add_thresholds(command, options.thresholds);
  add_word(command, "--filter", options.filter, "PATTERN", "Only these cases");
  add_list(command, "--fail-on", options.fail_on, "VERDICT,...",
           "removed, inconclusive or added, besides regressed and failed");
  add_list(command, "--across", options.across, "KEY[=OLD],...",
           "Speed-ups across device, dtype or any swept setting, with no gate");
  add_word(command, "--markdown", options.markdown_file, "FILE", "A report for a pull request");
  add_word(command, "--junit", options.junit_file, "FILE", "JUnit XML");
  add_word(command, "--html", options.html_file, "FILE", "A page with every case");
  add_force(command, options.forces);
  command.add_flag("--all", options.shows_all, "Every case, however long the table");
  return command;
}

void add_compare(CLI::App& app, CommandTable& commands) {
  const auto options = std::make_shared<CompareOptions>();
  CLI::App& command = add_gate(
      app, "compare", "Judge stored runs, a baseline or plans against others", options->gate);
  bind_command(commands, command, compare_command, options);
  add_files(command, "sides", options->sides, "Each a file, a comma list, or a folder")
      ->option_text("OLD NEW");
  add_files(command, "--old", options->old_files, "Several runs, in place of OLD");
  add_files(command, "--new", options->new_files, "Several runs, in place of NEW");
  command.footer(R"(Examples:
  layer_bench compare layer_bench.baseline run.json
  layer_bench compare --old monday/*.json --new tuesday/*.json --markdown report.md
  layer_bench compare run.json --across dtype)");
}

void add_ab(CLI::App& app, CommandTable& commands) {
  const auto options = std::make_shared<AbOptions>();
  CLI::App& command =
      add_gate(app, "ab", "Time two builds, libraries or environments in turns", options->gate);
  bind_command(commands, command, ab_command, options);
  add_word(command, "--old", options->old_command, "CMD",
           "A layer_bench command line, with any VAR=value before it");
  add_word(command, "--new", options->new_command, "CMD", "Likewise");
  add_word(command, "--max-time", options->max_time, "TIME",
           "As 90s or 10m [60s, or eight times the first restart if that is more]");
  command.footer(R"(Examples:
  layer_bench ab --old 'main/layer_bench --network vgg19' --new './layer_bench --network vgg19'
  layer_bench ab --old './layer_bench --cudnn v9.12' --new './layer_bench --cudnn v9.20')");
}

void add_check(CLI::App& app, const std::string& program, CommandTable& commands) {
  const auto options = std::make_shared<CheckOptions>();
  CLI::App& command = add_gate(
      app, "check", "Measure now, and judge that against a baseline or a run", options->gate);
  bind_command(commands, command, check_command, options);
  add_word(command, "old", options->old_side, "OLD",
           "A baseline; or a run, a comma list or a folder of them");
  add_word(command, "--benchmark_out", options->run_file, "FILE",
           "What it measured, for `history add` or `baseline update`");
  options->measuring.program = program;
  add_measuring_flags(command, options->measuring);
  command.footer(
      R"(It measures the cases that OLD was made from. An option takes the place of OLD's own.

Examples:
  layer_bench check layer_bench.baseline
  layer_bench check layer_bench.baseline --op conv --threshold 10% --max-time 5m)");
}

void add_baseline(CLI::App& app, const std::string& program, CommandTable& commands) {
  CLI::App& group = *app.add_subcommand("baseline", "Keep times in a text file, for git");
  group.footer(R"(Examples:
  layer_bench baseline save --network model.onnx --batch 8
  layer_bench baseline save run.json
  layer_bench baseline update run.json --filter '^conv/vgg19/fc6')");
  const auto add = [&](const char* name, const char* summary, auto run) -> auto {
    CLI::App& command = add_to_group(group, name, summary);
    auto& options = bind_command<BaselineOptions>(commands, command, run);
    add_files(command, "runs", options.runs, "One run or several");
    add_word(command, "-o,--baseline", options.file, "FILE", "[layer_bench.baseline]");
    add_word(command, "--filter", options.filter, "PATTERN", "Only these cases");
    return std::pair(&command, &options);
  };
  const auto [save, saving] =
      add("save", "Write it afresh, from runs or by measuring now", baseline_save_command);
  add_force(*save, saving->forces);
  saving->measuring.program = program;
  add_measuring_flags(*save, saving->measuring);
  const auto [update, options] =
      add("update", "Accept the runs' cases, and keep the other lines", baseline_update_command);
  update->add_flag("--prune", options->prunes, "Drop the selected cases that the runs lack");
}

void add_history(CLI::App& app, CommandTable& commands) {
  CLI::App& group = *app.add_subcommand("history", "Keep runs in a database, and follow trends");
  group.footer(R"(Examples:
  layer_bench history add run.json --commit 3f2a91c
  layer_bench history list --last 10
  layer_bench history show conv/vgg19
  layer_bench history check --last 60 --html trends.html
  layer_bench history export --run 3f2a91c -o run.json
  layer_bench history remove 12)");
  const auto options = std::make_shared<HistoryOptions>();
  const auto add_database = [&](CLI::App& command) {
    add_word(command, "--db", options->database, "FILE", "[layer_bench.db]");
  };
  const auto add = [&](const char* name, const char* summary, auto run) -> CLI::App& {
    CLI::App& command = add_to_group(group, name, summary);
    bind_command(commands, command, run, options);
    add_database(command);
    return command;
  };
  const auto add_reader = [&](const char* name, const char* summary, auto run) -> CLI::App& {
    CLI::App& command = add(name, summary, run);
    command.add_option(
        "--format", options->format,
        "table, csv, json or markdown [table; for export, by the file's extension, else csv]");
    add_word(command, "--machine", options->machine, "TEXT", "Only machines whose names hold it");
    add_word(command, "--since", options->since, "RUN|COMMIT", "From that run on");
    command.add_option("--last", options->last, "Only each machine's latest runs")
        ->option_text("N")
        ->check(CLI::Range(1, std::numeric_limits<int>::max()));
    return command;
  };
  const auto with_pattern = [&](CLI::App& command) -> CLI::App& {
    add_word(command, "pattern,--filter", options->pattern, "PATTERN", "Only these cases");
    return command;
  };
  const auto with_page = [&](CLI::App& command) -> CLI::App& {
    add_word(command, "--html", options->html_file, "FILE", "A page of the trends and findings");
    add_force(command, options->forces);
    return command;
  };
  add_database(group);
  bind_command(commands, with_page(group), history_page_command, options);

  CLI::App& adding = add("add", "Store runs: all of them, or none", history_add_command);
  add_files(adding, "runs", options->runs, "Each becomes a run of its own");
  add_word(adding, "--commit", options->commit, "ID", "[the `commit` of --benchmark_context]");
  add_word(adding, "--machine", options->machine, "NAME", "To keep like devices apart");
  add_word(adding, "--date", options->date, "DATE", "Its place in the order [when it ran]");
  with_page(add_reader("list", "List the runs", history_list_command));
  with_page(with_pattern(add_reader("show", "Draw each case's trend", history_show_command)));
  add_thresholds(
      with_page(with_pattern(add_reader("check", "Find steps and creep", history_check_command))),
      options->thresholds);
  CLI::App& exporting = with_pattern(
      add_reader("export", "Print every time, or one run whole", history_export_command));
  exporting.preparse_callback([options](std::size_t /*words*/) { options->format = ""; });
  add_word(exporting, "--run", options->run, "RUN|COMMIT", "That run's file, as it was added");
  add_word(exporting, "-o,--output", options->file, "FILE", "[stdout]");
  add_force(exporting, options->forces);
  add("remove", "Forget one run", history_remove_command)
      .add_option("run", options->run_to_remove, "Its id")
      ->required();
}

}  // namespace

void add_regression_commands(CLI::App& app, const std::string& program, CommandTable& commands) {
  add_check(app, program, commands);
  add_compare(app, commands);
  add_ab(app, commands);
  add_baseline(app, program, commands);
  add_history(app, commands);
}

}  // namespace layer_bench
