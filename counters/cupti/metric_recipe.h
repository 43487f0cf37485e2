#pragma once

#include <map>
#include <string>
#include <vector>

#include "counters/cupti/metric_config.h"
#include "counters/plugin.h"
#include "layers/dtype.h"

// Which of a chip's metrics make up each of our counters.
namespace layer_bench::cupti {

// A counter, as a weighted sum of CUPTI's metrics.
struct Formula {
  LbMetric counter{};
  std::map<std::string, double> weights;
  bool is_amount = true;  // so it adds up over kernels; a rate is averaged over their times

  double for_kernel(const MetricValues& kernel) const;
  double for_layer(const std::vector<MetricValues>& kernels) const;
};

struct Recipe {
  std::vector<Formula> formulas;  // none for what the chip cannot count

  std::vector<std::string> metric_names() const;
};

// Each kind of tensor-core work costs passes, so only the dtype's own are counted. The names of
// `extras` are CUPTI's, and must outlive the recipe.
Recipe recipe_for(const MetricCatalogue& chip, DType dtype, const std::vector<LbMetric>& extras);

}  // namespace layer_bench::cupti
