#include "analysis/regressions/compare_plans.h"

#include <fmt/format.h>

#include <filesystem>

#include "benchmarks/cases/case_name.h"
#include "results/diagnostics.h"

namespace layer_bench {
namespace {

// Its cases are named as a run's would be, had it the default layout.
Summary summary_of(const StoredPlan& plan, const Filter& filter) {
  const Value& contents = plan.contents;
  Summary summary{.origin = plan.origin,
                  .platform = {.kind = "cuda", .device = contents["target"].text()}};
  for (const Value& row : contents["rows"].items()) {
    const bool is_view = row["bytes"] == 0 && row["engine"].is_unknown();
    const CaseName fields{
        .op = row["op"].text(),
        .network = contents["network"].text(),
        .layer = row["name"].text(),
        .dtype = contents["dtype"].text(),
        .layout = contents["layout"].is_unknown() ? "auto" : contents["layout"].text(),
        .batch = row["batch"].is_unknown() ? "1" : row["batch"].text()};
    const std::string name = fields.text();
    if (is_view || !filter.selects(name)) continue;
    summary.cases.push_back(
        {.name = name,
         .outcome = row["engine"].is_unknown() ? Outcome::kSkipped : Outcome::kMeasured,
         .message = row["reason"].text(),
         .traits = diagnostics_of({.layer = row.fields()}, contents.fields()),
         .variants = {fmt::format("{}/{}/{}", fields.network, fields.dtype, fields.layout)}});
  }
  return summary;
}

std::string command_for(const Value& plan) {
  const std::filesystem::path library = plan["cudnn_library"].text();
  return shell_command({"layer_bench", "--network", plan["network"].text(), "--dtype",
                        plan["dtype"].text(), "--cudnn",
                        library.empty() ? "DIR" : library.parent_path().string()});
}

}  // namespace

bool is_plan(const Value& contents) {
  return contents["rows"].as<List>() != nullptr && !contents["target"].is_unknown();
}

Comparison compare_plans(const StoredPlan& old_plan, const StoredPlan& new_plan, const Rules& rules,
                         const Filter& filter) {
  const Summary old_side = summary_of(old_plan, filter);
  const Summary new_side = summary_of(new_plan, filter);
  Comparison comparison{
      .rules = rules,
      .old_origin = old_plan.origin,
      .new_origin = new_plan.origin,
      .differences = changed_fields(old_plan.contents["versions"].fields(),
                                    new_plan.contents["versions"].fields()),
      .notes = {"Plans hold no times: `same` means the same engine, and nothing ran."}};
  for (const StoredPlan* plan : {&old_plan, &new_plan}) {
    if (plan->contents["complete"] != false) continue;
    comparison.notes.push_back(
        fmt::format("{} is incomplete: {}", plan->origin, plan->contents["shortfall"].text()));
  }
  for (const CasePair& pair : pair_cases(old_side, new_side, rules.across)) {
    if (!pair.has_times()) {
      comparison.add_without_times(pair);
      continue;
    }
    ComparedCase& compared = comparison.add(pair, std::nullopt);
    if (compared.causes.empty()) compared.verdict = Verdict::kSame;
  }
  comparison.finish();
  if (comparison.is_gate() && comparison.count(Verdict::kInconclusive) > 0) {
    comparison.to_settle = {rules.command({"ab", "--old", command_for(old_plan.contents), "--new",
                                           command_for(new_plan.contents)}) +
                            "  # on that GPU, and with the plans' other options"};
  }
  return comparison;
}

}  // namespace layer_bench
