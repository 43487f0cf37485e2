#include "counters/cupti/hardware_counters.h"

#include <algorithm>
#include <cmath>

#include "counters/cupti/failure.h"
#include "counters/cupti/range_profiler.h"
#include "counters/cupti/raw_records.h"
#include "counters/metrics.h"
#include "counters/plugin_adapter.h"
#include "support/errors.h"
#include "support/statistics.h"
#include "support/text.h"

namespace layer_bench::cupti {
namespace {

using Sample = std::vector<MetricValues>;  // by kernel

// False if a sample is not a number.
bool record_formula(const LbHost& host, const Formula& formula,
                    const std::vector<Sample>& samples) {
  const auto record = [&](std::int32_t kernel, const auto& value_in) {
    std::vector<double> values(samples.size());
    std::ranges::transform(samples, values.begin(), value_in);
    if (!std::ranges::all_of(values, [](double value) { return std::isfinite(value); })) {
      return false;
    }
    record_for_kernel(host, kernel, formula.counter, trimmed_mean(values), LB_MEASURED, values);
    return true;
  };
  for (std::int32_t i = 0; i < std::ssize(samples.front()); ++i) {
    record(i + 1, [&](const Sample& sample) { return formula.for_kernel(sample[i]); });
  }
  return record(LB_WHOLE_LAYER, [&](const Sample& sample) { return formula.for_layer(sample); });
}

}  // namespace

HardwareCounters::HardwareCounters(int gpu_ordinal, const std::vector<std::string>& extra_names)
    : chip_(start_profiling(gpu_ordinal)), catalogue_(chip_) {
  for (const std::string& name : extra_names) {
    const auto [unit, is_new] = extra_units_.try_emplace(name, catalogue_.unit_of(name));
    if (is_new) extras_.push_back({.name = unit->first.c_str(), .unit = unit->second.c_str()});
  }
  for (const LbMetric& extra : extras_) {
    try {
      const MetricConfig trial(chip_, recipe_for(catalogue_, DType::kFp32, {extra}).metric_names());
    } catch (const Failure&) {
      throw InputError(std::string("--metric ") + extra.name +
                       " cannot be counted for single kernels, as those of PCIe and NVLink cannot");
    }
  }
  const RangeProfiler trial;  // some causes of refusal show only here
}

void HardwareCounters::record(const LbHost& host, DType dtype, const KernelCounts& kernels,
                              std::size_t samples) {
  const auto& [recipe, config] = prepared_for(dtype);
  // Each pass takes every sample, since starting one costs far more than running a layer.
  const std::size_t period = kernels.to_prepare + kernels.of_layer;
  const std::vector<std::uint8_t> image = RangeProfiler().count(config, samples * period, [&] {
    for (std::size_t i = 0; i < samples; ++i) {
      expect_success(host.prepare(host.context));
      run_and_wait(host);
    }
  });
  save_counter_image(image, chip_.name, config.names());
  std::vector<Sample> taken(samples);
  for (std::size_t range = 0; range < samples * period; ++range) {
    if (range % period < kernels.to_prepare) continue;
    taken[range / period].push_back(config.evaluate(image, range));
  }

  std::vector<std::string> unknown;
  for (const Formula& formula : recipe.formulas) {
    if (!record_formula(host, formula, taken)) unknown.emplace_back(formula.counter.name);
  }
  if (!unknown.empty()) {
    throw Failure("the GPU gave NaN for " + join(unknown, ", ") +
                  ", as a MIG instance does for units that it shares; use a whole GPU");
  }
  if (std::ranges::none_of(recipe.formulas, [](const Formula& formula) {
        return formula.counter.name == std::string_view(metrics::kDramReadBytes.name);
      })) {
    throw Failure("the " + chip_.name + " has no counters for DRAM");
  }
}

const HardwareCounters::Prepared& HardwareCounters::prepared_for(DType dtype) {
  if (!prepared_.contains(dtype)) {
    const Recipe recipe = recipe_for(catalogue_, dtype, extras_);
    prepared_.emplace(dtype, Prepared{recipe, MetricConfig(chip_, recipe.metric_names())});
  }
  return prepared_.at(dtype);
}

}  // namespace layer_bench::cupti
