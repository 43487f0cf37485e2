#include <algorithm>
#include <iostream>
#include <sstream>

#include "analysis/advice/report_findings.h"
#include "analysis/stored_inputs.h"
#include "benchmarks/cases/filter.h"
#include "benchmarks/cases/lists.h"
#include "cli/commands.h"
#include "results/io/outputs.h"
#include "results/report/overview.h"
#include "results/report/printing.h"
#include "results/report/report_reader.h"
#include "results/report/run_page.h"

namespace layer_bench {
namespace {

void check_usage(const ReportOptions& options) {
  if (options.runs.empty()) {
    throw InputError(
        "report needs a run, as --benchmark_out writes it, or a file that import reads");
  }
  if (options.table.empty() && !(options.sort.empty() && options.columns.empty())) {
    throw InputError("--sort and --columns need a --table");
  }
  if (options.html_file.empty() && !(options.x + options.y + options.series).empty()) {
    throw InputError("--x, --y and --series pick the axes on the page, and so need --html");
  }
}

std::vector<Run> runs_to_report(const std::vector<std::string>& files,
                                const PublishedOptions& options, Detail detail) {
  std::vector<Run> runs;
  for (const std::string& file : files) {
    if (std::ranges::count(files, file) > 1) throw InputError(file + " is given twice");
    runs.push_back(load_run(file, options, detail));
  }
  if ((!options.target.empty() || options.recomputes) &&
      std::ranges::none_of(runs, &Run::is_imported)) {
    throw InputError("--target and --recompute are for imported tables; a run has its own peaks");
  }
  return runs;
}

TableChoice choice_of(const ReportOptions& options) {
  return {.filter = std::bind_front(&Filter::selects_any, Filter(options.filter, "--filter")),
          .sort = options.sort,
          .top = static_cast<std::size_t>(options.top),
          .columns = split_lists("--columns", options.columns)};
}

}  // namespace

ExitStatus report_command(const ReportOptions& options) {
  check_usage(options);
  const auto format = parse_enum<TableFormat>(options.format);
  const TableKind* kind = options.table.empty() ? nullptr : &table_kind(options.table);
  const Detail of_table = kind == nullptr ? Detail::kBrief : kind->detail;
  Report report =
      report_with_findings(runs_to_report(files_named(options.runs), options.published,
                                          options.html_file.empty() ? of_table : Detail::kWhole));
  const auto page =
      Outputs(options.forces).claim_if_given("--html", options.html_file, page_kind());

  // Printed last, since a reader of stdout may leave early.
  std::ostringstream text;
  set_width(text, width_of(std::cout));
  std::vector<std::string> notes;
  if (kind != nullptr) {
    notes = print_report_table(text, report, *kind, choice_of(options), format);
  }
  if (!options.filter.empty() && (kind == nullptr || page)) {
    keep_matching_layers(report, choice_of(options).filter, options.filter);
  }
  if (kind == nullptr) {
    print_overview(text, report, options.top, format);
    if (format == TableFormat::kCsv) notes = report.notes;
  }
  if (page) {
    page->write(run_page(report, {options.x, options.y, options.series}).html());
  }
  for (const std::string& note : notes) say(on_one_line(note));
  std::cout << text.view();
  return kFine;
}

}  // namespace layer_bench
