#pragma once

#include <span>

#include "benchmarks/cases/case.h"
#include "counters/prediction/predictor.h"
#include "layers/device.h"
#include "layers/network.h"
#include "results/cliffs.h"
#include "results/table.h"

namespace layer_bench {

// Why a plan for that GPU is incomplete; empty if it is not.
std::string shortfall_of(const DeviceDescription& target, const OfflinePlanner& libraries);

constexpr auto kAllIsModelled = "Nothing ran, so every figure is modelled.";

// A GPU that is only described.
struct PlanTarget {
  // A shipped GPU's name, or a file. Throws InputError.
  static PlanTarget load(const std::string& word);

  DeviceDescription device;
  Predictor predictor;
};

struct VariantPlan {
  Table table;
  SweptVariant swept;                // with its predicted times
  std::vector<std::string> remarks;  // those of its caption that also go with its totals alone
};

struct SelectedLayers {
  LoadedVariant variant;
  std::vector<Layer> layers;
};

// What the libraries would run for each layer on the target, the least time that it could take, and
// the time that it is likely to.
std::vector<VariantPlan> plan_variants(std::span<const SelectedLayers> wanted,
                                       const PlanTarget& target, const OfflinePlanner& libraries);

// The same plan with a row for each module.
Table plan_by_module(Table plan);

}  // namespace layer_bench
