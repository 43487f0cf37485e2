#include <fmt/format.h>

#include <iostream>
#include <sstream>

#include "analysis/regressions/history_check.h"
#include "analysis/regressions/history_tables.h"
#include "analysis/stored_inputs.h"
#include "cli/commands.h"
#include "cli/commands/gate.h"
#include "results/io/baseline.h"
#include "results/io/csv_writer.h"
#include "results/io/outputs.h"
#include "support/text_file.h"

namespace layer_bench {
namespace {

// A history that is open for reading, with the runs that the options choose.
struct OpenHistory {
  explicit OpenHistory(const HistoryOptions& options)
      : format(parse_enum<TableFormat>(options.format)),
        history(options.database, History::Access::kRead),
        runs(choose_runs(history, {options.machine, options.since, options.last})) {}

  TableFormat format;
  History history;
  std::vector<HistoryRun> runs;
};

void write_page(const HistoryOptions& options) {
  if (options.html_file.empty()) return;
  const Thresholds thresholds = load_thresholds(options.thresholds);
  const OpenHistory open(options);
  const OutputFile file = Outputs(options.forces).claim("--html", options.html_file, page_kind());
  const std::vector<Series> all = load_trends(open.history, open.runs, options.pattern);
  const HistoryFindings findings = check_history(open.history, all, thresholds);
  open.history.commit();
  file.write(history_page(options.database, open.runs, all, findings).html());
}

}  // namespace

ExitStatus history_page_command(const HistoryOptions& options) {
  if (options.html_file.empty()) {
    throw InputError("history needs one of add, list, show, check, export, remove; or --html");
  }
  write_page(options);
  return kFine;
}

ExitStatus history_add_command(const HistoryOptions& options) {
  std::optional<History> history;
  std::vector<std::string> messages;
  for (const std::string& file : files_named(options.runs)) {
    const std::string text = read_text_file(file);
    if (is_baseline(text)) throw InputError(file + " is a baseline; the history takes runs");
    const Run run = completed(run_in_text(
        text, file, "not a run; the history takes the JSON that --benchmark_out or `import` writes",
        Detail::kBrief));
    if (!history) history.emplace(options.database, History::Access::kWrite);
    const auto [id, is_new] =
        history->add(text, run, {options.commit, options.machine, options.date});
    messages.push_back(is_new
                           ? fmt::format("added {} as run {}", file, id)
                           : fmt::format("{} is run {} already, which stays as it is", file, id));
    if (const std::string part = part_of({&run, 1}); !part.empty()) {
      messages.push_back(fmt::format("warning: {} {}, so its networks get no totals", file, part));
    }
  }
  if (!history) throw InputError("history add needs a run, as --benchmark_out writes it");
  history->commit();
  for (const std::string& message : messages) say(message);
  return kFine;
}

ExitStatus history_remove_command(const HistoryOptions& options) {
  History(options.database, History::Access::kRead).commit();  // so that a typo makes no new file
  History history(options.database, History::Access::kWrite);
  history.remove(options.run_to_remove);
  history.commit();
  say(fmt::format("removed run {}", options.run_to_remove));
  return kFine;
}

// Each of these closes the history before it prints, so that a pager cannot keep writers waiting.
ExitStatus history_list_command(const HistoryOptions& options) {
  write_page(options);
  const Table table = runs_table(OpenHistory(options).runs);
  print_table(std::cout, table, parse_enum<TableFormat>(options.format));
  return kFine;
}

ExitStatus history_show_command(const HistoryOptions& options) {
  write_page(options);
  const OpenHistory open(options);
  const std::vector<Series> all = load_series(open.history, open.runs, options.pattern);
  open.history.commit();
  print_table(std::cout, trends_table(all, open.format), open.format);
  return kFine;
}

ExitStatus history_check_command(const HistoryOptions& options) {
  write_page(options);
  const Thresholds thresholds = load_thresholds(options.thresholds);
  const OpenHistory open(options);
  const std::vector<Series> all = load_trends(open.history, open.runs, options.pattern);
  const auto [table, gate] = check_history(open.history, all, thresholds);
  open.history.commit();
  const bool is_for_people =
      open.format == TableFormat::kTable || open.format == TableFormat::kMarkdown;
  if (table.rows.empty() && is_for_people) {
    std::cout << table.caption << '\n';
  } else {
    print_table(std::cout, table, open.format);
  }
  return status_of(gate);
}

ExitStatus history_export_command(HistoryOptions options) {
  const bool is_of_a_run = !options.run.empty();
  const std::vector<std::string> formats =
      is_of_a_run ? std::vector<std::string>{"json", "csv"}
                  : std::vector<std::string>{"csv", "json", "markdown"};
  if (options.format.empty()) {
    options.format = format_by_extension("--output", options.file, formats);
  }
  const OpenHistory open(options);
  const auto file = Outputs(options.forces)
                        .claim_if_given("--output", options.file,
                                        is_of_a_run ? run_kind() : history_export_kind());
  std::ostringstream text;
  if (!is_of_a_run) {
    print_points(text, open.history, load_series(open.history, open.runs, options.pattern),
                 open.format);
  } else if (const std::string run = open.history.text_of(find_run(open.runs, options.run).id);
             open.format == TableFormat::kCsv) {
    text << run_csv(parse_run(run, options.database));
  } else {
    text << run;
  }
  open.history.commit();
  if (file) {
    file->write(text.view());
  } else {
    std::cout << text.view();
  }
  return kFine;
}

}  // namespace layer_bench
