#include "counters/cupti/metric_config.h"

#include <cupti_profiler_host.h>
#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "counters/cupti/call.h"
#include "support/errors.h"
#include "support/text.h"

namespace layer_bench::cupti {
namespace {

HostObject open_host(const Chip& chip) {
  const auto opened = LB_CUPTI_CALL(
      cuptiProfilerHostInitialize, CUpti_Profiler_Host_Initialize_Params, pHostObject,
      .profilerType = CUPTI_PROFILER_TYPE_RANGE_PROFILER, .pChipName = chip.name.c_str(),
      .pCounterAvailabilityImage = chip.availability.empty() ? nullptr : chip.availability.data());
  return {opened.pHostObject, [](CUpti_Profiler_Host_Object* host) {
            CUpti_Profiler_Host_Deinitialize_Params params{
                .structSize = CUPTI_PROFILER_STRUCT_SIZE(CUpti_Profiler_Host_Deinitialize_Params,
                                                         pHostObject),
                .pHostObject = host};
            cuptiProfilerHostDeinitialize(&params);
          }};
}

// CUPTI runs a unit's factors together: a count of warps summed over time is in "gpc_cyclewarp".
std::string short_unit(const std::string& dimension, const std::string& suffix) {
  if (suffix.find(".pct") != std::string::npos || dimension == "percent") return "%";
  std::string unit = replace_all(replace_all(dimension, "byte", "B"), "nanosecond", "ns");
  std::string rest = replace_all(unit, "gpc_cycle", "");
  const bool is_per_cycle = suffix.find(".per_cycle") != std::string::npos;
  if (rest != unit && !rest.empty()) {
    if (is_per_cycle) return rest;
    unit = "cycle*" + rest;
  }
  if (suffix.ends_with(".per_second")) return unit + "/s";
  return is_per_cycle ? unit + "/cycle" : unit;
}

}  // namespace

MetricCatalogue::MetricCatalogue(const Chip& chip) : chip_name_(chip.name), host_(open_host(chip)) {
  for (const CUpti_MetricType type :
       {CUPTI_METRIC_TYPE_COUNTER, CUPTI_METRIC_TYPE_RATIO, CUPTI_METRIC_TYPE_THROUGHPUT}) {
    const auto listed =
        LB_CUPTI_CALL(cuptiProfilerHostGetBaseMetrics, CUpti_Profiler_Host_GetBaseMetrics_Params,
                      numMetrics, .pHostObject = host_.get(), .metricType = type);
    base_names_.insert(listed.ppMetricNames, listed.ppMetricNames + listed.numMetrics);
  }
}

std::string MetricCatalogue::unit_of(const std::string& name) const {
  const std::string base = name.substr(0, name.find('.'));
  const std::string suffix = name.substr(base.size());
  if (!has(base)) {
    const std::string near = base.starts_with("launch__")
                                 ? "; each row's kernels have their launches already"
                                 : suggestion(base, {base_names_.begin(), base_names_.end()});
    throw InputError(fmt::format("--metric: the {} has no '{}'{}", chip_name_, base,
                                 near.empty() ? "; ncu --query-metrics lists its metrics" : near));
  }
  const auto properties = LB_CUPTI_CALL(cuptiProfilerHostGetMetricProperties,
                                        CUpti_Profiler_Host_GetMetricProperties_Params, metricType,
                                        .pHostObject = host_.get(), .pMetricName = base.c_str());
  const auto listed = LB_CUPTI_CALL(
      cuptiProfilerHostGetSubMetrics, CUpti_Profiler_Host_GetSubMetrics_Params, ppSubMetrics,
      .pHostObject = host_.get(), .metricType = properties.metricType, .pMetricName = base.c_str());
  const std::vector<std::string> suffixes(listed.ppSubMetrics,
                                          listed.ppSubMetrics + listed.numOfSubmetrics);
  if (std::ranges::count(suffixes, suffix) != 0) {
    return short_unit(properties.pDimUnit == nullptr ? "" : properties.pDimUnit, suffix);
  }
  const std::string usual = std::ranges::count(suffixes, ".sum") != 0 ? ".sum" : suffixes.at(0);
  throw InputError(
      suffix.empty()
          ? fmt::format("--metric {0} needs a suffix, as in {0}{1}", base, usual)
          : fmt::format("--metric {}: {}", name, unknown_word("suffix", suffix, suffixes)));
}

MetricConfig::MetricConfig(const Chip& chip, std::vector<std::string> names)
    : host_(open_host(chip)), names_(std::move(names)) {
  std::vector<const char*> pointers = name_pointers();
  LB_CUPTI_CALL(cuptiProfilerHostConfigAddMetrics, CUpti_Profiler_Host_ConfigAddMetrics_Params,
                numMetrics, .pHostObject = host_.get(), .ppMetricNames = pointers.data(),
                .numMetrics = pointers.size());
  image_.resize(LB_CUPTI_CALL(cuptiProfilerHostGetConfigImageSize,
                              CUpti_Profiler_Host_GetConfigImageSize_Params, configImageSize,
                              .pHostObject = host_.get())
                    .configImageSize);
  LB_CUPTI_CALL(cuptiProfilerHostGetConfigImage, CUpti_Profiler_Host_GetConfigImage_Params,
                pConfigImage, .pHostObject = host_.get(), .configImageSize = image_.size(),
                .pConfigImage = image_.data());
  passes_ = static_cast<int>(
      LB_CUPTI_CALL(cuptiProfilerHostGetNumOfPasses, CUpti_Profiler_Host_GetNumOfPasses_Params,
                    numOfPasses, .configImageSize = image_.size(), .pConfigImage = image_.data())
          .numOfPasses);
}

std::vector<const char*> MetricConfig::name_pointers() const {
  std::vector<const char*> pointers(names_.size());
  std::ranges::transform(names_, pointers.begin(), &std::string::c_str);
  return pointers;
}

MetricValues MetricConfig::evaluate(std::span<const std::uint8_t> counter_image,
                                    std::size_t range) const {
  std::vector<const char*> pointers = name_pointers();
  std::vector<double> values(names_.size());
  LB_CUPTI_CALL(cuptiProfilerHostEvaluateToGpuValues,
                CUpti_Profiler_Host_EvaluateToGpuValues_Params, pMetricValues,
                .pHostObject = host_.get(), .pCounterDataImage = counter_image.data(),
                .counterDataImageSize = counter_image.size(), .rangeIndex = range,
                .ppMetricNames = pointers.data(), .numMetrics = pointers.size(),
                .pMetricValues = values.data());
  MetricValues by_name;
  for (std::size_t i = 0; i < values.size(); ++i) by_name[names_[i]] = values[i];
  return by_name;
}

}  // namespace layer_bench::cupti
