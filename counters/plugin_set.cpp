#include "counters/plugin_set.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <exception>
#include <span>

namespace layer_bench {
namespace {

std::span<const LbMetric> metrics_of(const LbPlugin& plugin) {
  return {plugin.metrics, plugin.metric_count};
}

// One call of a plugin's `collect`.
class Collection {
 public:
  Collection(const LbPlugin& plugin, const Replay& replay, Readings& readings)
      : plugin_(plugin), replay_(replay), readings_(readings) {}

  void run(const LbLayer& layer) {
    const LbHost host{
        .version = LB_PLUGIN_VERSION,
        .context = this,
        .prepare = [](void* self) { return guard(self, [](auto& it) { it.replay_.prepare(); }); },
        .launch = [](void* self) { return guard(self, [](auto& it) { it.replay_.launch(); }); },
        .record = [](void* self,
                     const LbRecord* record) { guard(self, [&](auto& it) { it.keep(*record); }); },
        .warn =
            [](void* self, const char* message) {
              guard(self, [&](auto& it) { it.readings_.warnings.emplace_back(message); });
            }};
    const int status = plugin_.collect(plugin_.state, &layer, &host);
    if (failure_) std::rethrow_exception(failure_);
    if (status == 0) return;
    throw std::runtime_error(
        fmt::format("the plugin {} failed: {}", plugin_.name, join(readings_.warnings, "; ")));
  }

 private:
  // An exception cannot pass through C, so it waits here until the plugin has returned.
  template <class Action>
  static int guard(void* context, const Action& action) {
    auto& self = *static_cast<Collection*>(context);
    try {
      if (!self.failure_) action(self);
    } catch (...) {
      self.failure_ = std::current_exception();
    }
    return self.failure_ ? 1 : 0;
  }

  void keep(const LbRecord& record) {
    const std::string metric = record.metric;
    if (std::ranges::count(metrics_of(plugin_), metric, &LbMetric::name) == 0) {
      throw std::runtime_error(fmt::format("the plugin {} recorded '{}', which it did not declare",
                                           plugin_.name, metric));
    }
    if (!std::isfinite(record.value)) return;
    const std::span samples(record.samples, record.sample_count);
    counters_for(record)[metric] = {
        .value = record.value,
        .source = record.source == LB_MEASURED ? Source::kMeasured : Source::kModelled,
        .samples = {samples.begin(), samples.end()}};
  }

  Counters& counters_for(const LbRecord& record) {
    if (record.kernel < 0) return readings_.layer;
    std::vector<KernelReadings>& kernels = readings_.kernels;
    if (record.kernel >= std::ssize(kernels)) kernels.resize(std::size_t{1} + record.kernel);
    if (record.kernel_name != nullptr) kernels[record.kernel].name = record.kernel_name;
    return kernels[record.kernel].counters;
  }

  const LbPlugin& plugin_;
  const Replay& replay_;
  Readings& readings_;
  std::exception_ptr failure_;
};

}  // namespace

void PluginSet::add(const LbPlugin& plugin) {
  if (plugin.version < 1 || plugin.version > LB_PLUGIN_VERSION) {
    throw InputError(fmt::format("a plugin has interface version {}, but the newest here is {}",
                                 plugin.version, LB_PLUGIN_VERSION));
  }
  plugins_.emplace_back(new LbPlugin(plugin), [](const LbPlugin* owned) {
    if (owned->close != nullptr) owned->close(owned->state);
    delete owned;
  });
  for (const LbMetric& metric : metrics_of(plugin)) {
    if (std::ranges::count(metrics_, metric.name, &Metric::name) == 0) {
      metrics_.push_back({.name = metric.name, .unit = metric.unit});
    }
  }
}

Readings PluginSet::collect(const Op& op, const Replay& replay) const {
  const Cost cost = op.cost();
  const std::string name = op.name();
  const std::string dtype = name_of(op.dtype());
  const LbLayer layer{.name = replay.case_name.c_str(),
                      .op = name.c_str(),
                      .dtype = dtype.c_str(),
                      .flops = cost.flops,
                      .read_bytes = cost.read_bytes,
                      .write_bytes = cost.write_bytes,
                      .needed_flops = cost.needed_flops,
                      .needed_bytes = cost.needed_bytes};
  Readings readings;
  for (const auto& plugin : plugins_) Collection(*plugin, replay, readings).run(layer);
  return readings;
}

}  // namespace layer_bench
