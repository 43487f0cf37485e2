#include "counters/plugin_set.h"

#include <cxxabi.h>
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <exception>
#include <span>

#include "counters/metrics.h"

namespace layer_bench {
namespace {

std::span<const LbMetric> metrics_of(const LbPlugin& plugin) {
  return {plugin.metrics, plugin.metric_count};
}

const char* text_of(const char* given) { return given == nullptr ? "" : given; }

std::string demangled(const char* name) {
  if (!std::string_view(name).starts_with("_Z")) return name;
  const std::unique_ptr<char, void (*)(void*)> readable(
      abi::__cxa_demangle(name, nullptr, nullptr, nullptr), std::free);
  return readable == nullptr ? name : readable.get();
}

// Derived counters, and the fields of a row and of a kernel.
bool is_reserved(std::string_view name) {
  // clang-format off
  constexpr std::array kKeys{
      "name", "family_index", "per_family_instance_index", "run_name", "run_type", "repetitions",
      "repetition_index", "threads", "aggregate_name", "aggregate_unit", "iterations", "real_time",
      "cpu_time", "time_unit", "bytes_per_second", "items_per_second", "label", "error_occurred",
      "error_message", "skipped", "skip_message", "layer", "grid", "block", "registers",
      "shared_bytes", "sources", "counter_samples"};
  // clang-format on
  return std::ranges::count(kKeys, name) != 0 ||
         std::ranges::count(metrics::kDerived, name, &LbMetric::name) != 0 ||
         std::ranges::count(metrics::kDerivedFromHardware, name, &LbMetric::name) != 0;
}

void check_declarations(const LbPlugin& plugin, const std::vector<Metric>& earlier) {
  if (plugin.version == 0) throw InputError("the plugin must set its version to LB_PLUGIN_VERSION");
  if (plugin.version > LB_PLUGIN_VERSION) {
    throw InputError(fmt::format("the plugin has interface version {}, but the newest here is {}",
                                 plugin.version, LB_PLUGIN_VERSION));
  }
  if (plugin.name == nullptr || plugin.collect == nullptr ||
      (plugin.metrics == nullptr && plugin.metric_count > 0)) {
    throw InputError("the plugin must set its name, metrics and collect");
  }
  for (const LbMetric& metric : metrics_of(plugin)) {
    if (metric.name == nullptr || *metric.name == '\0' || metric.unit == nullptr) {
      throw InputError("each of the plugin's metrics needs a name and a unit");
    }
    const auto same = std::ranges::find(earlier, metric.name, &Metric::name);
    const bool is_known = same != earlier.end();
    if (is_reserved(metric.name) || (is_known && same->name == metrics::kFlops.name)) {
      throw InputError(fmt::format("the name of the plugin's metric '{}' is taken", metric.name));
    }
    if (is_known && same->unit != metric.unit) {
      throw InputError(fmt::format("the plugin gives '{}' in '{}', but it is in '{}'", metric.name,
                                   metric.unit, same->unit));
    }
  }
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
        .prepare = [](void* self) { return replay(self, &Replay::prepare); },
        .launch = [](void* self) { return replay(self, &Replay::launch); },
        .wait = [](void* self) { return replay(self, &Replay::wait); },
        .describe =
            [](void* self, const LbKernel* kernel) {
              guard(self, [&](auto& it) { it.keep(*kernel); });
            },
        .record = [](void* self,
                     const LbRecord* record) { guard(self, [&](auto& it) { it.keep(*record); }); },
        .warn =
            [](void* self, const char* message) {
              guard(self, [&](auto& it) { it.readings_.warnings.emplace_back(text_of(message)); });
            }};
    const std::ptrdiff_t earlier_warnings = std::ssize(readings_.warnings);
    const int status = plugin_.collect(plugin_.state, &layer, &host);
    if (misuse_) std::rethrow_exception(misuse_);
    if (status == 0) {
      if (replay_failure_.empty()) return;
      return readings_.warnings.push_back(
          fmt::format("the plugin {} could not run the layer: {}", plugin_.name, replay_failure_));
    }
    if (!replay_failure_.empty()) throw std::runtime_error(replay_failure_);
    const std::string cause =
        join({readings_.warnings.begin() + earlier_warnings, readings_.warnings.end()}, "; ");
    fail(cause.empty() ? fmt::format("failed with status {}", status) : "failed: " + cause);
  }

 private:
  [[noreturn]] void fail(const std::string& deed) const {
    throw std::runtime_error(fmt::format("the plugin {} {}", plugin_.name, deed));
  }

  // An exception cannot pass through C, so it waits here until the plugin has returned.
  template <class Action>
  static void guard(void* context, const Action& action) {
    auto& self = *static_cast<Collection*>(context);
    try {
      if (!self.misuse_) action(self);
    } catch (...) {
      self.misuse_ = std::current_exception();
    }
  }

  static int replay(void* context, std::function<void()> Replay::* step) {
    auto& self = *static_cast<Collection*>(context);
    try {
      (self.replay_.*step)();
      return 0;
    } catch (const std::exception& error) {
      if (self.replay_failure_.empty()) self.replay_failure_ = error.what();
      return 1;
    }
  }

  void keep(const LbRecord& record) {
    const std::string metric = text_of(record.metric);
    if (std::ranges::count(metrics_of(plugin_), metric, &LbMetric::name) == 0) {
      fail(fmt::format("recorded '{}', which it did not declare", metric));
    }
    if (record.source != LB_MEASURED && record.source != LB_MODELLED) {
      fail(fmt::format("did not say whether '{}' is LB_MEASURED or LB_MODELLED", metric));
    }
    if (!std::isfinite(record.value)) return;
    const std::span samples(record.samples, record.sample_count);
    Counters& counters =
        record.kernel == LB_WHOLE_LAYER ? readings_.layer : kernel_at(record.kernel).counters;
    counters[metric] = {
        .value = record.value,
        .source = record.source == LB_MEASURED ? Source::kMeasured : Source::kModelled,
        .samples = {samples.begin(), samples.end()}};
  }

  void keep(const LbKernel& described) {
    const KernelLaunch launch{.name = demangled(text_of(described.name)),
                              .grid = std::to_array(described.grid),
                              .block = std::to_array(described.block),
                              .registers = described.registers,
                              .shared_bytes = described.shared_bytes};
    if (described.number == std::ssize(readings_.kernels) + 1) readings_.kernels.emplace_back();
    KernelReadings& kernel = kernel_at(described.number);
    // Two plugins may order the kernels of different streams differently.
    if (!kernel.launch.name.empty() && kernel.launch.name != launch.name) kernel.counters.clear();
    kernel.launch = launch;
  }

  KernelReadings& kernel_at(std::int32_t number) {
    if (number < 1 || number > std::ssize(readings_.kernels)) {
      fail(fmt::format("names kernel {}; kernels must first be described, in order, from 1",
                       number));
    }
    return readings_.kernels[number - 1];
  }

  const LbPlugin& plugin_;
  const Replay& replay_;
  Readings& readings_;
  std::exception_ptr misuse_;
  std::string replay_failure_;
};

}  // namespace

void PluginSet::add(const LbPlugin& plugin) {
  check_declarations(plugin, metrics_);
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

std::vector<std::string> PluginSet::names() const {
  std::vector<std::string> names(plugins_.size());
  std::ranges::transform(plugins_, names.begin(), &LbPlugin::name);
  return names;
}

Readings PluginSet::collect(const Op& op, const Replay& replay) const {
  const Cost cost = op.cost();
  const std::string name = op.name();
  const std::string dtype = replay.math_type.empty() ? name_of(op.dtype()) : replay.math_type;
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
