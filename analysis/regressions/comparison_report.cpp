#include "analysis/regressions/comparison_report.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "analysis/regressions/causes.h"
#include "results/totals.h"
#include "support/terminal.h"

namespace layer_bench {
namespace {

constexpr std::array kVerdictsInOrder{Verdict::kFailed, Verdict::kRegressed,    Verdict::kImproved,
                                      Verdict::kSame,   Verdict::kInconclusive, Verdict::kAdded,
                                      Verdict::kRemoved};

Value if_bounded(double ratio) { return std::isfinite(ratio) && ratio > 0 ? ratio : Value(); }
Value unless_empty(const std::string& text) { return text.empty() ? Value() : text; }

// A change in time for a gate, and otherwise a speed-up.
std::string ratio_text(double ratio, bool is_gate) {
  return is_gate ? change_text(ratio) : fmt::format("{:.2f}x", 1 / ratio);
}

std::string interval_text(const Judgement& judgement, bool is_gate) {
  const auto end = [&](double ratio) {
    if (if_bounded(ratio).is_unknown()) return std::string("?");
    return ratio_text(ratio, is_gate);
  };
  return is_gate ? end(judgement.low) + " to " + end(judgement.high)
                 : end(judgement.high) + " to " + end(judgement.low);
}

Record fields_of(const ComparedCase& each, bool is_gate) {
  Record row{{"case", each.name},
             {"old_case", unless_empty(each.old_name)},
             {"old_time", each.old_seconds},
             {"new_time", each.new_seconds},
             {"verdict", name_of(each.verdict)},
             {"cause", join(each.causes, "; ")},
             {"machine_ratio", each.machine_ratio},
             {"shared_with", unless_empty(each.shared_with)},
             {"same_code", each.is_same_code}};
  if (!each.judgement) return row;
  append(row, {{"ratio", each.judgement->ratio},
               {"ratio_low", if_bounded(each.judgement->low)},
               {"ratio_high", if_bounded(each.judgement->high)},
               {"speedup", is_gate ? Value() : 1 / each.judgement->ratio},
               {"lost_time", each.seconds_lost()},
               {"threshold", each.threshold},
               {"detectable", if_bounded(each.judgement->detectable)},
               {"processes", each.processes}});
  return row;
}

// Those that fail the gate, then others that changed or have a cause, then the rest; in their
// order.
std::vector<const ComparedCase*> worth_showing(const Comparison& comparison,
                                               std::size_t most_rows) {
  constexpr std::size_t kMostWithQuietOnes = 50;
  const auto urgency = [&](const ComparedCase* each) {
    if (comparison.fails(*each)) return 0;
    const bool is_quiet =
        each->verdict == Verdict::kSame || each->verdict == Verdict::kInconclusive;
    return is_quiet && (each->judgement || each->causes.empty()) ? 2 : 1;
  };
  std::vector<const ComparedCase*> shown;
  for (const ComparedCase& each : comparison.cases) shown.push_back(&each);
  std::ranges::stable_sort(shown, {}, urgency);
  while (shown.size() > (urgency(shown.back()) == 2 ? kMostWithQuietOnes : most_rows)) {
    shown.pop_back();
  }
  std::ranges::sort(shown);
  return shown;
}

Table cases_for_people(const Comparison& comparison, std::size_t most_rows, bool shows_all) {
  const bool is_gate = comparison.is_gate();
  const std::string change = is_gate ? "change" : "speedup";
  Table table{.columns = {"case", "old_time", "new_time", change, "interval", "verdict", "cause"}};
  if (std::ranges::any_of(comparison.cases,
                          [](const auto& each) { return each.machine_ratio.has_value(); })) {
    table.columns.insert(std::ranges::find(table.columns, change), "machine");
  }
  if (!comparison.detectable()) table.columns = {"case", "verdict", "cause"};
  const auto add = [&](const ComparedCase& each) {
    Record& row = table.rows.emplace_back(fields_of(each, true));
    if (!each.judgement) return;
    // In front, to hide the number of the same name.
    row.insert(row.begin(), {change, ratio_text(each.judgement->ratio, is_gate)});
    if (each.machine_ratio) row.emplace_back("machine", change_text(*each.machine_ratio));
    row.emplace_back("interval", interval_text(*each.judgement, is_gate));
  };
  if (shows_all || comparison.cases.empty()) {
    std::ranges::for_each(comparison.cases, add);
  } else {
    for (const ComparedCase* each : worth_showing(comparison, most_rows)) add(*each);
  }
  if (const std::size_t hidden = comparison.cases.size() - table.rows.size(); hidden > 0) {
    table.caption = fmt::format("And {} more, which --all shows.", hidden);
  }
  return table;
}

Record fields_of(const TimeChange& change, bool is_gate) {
  return {{"old_time", change.old_seconds},
          {"new_time", change.new_seconds},
          {"ratio", change.ratio},
          {"ratio_low", if_bounded(change.low)},
          {"ratio_high", if_bounded(change.high)},
          {"speedup", is_gate ? Value() : 1 / change.ratio}};
}

Record fields_of(const NetworkChange& each, bool is_gate) {
  Record row{{"network", each.variant},
             {"old_network", unless_empty(each.old_variant)},
             {"cases", each.cases},
             {"left_out", each.left_out}};
  append(row, fields_of(each.sum, is_gate));
  append(row, {{"verdict", name_of(each.verdict)},
               {"cause", join(each.causes, "; ")},
               {"coverage", each.coverage},
               {"lacks", unless_empty(each.lacks)}});
  if (each.end_to_end) row.emplace_back("end_to_end", fields_of(*each.end_to_end, is_gate));
  return row;
}

// For people.
Table networks_of(const Comparison& comparison) {
  const bool is_gate = comparison.is_gate();
  Table table{.columns = {"network", "cases", "left_out", "old_time", "new_time",
                          is_gate ? "change" : "speedup", "verdict", "cause"}};
  for (const NetworkChange& each : comparison.networks) {
    Record& row = table.rows.emplace_back(fields_of(each, is_gate));
    row.emplace_back("change", change_text(each.sum.ratio));
    if (!each.lacks.empty()) set_field(row, "network", each.variant + " (a part)");
  }
  return table;
}

// "FAILED: 2 regressed, 40 same"
std::string headline_of(const Comparison& comparison) {
  std::vector<std::string> counts;
  for (const Verdict verdict : kVerdictsInOrder) {
    const int count = comparison.count(verdict);
    if (count > 0) counts.push_back(fmt::format("{} {}", count, name_of(verdict)));
  }
  if (!comparison.has_common_case()) counts.emplace_back("no case ran on both sides");
  const auto regressed =
      std::ranges::count(comparison.networks, Verdict::kRegressed, &NetworkChange::verdict);
  const std::string text =
      join(counts, ", ") + (regressed > 0 && comparison.is_gate()
                                ? "; " + counted(regressed, "network") + " regressed"
                                : "");
  switch (comparison.gate()) {
    case GateResult::kFailed:
      return "FAILED: " + text;
    case GateResult::kUndecided:
      return fmt::format("Undecided, since {}: {}", comparison.why_undecided(), text);
    case GateResult::kNone:
      return fmt::format("Across {}, with no gate: {}", join(comparison.rules.across.keys, " and "),
                         text);
    case GateResult::kPassed:
      break;
  }
  const bool has_verdicts =
      comparison.count(Verdict::kSame) + comparison.count(Verdict::kImproved) > 0;
  return (has_verdicts ? "Passed: " : "Passed on the totals alone: ") + text;
}

std::vector<std::string> remarks_of(const Comparison& comparison) {
  std::vector<std::string> remarks = comparison.notes;
  const auto part = std::ranges::find_if(comparison.networks,
                                         [](const auto& each) { return !each.lacks.empty(); });
  if (part != comparison.networks.end()) {
    remarks.push_back(part_text(part->variant, {.lacks = part->lacks}));
  }
  if (const std::optional<double> slowdown = comparison.detectable()) {
    remarks.push_back(fmt::format(
        "Threshold {:g}%; the smallest detectable slowdown of a typical case is {}.",
        100 * comparison.rules.thresholds.usual(),
        std::isfinite(*slowdown) ? fmt::format("{:.1f}%", 100 * *slowdown) : "unbounded"));
  }
  const auto renamed = std::ranges::find_if(
      comparison.cases, [](const auto& each) { return !each.old_name.empty(); });
  if (renamed != comparison.cases.end()) {
    remarks.push_back(
        fmt::format("The old case of {} is {}, and so on.", renamed->name, renamed->old_name));
  }
  if (!comparison.never_measured.empty()) {
    const auto& [name, why] = comparison.never_measured.front();
    remarks.push_back(fmt::format("Neither side measured {}, such as {} ({}).",
                                  counted(std::ssize(comparison.never_measured), "case"), name,
                                  why.text()));
  }
  return remarks;
}

void print_for_terminal(std::ostream& out, const Comparison& comparison, bool shows_all) {
  print_table(out, cases_for_people(comparison, comparison.cases.size(), shows_all),
              TableFormat::kTable);
  if (const Table networks = networks_of(comparison); !networks.rows.empty()) {
    print_table(out << '\n', networks, TableFormat::kTable);
  }
  out << '\n';
  for (const std::string& line : comparison.differences) print_wrapped(out, "Differs: " + line);
  for (const std::string& remark : remarks_of(comparison)) print_wrapped(out, remark);
  if (!comparison.to_settle.empty()) {
    out << "To settle what is inconclusive:\n  " << join(comparison.to_settle, "\nor\n  ") << '\n';
  }
  print_wrapped(out, headline_of(comparison));
}

void print_markdown(std::ostream& out, const Comparison& comparison, bool shows_all) {
  constexpr std::size_t kMostRows = 100;
  out << "### layer_bench. " << escape_markdown(headline_of(comparison)) << "\n\n";
  out << "- Old: " << escape_markdown(comparison.old_origin) << '\n';
  out << "- New: " << escape_markdown(comparison.new_origin) << '\n';
  for (const std::string& line : comparison.differences) {
    out << "- Differs: " << escape_markdown(line) << '\n';
  }
  if (const Table networks = networks_of(comparison); !networks.rows.empty()) {
    print_table(out << '\n', networks, TableFormat::kMarkdown);
  }
  print_table(out << '\n', cases_for_people(comparison, kMostRows, shows_all),
              TableFormat::kMarkdown);
  for (const std::string& remark : remarks_of(comparison)) {
    out << '\n' << escape_markdown(remark) << '\n';
  }
  if (!comparison.to_settle.empty()) out << "\nTo settle what is inconclusive, one of:\n\n";
  for (const std::string& command : comparison.to_settle) {
    out << "    " << replace_all(command, "\n", "\n    ") << '\n';
  }
}

Table table_for_programs(const Comparison& comparison) {
  Record counts;
  for (const Verdict verdict : kVerdictsInOrder) {
    counts.emplace_back(name_of(verdict), comparison.count(verdict));
  }
  List networks;
  for (const NetworkChange& each : comparison.networks) {
    networks.emplace_back(fields_of(each, comparison.is_gate()));
  }
  Table table{
      .columns = {"case", "old_time", "new_time", "ratio", "ratio_low", "ratio_high", "verdict",
                  "cause", "lost_time", "machine_ratio", "threshold", "detectable", "processes",
                  "shared_with", "old_case", "speedup", "same_code"},
      .about = {{"gate", name_of(comparison.gate())},
                {"old", comparison.old_origin},
                {"new", comparison.new_origin},
                {"differences", comparison.differences},
                {"counts", counts},
                {"networks", networks},
                {"detectable", comparison.detectable()},
                {"never_measured", comparison.never_measured},
                {"notes", comparison.notes},
                {"to_settle", comparison.to_settle}}};
  for (const ComparedCase& each : comparison.cases) {
    table.rows.push_back(fields_of(each, comparison.is_gate()));
  }
  return table;
}

}  // namespace

void print_comparison(std::ostream& out, const Comparison& comparison, TableFormat format,
                      bool shows_all) {
  if (format == TableFormat::kTable) return print_for_terminal(out, comparison, shows_all);
  if (format == TableFormat::kMarkdown) return print_markdown(out, comparison, shows_all);
  print_table(out, table_for_programs(comparison), format);
}

Page comparison_page(const Comparison& comparison) {
  Page page{.kind = "comparison",
            .title = comparison.subject.empty()
                         ? comparison.old_origin + " against " + comparison.new_origin
                         : comparison.subject + ", old against new",
            .facts = {{"Old", comparison.old_origin}, {"New", comparison.new_origin}},
            .notes = remarks_of(comparison),
            .details = {{"headline", headline_of(comparison)},
                        {"gate", name_of(comparison.gate())},
                        {"to_settle", comparison.to_settle}}};
  if (!comparison.differences.empty()) {
    page.facts.emplace_back("Differs", join(comparison.differences, "\n"));
  }
  if (!comparison.is_gate() && comparison.old_origin == comparison.new_origin) {
    page.title = (comparison.subject.empty() ? comparison.new_origin : comparison.subject) +
                 ", across " + join(comparison.rules.across.keys, " and ");
    page.facts.erase(page.facts.begin(), page.facts.begin() + 2);
  }
  Table cases = table_for_programs(comparison);
  // For people, under the names that they have in the terminal.
  for (const auto& [column, ratio] : {std::pair{"machine", "machine_ratio"},
                                      {"change", "ratio"},
                                      {"at_least", "ratio_low"},
                                      {"at_most", "ratio_high"}}) {
    cases.columns.emplace_back(column);
    cases.units.emplace_back(column, "change");
    for (Record& row : cases.rows) row.emplace_back(column, value_of(row, ratio));
  }
  cases.columns_for_people = {"case",     "old_time", "new_time", "machine", "change",
                              "at_least", "at_most",  "speedup",  "verdict", "cause"};
  page.add_table("cases", "Cases", cases);
  page.add_table("networks", "Networks", networks_of(comparison));
  return page;
}

std::string change_and_interval(const ComparedCase& each) {
  if (!each.judgement) return "";
  return fmt::format("{} ({})", change_text(each.judgement->ratio),
                     interval_text(*each.judgement, true));
}

}  // namespace layer_bench
