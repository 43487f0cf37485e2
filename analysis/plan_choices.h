#pragma once

#include "analysis/plan.h"
#include "results/report/page.h"

// Several plans side by side: one for each variant on each target.
namespace layer_bench {

// The rows of all, each with its variant and its target. Their totals are under `variants`.
Table joined_plans(const std::vector<VariantPlan>& plans);

// A row for the totals of each. Its caption has the remarks on them, and the sweep's cliffs.
Table plan_choices(const std::vector<VariantPlan>& plans);

Page plan_page(const std::vector<VariantPlan>& plans);

}  // namespace layer_bench
