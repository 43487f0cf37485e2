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

Report load_report(const std::vector<std::string>& files, const PublishedOptions& options) {
  std::vector<Run> runs;
  for (const std::string& file : files) {
    if (std::ranges::count(files, file) > 1) throw InputError(file + " is given twice");
    runs.push_back(load_run(file, options));
  }
  if ((!options.target.empty() || options.recomputes) &&
      std::ranges::none_of(runs, &Run::is_imported)) {
    throw InputError("--target and --recompute are for imported tables; a run has its own peaks");
  }
  return report_with_findings(runs);
}

std::vector<std::string> names_of(const ReportedLayer& layer, const Section& section) {
  std::vector names{layer.row->case_name(), layer.name, layer.type,
                    layer.field("module_type").text(), section.name};
  for (const ReportedKernel& kernel : layer.kernels) names.push_back(kernel.name);
  return names;
}

Report with_matching_layers(Report report, const std::string& pattern) {
  if (pattern.empty()) return report;
  const Filter filter(pattern, "--filter");
  for (Section& section : report.sections) {
    std::erase_if(section.layers, [&](const ReportedLayer& layer) {
      return !filter.selects_any(names_of(layer, section));
    });
    std::erase_if(section.operators, [&](const Value& row) {
      return !filter.selects_any({row["Name"].text(), section.name});
    });
  }
  std::erase_if(report.sections,
                [](const Section& each) { return each.layers.empty() && each.operators.empty(); });
  if (report.sections.empty()) throw InputError("--filter '" + pattern + "' matches no layer");
  report.findings.clear();
  report.notes.push_back("Only the layers that match '" + pattern + "' are counted.");
  return report;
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
  const Report report = load_report(files_named(options.runs), options.published);
  const auto page =
      Outputs(options.forces).claim_if_given("--html", options.html_file, page_kind());

  // Printed last, since a reader of stdout may leave early.
  std::ostringstream text;
  std::vector<std::string> notes;
  if (kind != nullptr) {
    notes = print_report_table(text, report, *kind, choice_of(options), format);
  } else {
    print_overview(text, with_matching_layers(report, options.filter), options.top, format);
    if (format == TableFormat::kCsv) notes = report.notes;
  }
  if (page) {
    page->write(run_page(with_matching_layers(report, options.filter),
                         {options.x, options.y, options.series})
                    .html());
  }
  for (const std::string& note : notes) say(on_one_line(note));
  std::cout << text.view();
  return kFine;
}

}  // namespace layer_bench
