#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "counters/cupti/metric_config.h"
#include "counters/cupti/metric_recipe.h"
#include "counters/plugin.h"

struct CUpti_RangeProfiler_Object;

// The GPU's side of CUPTI's Range Profiler. Failures are Failure.
namespace layer_bench::cupti {

// Must succeed before a RangeProfiler is made: CUPTI crashes otherwise.
Chip start_profiling(int gpu_ordinal);

// Holds the GPU's counters for as long as it lives. No kernel may be timed or traced meanwhile.
class RangeProfiler {
 public:
  explicit RangeProfiler(const Chip& chip);

  // Runs the layer once for each pass. Gives the values of each of its kernels, in launch order.
  std::vector<MetricValues> sample(const LbHost& host, const MetricConfig& config,
                                   std::size_t kernels);

 private:
  void configure(const MetricConfig& config, std::size_t ranges);
  bool run_pass(const LbHost& host);

  const Chip* chip_;
  std::vector<std::uint8_t> counter_image_;  // CUPTI points to it until the profiler is gone
  std::shared_ptr<CUpti_RangeProfiler_Object> profiler_;
};

}  // namespace layer_bench::cupti
