#include <CLI/CLI.hpp>

#include "cli/flags/command_table.h"
#include "results/report/tables.h"

namespace layer_bench {
namespace {

void add_target(CLI::App& command, PublishedOptions& options) {
  add_word(command, "--target", options.target, "NAME|FILE",
           "The GPU that an imported table ran on, such as v100");
}

std::string table_names() {
  std::vector<std::string> names;
  for (const TableKind& kind : table_kinds()) names.emplace_back(kind.name);
  return join(names, ", ");
}

void add_report(CLI::App& app, CommandTable& commands) {
  const auto options = std::make_shared<ReportOptions>();
  CLI::App& command = add_command(
      app, "report", "Print a run's summary or tables, or write its page", options->format);
  bind_command(commands, command, report_command, options);
  add_files(command, "runs", options->runs, "Runs, or files that `import` reads");
  add_word(command, "--table", options->table, "NAME", table_names() + " [a summary]");
  add_word(command, "--filter", options->filter, "PATTERN",
           "Only the rows with such a name; a leading - negates it");
  add_word(command, "--sort", options->sort, "COLUMN[:asc|:desc]", "[amounts fall, names rise]");
  command.add_option("--top", options->top, "Only the first rows; without --sort, the slowest")
      ->option_text("N")
      ->check(CLI::Range(1, std::numeric_limits<int>::max()));
  add_list(command, "--columns", options->columns, "COLUMN,...", "Only these, in this order");
  add_word(command, "--html", options->html_file, "FILE",
           "A page with the roofline and every table");
  add_force(command, options->forces);
  add_word(command, "--x", options->x, "SETTING", "Of the page's sweep curves: batch, dtype, ...");
  add_word(command, "--y", options->y, "MEASURE", "time, throughput, or a counter [time]");
  add_word(command, "--series", options->series, "SETTING",
           "A curve for each; or op, module, layer");
  add_target(command, options->published);
  command.add_flag("--recompute", options->published.recomputes,
                   "Work out an imported table's derived columns from its raw ones");
  command.footer(R"(Examples:
  layer_bench report run.json
  layer_bench report run.json --table layer-kernels --top 10
  layer_bench report run.json --table kernels --format csv
  layer_bench report sweep.json --html sweep.html --x batch --y throughput --series dtype)");
}

void add_import(CLI::App& app, CommandTable& commands) {
  CLI::App& command = *app.add_subcommand(
      "import", "Make a network of a model, a trace or shapes; or a run of a trace or tables");
  auto& options = bind_command<ImportOptions>(commands, command, import_command);
  command.add_option("file", options.file, "Its kind is detected")->option_text("FILE")->required();
  add_word(command, "-o,--output", options.output, "RUN.json|NETWORK.yaml", "What to write");
  add_force(command, options.forces);
  command.add_option("--op", options.op, "What a list's convolutions are [conv]")
      ->check(CLI::IsMember({"conv", "conv_transpose"}));
  add_sizes(command, options.sizes);
  add_word(command, "--name", options.published.name, "NAME", "Of the network [the file's]");
  add_target(command, options.published);
  command.footer(R"(Examples:
  layer_bench import model.onnx -o net.yaml --set sequence=512
  layer_bench import trace.json.gz -o run.json
  layer_bench import profile.txt -o run.json --target v100
  layer_bench import shapes_resnet_50 -o net.yaml)");
}

void add_merge(CLI::App& app, CommandTable& commands) {
  CLI::App& command =
      *app.add_subcommand("merge", "Join the runs of --shard into one, or convert a run to CSV");
  auto& options = bind_command<MergeOptions>(commands, command, merge_command);
  add_files(command, "runs", options.runs, "One for each shard, or a folder of them");
  add_word(command, "-o,--output", options.output, "RUN.json|RUN.csv", "What to write");
  add_force(command, options.forces);
  command.add_flag("--partial", options.allows_gaps, "Even if shards or cases are missing");
  command.footer(R"(Examples:
  layer_bench --shard 0/2 --benchmark_out=shard0.json
  layer_bench --shard 1/2 --benchmark_out=shard1.json
  layer_bench merge shard0.json shard1.json -o run.json)");
}

}  // namespace

void add_report_commands(CLI::App& app, CommandTable& commands) {
  add_report(app, commands);
  add_import(app, commands);
  add_merge(app, commands);
}

}  // namespace layer_bench
