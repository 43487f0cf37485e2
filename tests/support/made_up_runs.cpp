#include "tests/support/made_up_runs.h"

#include <cmath>
#include <numbers>

#include "results/io/run_file.h"
#include "support/fields.h"
#include "support/json.h"
#include "support/text.h"

namespace layer_bench::testing {
namespace {

Record with_defaults(Record fields, const Record& defaults) {
  for (const auto& field : defaults) {
    if (find_field(fields, field.first) == nullptr) fields.push_back(field);
  }
  return fields;
}

// Its name without the op and the layer; none if it is not named as our cases are.
List usual_variants(const std::string& name) {
  std::vector<std::string> parts = parts_of(name, '/');
  if (parts.size() < 6) return {};
  parts.erase(parts.begin() + 2);
  parts.erase(parts.begin());
  return {join(parts, "/")};
}

}  // namespace

double normal(Dice& dice) {
  const double radius = std::sqrt(-2 * std::log(1 - dice.fraction()));
  return radius * std::cos(2 * std::numbers::pi * dice.fraction());
}

MadeUpRun MadeUpRun::of(int cases) {
  MadeUpRun run;
  for (int i = 0; i < cases; ++i) {
    run.cases.push_back({"conv/net/layer" + std::to_string(i) + "/fp32/auto/b1", 1e-3 * (i + 1)});
  }
  return run;
}

std::string MadeUpRun::json() const {
  Dice dice(seed);
  const double probe = 1e-4 * machine;
  const Value visit = to_value(visit_fields(
      {.seconds = 1, .probes = PerProbe{probe, probe, probe, probe}, .was_crowded = is_crowded},
      1));
  std::vector<std::string> rows;
  for (const MadeUpCase& each : cases) {
    for (int process = 0; process < processes; ++process) {
      const Record layer =
          with_defaults(each.layer, {{"case", each.name},
                                     {"variants", usual_variants(each.name)},
                                     {"engine", "usual"},
                                     {"process", process},
                                     {"visits", has_probes ? Value(List(10, visit)) : Value()}});
      rows.push_back(to_json(with_defaults(
          each.fields,
          {{"name", each.name + "/manual_time"},
           {"real_time", 1e9 * each.seconds * machine * std::exp(noise * normal(dice))},
           {"layer", layer}})));
    }
  }
  const Record usual{{"format_version", 1},
                     {"command", "layer_bench --seed " + std::to_string(seed)},
                     {"device", Record{{"kind", "cpu"}, {"name", "Made Up"}}},
                     {"threads", 2},
                     {"versions", Record{{"oneDNN", "3.1"}}}};
  return "{\"context\": " + to_json(with_defaults(context, usual)) +
         ",\n\"units\": " + to_json(units) + ",\n\"benchmarks\": [\n" + join(rows, ",\n") +
         "\n]}\n";
}

Summary MadeUpRun::summary() const {
  const Run run = read_run(json(), "run.json");
  return summarize({&run, 1});
}

}  // namespace layer_bench::testing
