#pragma once

#include <map>
#include <string>
#include <vector>

#include "counters/cupti/kernel_trace.h"
#include "counters/cupti/metric_recipe.h"

namespace layer_bench::cupti {

// Reads a GPU's counters for layers. Failures are Failure.
class HardwareCounters {
 public:
  // Throws InputError if the chip lacks one of `extra_names`, which must outlive this.
  HardwareCounters(int gpu_ordinal, const std::vector<std::string>& extra_names);

  const std::vector<LbMetric>& extras() const { return extras_; }

  // Records what it can, and then throws if some counter is unknown.
  void record(const LbHost& host, DType dtype, const KernelCounts& kernels, std::size_t samples);

 private:
  struct Prepared {
    Recipe recipe;
    MetricConfig config;
  };

  const Prepared& prepared_for(DType dtype);

  Chip chip_;
  MetricCatalogue catalogue_;
  std::map<std::string, std::string> extra_units_;
  std::vector<LbMetric> extras_;
  std::map<DType, Prepared> prepared_;
};

}  // namespace layer_bench::cupti
