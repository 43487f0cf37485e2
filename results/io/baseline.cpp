#include "results/io/baseline.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <sstream>

#include "results/io/inferred_variants.h"
#include "results/io/repeatable_command.h"
#include "results/io/run_file.h"
#include "support/errors.h"
#include "support/fields.h"
#include "support/json.h"
#include "support/statistics.h"
#include "support/text.h"

namespace layer_bench {
namespace {

constexpr int kBaselineVersion = 2;
constexpr std::string_view kTitle = "# layer_bench baseline";

}  // namespace

// What follows a case's name in a baseline.
// NOLINTNEXTLINE(misc-use-internal-linkage): Boost.PFR cannot name the members of a local type
struct BaselineLine {
  std::optional<std::string> skipped;
  std::optional<std::string> failed;
  std::optional<double> seconds;
  std::optional<double> median;
  std::optional<double> quiet;
  std::optional<double> spread;
  std::optional<std::int64_t> processes;
  std::optional<std::int64_t> visits;
  std::optional<bool> crowded;
  std::string shared_with;
  Record traits;
  std::optional<ProbeFields> probes;
  std::optional<ProbeFields> weights;
  std::optional<ProbeFields> swings;
};

namespace {

Record line_of(const CaseSummary& each) {
  if (each.outcome != Outcome::kMeasured) return {{name_of(each.outcome), each.message}};
  const CaseTime& time = each.time;
  BaselineLine line{.seconds = rounded(time.seconds, 4),
                    .spread = rounded(time.spread, 2),
                    .processes = time.processes,
                    .visits = time.visits,
                    .shared_with = each.shared_with,
                    .traits = each.diagnostics};
  if (each.median_seconds > 0 && rounded(each.median_seconds, 4) != line.seconds) {
    line.median = rounded(each.median_seconds, 4);
  }
  if (time.quiet_seconds) line.quiet = rounded(*time.quiet_seconds, 4);
  if (time.was_crowded) line.crowded = true;
  if (time.probes) {
    const auto roughly = [](PerProbe figures) {
      for (double& figure : figures) figure = rounded(figure, 2);
      return probe_fields(figures);
    };
    line.probes = probe_fields(*time.probes);
    line.weights = roughly(time.weights);
    if (time.swings != PerProbe{}) line.swings = roughly(time.swings);
  }
  return to_record(line);
}

CaseSummary case_from(const std::string& name, const Value& fields) {
  const auto line = from_value<BaselineLine>(fields);
  if (line.skipped) return {name, Outcome::kSkipped, *line.skipped};
  if (line.failed) return {name, Outcome::kFailed, *line.failed};
  const auto checked = [](const char* key, std::optional<double> number, double lowest) {
    constexpr double kHighest = 1e9;
    if (number && *number >= lowest && *number <= kHighest) return *number;
    throw InputError(fmt::format("\"{}\" must be a number from {} up", key, lowest));
  };
  const PerProbe swings = probe_figures(line.swings.value_or(ProbeFields()));
  for (const double swing : swings) checked("swings", swing, 0);
  return {.name = name,
          .time = {.seconds = checked("seconds", line.seconds, 1e-15),
                   .processes = static_cast<int>(checked("processes", line.processes, 1)),
                   .visits = static_cast<int>(checked("visits", line.visits, 1)),
                   .spread = checked("spread", line.spread, 0),
                   .was_crowded = line.crowded == true,
                   .probes = probe_seconds_from(line.probes),
                   .weights = probe_figures(line.weights.value_or(ProbeFields())),
                   .swings = swings,
                   .quiet_seconds = line.quiet ? std::optional(checked("quiet", line.quiet, 1e-15))
                                               : std::nullopt},
          .median_seconds = checked("median", line.median ? line.median : line.seconds, 1e-15),
          .shared_with = line.shared_with,
          .diagnostics = line.traits};
}

// Format 1 has no lines for variants. Each case names its own, as a row does.
Row row_of_format_1(const std::string& name, const Value& fields) {
  if (fields["variants"].as<List>() == nullptr) {
    throw InputError("\"variants\" must be a list of the totals that the case is in");
  }
  Record params = fields["params"].fields();
  std::erase_if(params, [](const auto& param) { return param.first == "point"; });
  return {.layer = layer_from(Record{{"case", name},
                                     {"variants", fields["variants"]},
                                     {"calls", fields["traits"]["calls"]},
                                     {"point", fields["params"]["point"]},
                                     {"set", params}})};
}

std::string text_line(const std::string& name, const Record& fields) {
  if (name.find_first_of("\r\n") != std::string::npos || name.starts_with('#') ||
      name.find("{\"") != std::string::npos) {
    throw InputError("a line of a baseline cannot hold the name " + to_json(name));
  }
  return name + " " + to_json(fields) + "\n";
}

void read_header(const Value& fields, Summary& summary) {
  expect_readable_format("the baseline", fields["format"], kBaselineVersion);
  summary.platform = {.kind = fields["kind"].text(),
                      .device = fields["device"].text(),
                      .threads = static_cast<int>(fields["threads"].as_number().value_or(0))};
  summary.command = stored_arguments(fields);
  summary.part = fields["part"].text();
}

void read_variant_line(const std::string& name, const Value& fields, Summary& summary) {
  summary.variants.emplace_back(from_value<Variant>(fields)).name = name;
  for (const Member& member : summary.variants.back().layers) {
    if (member.calls < 1) throw InputError("the calls of " + member.layer + " must be at least 1");
  }
  if (!fields["end_to_end"].is_unknown()) {
    summary.end_to_ends.push_back(case_from(name, fields["end_to_end"]));
  }
}

// What comes before the line's JSON, and that.
std::pair<std::string, Value> split_line(const std::string& line, const std::string& origin,
                                         int number) {
  const std::size_t brace = line.find("{\"");
  if (brace == 0 || brace == std::string::npos) {
    throw InputError(fmt::format("{}:{}: {}", origin, number,
                                 line.starts_with("<<<<<<<")
                                     ? "a merge conflict is not resolved"
                                     : "a line must hold a case's name, and then {\"...\"}"));
  }
  ParsedJson fields = read_json(line.substr(brace), origin, number);
  if (fields.was_cut_off) throw InputError(fmt::format("{}:{}: it is cut off", origin, number));
  const std::size_t start = line.find_first_not_of(" \t");
  return {line.substr(start, line.find_last_not_of(" \t", brace - 1) + 1 - start),
          std::move(fields.value)};
}

}  // namespace

std::string baseline_text(const Summary& summary) {
  std::vector<std::string> lines;
  for (const CaseSummary& each : summary.cases) {
    lines.push_back(text_line(each.name, line_of(each)));
  }
  std::ranges::sort(lines);
  // These keep their order, since `--across` counts the first as old.
  const CaseIndex end_to_ends = index_of(summary.end_to_ends);
  for (const Variant& variant : summary.variants) {
    Record fields = to_record(variant);
    std::erase_if(fields, [](const auto& field) { return field.first == "name"; });
    if (const CaseSummary* whole = find_case(end_to_ends, variant.name)) {
      fields.emplace_back("end_to_end", line_of(*whole));
    }
    lines.push_back(text_line("variant " + variant.name, fields));
  }
  Record header{{"format", kBaselineVersion},
                {"kind", summary.platform.kind},
                {"device", summary.platform.device},
                {"threads", summary.platform.threads}};
  if (!summary.part.empty()) header.emplace_back("part", summary.part);
  append(header, command_fields(summary.command));
  return fmt::format("{} {}\n{}", kTitle, to_json(header), join(lines, ""));
}

bool is_baseline(std::string_view text) {
  return text.starts_with(kTitle) || text.find(fmt::format("\n{}", kTitle)) != std::string::npos;
}

Summary read_baseline(const std::string& text, const std::string& origin) {
  Summary summary{.origin = origin};
  Run of_format_1{.origin = origin};
  bool is_of_format_1 = false;
  std::set<std::string> names;
  std::istringstream lines(text);
  int number = 0;
  for (std::string line; std::getline(lines, line);) {
    const std::string place = fmt::format("{}:{}", origin, ++number);
    const std::size_t start = line.find_first_not_of(" \t");
    const bool is_header = line.starts_with(kTitle);
    if (start == std::string::npos || (line[start] == '#' && !is_header)) continue;
    const auto [name, fields] = split_line(line, origin, number);
    if (!names.insert(name).second) throw InputError(place + ": a second line for " + name);
    try {
      if (is_header) {
        read_header(fields, summary);
        is_of_format_1 = fields["format"] == 1;
      } else if (!fields["adds_up"].is_unknown()) {
        read_variant_line(name.substr(name.find(' ') + 1), fields, summary);
      } else {
        summary.cases.push_back(case_from(name, fields));
        if (is_of_format_1) of_format_1.rows.push_back(row_of_format_1(name, fields));
      }
    } catch (const InputError& error) {
      throw InputError(place + ": " + error.what());
    }
  }
  if (!is_of_format_1) return summary;
  infer_variants(of_format_1);
  summary.variants = std::move(of_format_1.variants);
  // `baseline save --filter` left no trace in it.
  for (Variant& variant : summary.variants) variant.lists_all_layers = false;
  return summary;
}

}  // namespace layer_bench
