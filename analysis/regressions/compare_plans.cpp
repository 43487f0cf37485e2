#include "analysis/regressions/compare_plans.h"

#include <fmt/format.h>

#include <filesystem>

#include "results/diagnostics.h"
#include "results/settings.h"

namespace layer_bench {
namespace {

// Its cases are named as a run's would be, had it the default layout.
Summary summary_of(const StoredPlan& plan, const Filter& filter) {
  const Value& contents = plan.contents;
  if (!contents["variants"].is_unknown() || contents["by"] == "module") {
    throw InputError(
        plan.origin +
        " is a plan of several variants or by module; compare plans of one variant's layers");
  }
  Summary summary{.origin = plan.origin,
                  .platform = {.kind = "cuda", .device = contents["target"].text()}};
  Variant& variant = summary.variants.emplace_back(Variant{.network = contents["network"].text()});
  Settings& settings = variant.settings.emplace();
  for (const char* key : {"dtype", "layout"}) {
    if (!contents[key].is_unknown()) settings.set(key, contents[key]);
  }
  variant.name = variant_name(variant.network, settings, {});
  for (const Value& row : contents["rows"].items()) {
    const LayerFields layer = layer_from(row);
    if (layer.bytes == 0 && layer.engine.empty()) continue;  // a view
    Settings own = settings;
    own.batch = layer.batch.value_or(1);
    const std::string name = case_name(layer.op, variant.network, layer.name, own);
    variant.layers.push_back({layer.name, layer.op, name, layer.calls});
    summary.cases.push_back(
        {.name = name,
         .outcome = layer.engine.empty() ? Outcome::kSkipped : Outcome::kMeasured,
         .message = row["reason"].text(),
         .diagnostics = diagnostics_of({.layer = layer}, contents.fields())});
  }
  return selected(std::move(summary), filter);
}

std::string command_for(const Value& plan) {
  const std::filesystem::path library = plan["cudnn_library"].text();
  return shell_command({"layer_bench", "--network", plan["network"].text(), "--dtype",
                        plan["dtype"].text(), "--cudnn",
                        library.empty() ? "DIR" : library.parent_path().string()});
}

}  // namespace

bool is_plan(const Value& contents) {
  return contents["rows"].as<List>() != nullptr &&
         (!contents["target"].is_unknown() || !contents["variants"].is_unknown());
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
  const Pairing pairing = pair_up(old_side, new_side, rules.across);
  for (const CasePair& pair : pairing.cases) {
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
