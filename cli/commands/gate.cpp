#include "cli/commands/gate.h"

#include <iostream>
#include <sstream>

#include "analysis/regressions/comparison_report.h"
#include "analysis/regressions/junit.h"
#include "benchmarks/cases/lists.h"
#include "importers/foreign_files.h"
#include "results/io/outputs.h"

namespace layer_bench {

namespace {

std::vector<std::string> arguments_of(const GateOptions& options) {
  std::vector<std::string> words;
  for (const auto& [flag, value] : {std::pair{"--threshold=", options.thresholds.usual},
                                    {"--thresholds=", options.thresholds.file},
                                    {"--fail-on=", join(options.fail_on, ",")},
                                    {"--across=", join(options.across, ",")},
                                    {"--filter=", options.filter}}) {
    if (!value.empty()) words.push_back(flag + value);
  }
  return words;
}

}  // namespace

Thresholds load_thresholds(const ThresholdOptions& options) {
  return explaining_yaml_file(options.file, "a list of thresholds",
                              [&] { return Thresholds(options.usual, options.file); });
}

Gate::Gate(const GateOptions& options)
    : options_(options),
      format_(parse_enum<TableFormat>(options.format)),
      rules_{.thresholds = load_thresholds(options.thresholds),
             .across = Across::parse(split_lists("--across", options.across)),
             .arguments = arguments_of(options)},
      filter_(options.filter, "--filter") {
  const std::vector<std::string> choices{"removed", "inconclusive", "added", "regressed", "failed"};
  for (const std::string& word : split_lists("--fail-on", options.fail_on)) {
    if (std::ranges::count(choices, word) == 0) {
      throw InputError("--fail-on: " + unknown_word("verdict", word, choices));
    }
    if (!options.across.empty()) {
      throw InputError("--across has no gate, so --fail-on does nothing");
    }
    rules_.failing.insert(parse_enum<Verdict>(word));
  }
  Outputs::expect_writable({options.markdown_file, options.junit_file, options.html_file});
}

Outputs Gate::claim_reports(const std::vector<std::string>& inputs_of_workers) {
  Outputs outputs(options_.forces, inputs_of_workers);
  markdown_ = outputs.claim_if_given("--markdown", options_.markdown_file, markdown_report_kind());
  junit_ = outputs.claim_if_given("--junit", options_.junit_file, junit_kind());
  html_ = outputs.claim_if_given("--html", options_.html_file, page_kind());
  return outputs;
}

// The files come first, since a reader of stdout may leave early.
ExitStatus Gate::report(const Comparison& comparison) const {
  if (markdown_) {
    std::ostringstream text;
    print_comparison(text, comparison, TableFormat::kMarkdown, options_.shows_all);
    markdown_->write(text.view());
  }
  if (junit_) junit_->write(junit_xml(comparison));
  if (html_) html_->write(comparison_page(comparison).html());
  print_comparison(std::cout, comparison, format_, options_.shows_all);
  if (format_ == TableFormat::kCsv) {
    for (const std::string& note : comparison.notes) say(note);
    if (comparison.gate() == GateResult::kUndecided) {
      say("undecided, since " + comparison.why_undecided());
    }
    for (const NetworkChange& each : comparison.networks) {
      if (each.verdict == Verdict::kRegressed) {
        say(each.variant + " regressed: " + join(each.causes, "; "));
      }
    }
    if (!comparison.has_common_case()) say("error: no case ran on both sides");
  }
  return status_of(comparison.gate());
}

}  // namespace layer_bench
