#pragma once

#include <span>

#include "benchmarks/cases/case.h"
#include "layers/device.h"
#include "layers/network.h"
#include "results/table.h"

namespace layer_bench {

// Why a plan for that GPU is incomplete; empty if it is not.
std::string shortfall_of(const DeviceDescription& target, const OfflinePlanner& libraries);

// What the libraries would run for each layer on a described GPU, and the least time it could take.
// The layers are those of the variant that are selected.
Table plan_table(const LoadedVariant& variant, std::span<const Layer> layers,
                 const DeviceDescription& target, const OfflinePlanner& libraries);

// The same plan with a row for each module.
Table plan_by_module(Table plan);

// The rows of several plans, each with its variant and its target. Their totals are under
// `variants`.
Table joined_plans(const std::vector<Table>& plans);

// A row for the totals of each.
Table plan_totals(const std::vector<Table>& plans);

}  // namespace layer_bench
