#include "results/io/baseline.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <sstream>

#include "results/io/format_version.h"
#include "results/io/repeatable_command.h"
#include "support/errors.h"
#include "support/json.h"
#include "support/statistics.h"
#include "support/text.h"

namespace layer_bench {
namespace {

constexpr int kBaselineVersion = 1;
constexpr std::string_view kTitle = "# layer_bench baseline";

Record outcome_fields(const CaseSummary& each) {
  if (each.outcome != Outcome::kMeasured) return {{name_of(each.outcome), each.message}};
  const CaseTime& time = each.time;
  Record fields{{"seconds", rounded(time.seconds, 4)},
                {"spread", rounded(time.spread, 2)},
                {"processes", time.processes},
                {"visits", time.visits},
                {"crowded", time.was_crowded ? Value(true) : Value()},
                {"shared_with", each.shared_with.empty() ? Value() : each.shared_with},
                {"traits", each.traits}};
  if (time.probes) {
    PerProbe weights = time.weights;
    for (double& weight : weights) weight = rounded(weight, 2);
    append(fields, {{"probes", probe_fields(*time.probes)}, {"weights", probe_fields(weights)}});
  }
  return fields;
}

Record fields_of(const CaseSummary& each) {
  Record fields = outcome_fields(each);
  fields.emplace_back("variants", each.variants);
  if (!each.params.empty()) fields.emplace_back("params", each.params);
  return fields;
}

CaseSummary outcome_from(const std::string& name, const Value& fields, const std::string& place) {
  for (const Outcome outcome : {Outcome::kSkipped, Outcome::kFailed}) {
    const Value& message = fields[name_of(outcome)];
    if (!message.is_unknown()) return {.name = name, .outcome = outcome, .message = message.text()};
  }
  const auto number = [&](const char* key, double lowest) {
    constexpr double kHighest = 1e9;
    const double found = fields[key].as_number().value_or(-1);
    if (found >= lowest && found <= kHighest) return found;
    throw InputError(fmt::format("{}: \"{}\" must be a number from {} up", place, key, lowest));
  };
  CaseTime time{.seconds = number("seconds", 1e-15),
                .processes = static_cast<int>(number("processes", 1)),
                .visits = static_cast<int>(number("visits", 1)),
                .spread = number("spread", 0),
                .was_crowded = fields["crowded"] == true,
                .probes = probe_seconds_from(fields["probes"])};
  for (std::size_t i = 0; i < kProbeNames.size(); ++i) {
    time.weights[i] = fields["weights"][kProbeNames[i]].as_number().value_or(0);
  }
  return {.name = name,
          .time = time,
          .shared_with = fields["shared_with"].text(),
          .traits = fields["traits"].fields()};
}

CaseSummary case_from(const std::string& name, const Value& fields, const std::string& place) {
  CaseSummary each = outcome_from(name, fields, place);
  if (fields["variants"].as<List>() == nullptr) {
    throw InputError(place + ": \"variants\" must be a list of the totals that the case is in");
  }
  each.variants = texts_of(fields["variants"]);
  each.params = fields["params"].fields();
  return each;
}

void read_header(const Value& fields, const std::string& place, Summary& summary) {
  expect_readable_format(place + ": the baseline", fields["format"], kBaselineVersion);
  summary.platform = {.kind = fields["kind"].text(),
                      .device = fields["device"].text(),
                      .threads = static_cast<int>(fields["threads"].as_number().value_or(0))};
  summary.command = stored_arguments(fields);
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
    if (each.name.find_first_of("\r\n") != std::string::npos || each.name.starts_with('#') ||
        each.name.find("{\"") != std::string::npos) {
      throw InputError("a line of a baseline cannot hold the name " + to_json(each.name));
    }
    lines.push_back(each.name + " " + to_json(fields_of(each)) + "\n");
  }
  std::ranges::sort(lines);
  Record header{{"format", kBaselineVersion},
                {"kind", summary.platform.kind},
                {"device", summary.platform.device},
                {"threads", summary.platform.threads}};
  append(header, command_fields(summary.command));
  return fmt::format("{} {}\n{}", kTitle, to_json(header), join(lines, ""));
}

bool is_baseline(std::string_view text) {
  return text.starts_with(kTitle) || text.find(fmt::format("\n{}", kTitle)) != std::string::npos;
}

Summary read_baseline(const std::string& text, const std::string& origin) {
  Summary summary{.origin = origin};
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
    if (is_header) {
      read_header(fields, place, summary);
    } else {
      summary.cases.push_back(case_from(name, fields, place));
    }
  }
  return summary;
}

}  // namespace layer_bench
