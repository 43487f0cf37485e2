#include "analysis/advice/advice_text.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "results/report/tables.h"
#include "support/terminal.h"
#include "support/text.h"

namespace layer_bench {
namespace {

constexpr std::size_t kWidestLine = 100;

std::string time_of(const Value& seconds) { return time_text(seconds.as_number().value_or(0)); }

void print_indented(std::ostream& out, const std::string& text,
                    std::string_view first_indent = "    ") {
  const std::size_t width = width_of(out) == 0 ? kWidestLine : std::min(kWidestLine, width_of(out));
  for (std::string_view indent = first_indent;
       const std::string& line : wrap(on_one_line(text), width - indent.size())) {
    out << std::exchange(indent, "    ") << line << '\n';
  }
}

void print_saving(std::ostream& out, const Value& row) {
  out << fmt::format("  {} saves {} ({:.1f}%; {} to {}){}\n", row["kind"].text(),
                     time_of(row["saved_time"]), row["share"].as_number().value_or(0),
                     time_of(row["saved_low_time"]), time_of(row["saved_high_time"]),
                     row["applied"] == true ? "" : ", not applied");
  print_indented(out, row["advice"].text());
  out << "    " << row["command"].text() << '\n';
}

void print_findings(std::ostream& out, const Report& report, const Section& section) {
  bool is_first = true;
  for (const Value row : report.findings) {
    if (row["variant"] != section.name) continue;
    if (std::exchange(is_first, false)) {
      out << "\nWorth a look, by the counters of " << on_one_line(section.name) << ":\n";
    }
    out << fmt::format("  {} in {} ({:.1f}% of the time)\n", row["kind"].text(),
                       time_of(row["time"]), row["share"].as_number().value_or(0));
    print_indented(out, row["advice"].text());
  }
}

std::string outcome_of(const Report& report) {
  const Value& advice = report.advice;
  if (advice.is_unknown()) {
    return std::string(report.findings.empty() ? "Nothing in it points to a change."
                                               : "These are not savings: nothing was run.") +
           " Given a network, advise measures what changes save; `import -o NET.yaml` makes one of "
           "a trace.";
  }
  const auto* left_out = advice["left_out"].as<std::int64_t>();
  const std::string gap =
      left_out == nullptr || *left_out == 0
          ? ""
          : " All this is without " + counted(*left_out, "layer") + " that cannot run.";
  if (advice["command"].text().empty()) {
    return "End to end it takes " + time_of(advice["baseline_time"]) + ". Nothing was applied." +
           gap;
  }
  return fmt::format(
      "With the advice applied, {} becomes: predicted {}, measured {}. The outputs move by "
      "{:.1g}.{}",
      time_of(advice["baseline_time"]), time_of(advice["predicted_time"]),
      time_of(advice["measured_time"]), advice["error"].as_number().value_or(0), gap);
}

void print_list(std::ostream& out, const Report& report) {
  if (const std::string part = report.part_text(); !part.empty()) out << on_one_line(part) << '\n';
  for (const auto& [file, origin] : report.origins) {
    out << on_one_line(file + ": " + origin.text()) << '\n';
  }
  const Value& advice = report.advice;
  if (!advice["rows"].items().empty()) {
    out << "\nMeasured savings, each on top of the other options in its command:\n";
  }
  for (const Value& row : advice["rows"].items()) print_saving(out, row);
  if (!advice["not_advised"].items().empty()) out << "\nNot advised:\n";
  for (const Value& line : advice["not_advised"].items()) print_indented(out, line.text(), "  ");
  for (const Section& section : report.sections) print_findings(out, report, section);
  for (const std::string& note : report.advice_notes) print_indented(out << '\n', note, "");
  print_indented(out << '\n', outcome_of(report), "");
  if (!advice["command"].text().empty()) out << "    " << advice["command"].text() << '\n';
}

std::vector<std::string> remarks_on(const Report& report) {
  std::vector<std::string> remarks = report.advice_notes;
  for (const Value& line : report.advice["not_advised"].items()) {
    remarks.push_back("Not advised: " + line.text());
  }
  remarks.push_back(outcome_of(report));
  if (!report.advice["command"].text().empty()) remarks.push_back(report.advice["command"].text());
  return remarks;
}

}  // namespace

std::vector<std::string> print_advice(std::ostream& out, const Report& report, TableFormat format) {
  if (format == TableFormat::kTable) {
    print_list(out, report);
    return {};
  }
  Table table = advice_table(report);
  table.heading = report.part_text();
  table.about.emplace_back("notes", report.advice_notes);
  if (format == TableFormat::kMarkdown) {
    for (const char* column : {"error", "layers"}) std::erase(table.columns, column);
    for (const std::string& remark : remarks_on(report)) {
      table.caption += "- " + escape_markdown(remark) + "\n";
    }
  }
  print_table(out, table, format);
  if (format != TableFormat::kCsv) return {};
  std::vector<std::string> remarks = remarks_on(report);
  if (!table.heading.empty()) remarks.insert(remarks.begin(), table.heading);
  return remarks;
}

}  // namespace layer_bench
