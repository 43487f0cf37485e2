// Traces a layer's kernels, and then reads the GPU's counters for them.
#include <optional>
#include <string>

#include "counters/cupti/failure.h"
#include "counters/cupti/hardware_counters.h"
#include "counters/cupti/kernel_trace.h"
#include "counters/metrics.h"
#include "counters/plugin_adapter.h"
#include "support/errors.h"

namespace layer_bench::cupti {
namespace {

constexpr std::size_t kSamples = 5;

class CuptiPlugin {
 public:
  static constexpr auto kName = "cupti";

  explicit CuptiPlugin(const LbSetup& setup)
      : is_required_(setup.requires_counters != 0),
        extra_names_(setup.wanted_metrics, setup.wanted_metrics + setup.wanted_metric_count),
        metrics_(metrics::kFromCupti.begin(), metrics::kFromCupti.end()) {
    try {
      start_tracing();
      can_trace_ = true;
      const auto& extras = counters_.emplace(setup.gpu_ordinal, extra_names_).extras();
      metrics_.insert(metrics_.end(), extras.begin(), extras.end());
    } catch (const Failure& failure) {
      if (is_required_) throw InputError(std::string("--counters=require: ") + failure.what());
      obstacle_ = failure.what();
      if (!extra_names_.empty()) obstacle_ += "; --metric was neither checked nor counted";
      for (const std::string& name : extra_names_) metrics_.push_back({name.c_str(), ""});
    }
  }

  std::span<const LbMetric> metrics() const { return metrics_; }

  void collect(const LbLayer& layer, const LbHost& host) {
    try {
      if (!can_trace_) throw Failure(obstacle_);
      const Trace trace = trace_runs(host, kSamples);
      record_trace(host, trace);
      if (!counters_) throw Failure(obstacle_);
      if (trace.kernels.of_layer == 0) throw Failure("the layer launches no kernel");
      const std::string type = layer.dtype;  // the recipe of fp8 counts fp4 too
      counters_->record(host, type == "fp4" ? DType::kFp8 : parse_enum<DType>(type), trace.kernels,
                        kSamples);
    } catch (const Failure& failure) {
      expect_success(host.wait(host.context));  // or the GPU itself has failed
      if (is_required_) throw;
      host.warn(host.context, (std::string(metrics::kWithoutCounters) + failure.what()).c_str());
    }
  }

 private:
  bool is_required_;
  std::vector<std::string> extra_names_;
  std::vector<LbMetric> metrics_;
  bool can_trace_ = false;
  std::optional<HardwareCounters> counters_;
  std::string obstacle_;  // to tracing, or else to counting
};

}  // namespace
}  // namespace layer_bench::cupti

const char* layer_bench_open_plugin(const LbSetup* setup, LbPlugin* plugin) {
  static std::string problem;
  try {
    *plugin = layer_bench::as_plugin(std::make_unique<layer_bench::cupti::CuptiPlugin>(*setup));
    return nullptr;
  } catch (const std::exception& error) {
    problem = error.what();
    return problem.c_str();
  }
}
