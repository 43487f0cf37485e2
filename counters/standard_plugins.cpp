#include "counters/standard_plugins.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "counters/cpu/occupancy_plugin.h"
#include "counters/model/launch_plugin.h"
#include "counters/model/model_plugin.h"
#include "counters/plugin_adapter.h"
#include "counters/roofline/roofline_plugin.h"
#include "layers/modules.h"

namespace layer_bench {
namespace {

// Keeps the columns of the CUPTI plugin where that cannot be loaded, and says why they are empty.
struct MissingCupti {
  static constexpr auto kName = "cupti";
  static std::span<const LbMetric> metrics() { return metrics::kFromCupti; }
  void collect(const LbLayer& /*layer*/, const LbHost& host) const {
    host.warn(host.context, warning.c_str());
  }

  std::string warning;
};

using OpenPlugin = decltype(layer_bench_open_plugin);

OpenPlugin* entry_of(const std::filesystem::path& library) {
  return load_function<OpenPlugin>(library, "layer_bench_open_plugin");
}

LbPlugin open_plugin(OpenPlugin* entry, const DeviceDescription& device,
                     const CounterOptions& options) {
  const std::string kind = name_of(device.kind);
  std::vector<const char*> metrics(options.metrics.size());
  std::ranges::transform(options.metrics, metrics.begin(), &std::string::c_str);
  const LbSetup setup{.version = LB_PLUGIN_VERSION,
                      .device_kind = kind.c_str(),
                      .device_name = device.name.c_str(),
                      .gpu_ordinal = device.gpu.ordinal,
                      .pci_bus_id = device.gpu.pci_bus_id.c_str(),
                      .requires_counters = options.mode == CounterMode::kRequire ? 1 : 0,
                      .wanted_metrics = metrics.data(),
                      .wanted_metric_count = metrics.size()};
  // A plugin of a later version fills in a longer struct before its version can be refused.
  struct {
    LbPlugin plugin{};
    std::array<std::byte, 1024> room_to_grow{};
  } opened;
  if (const char* problem = entry(&setup, &opened.plugin)) throw InputError(problem);
  return opened.plugin;
}

LbPlugin cupti_plugin(const DeviceDescription& device, const CounterOptions& options) {
  OpenPlugin* entry = nullptr;
  try {
    entry = entry_of(module_path("cupti"));
  } catch (const std::runtime_error& error) {
    const std::string problem = fmt::format(
        "CUPTI cannot be loaded ({}); install it with the CUDA toolkit, or put its folder on "
        "LD_LIBRARY_PATH",
        error.what());
    if (options.mode == CounterMode::kRequire) throw InputError("--counters=require: " + problem);
    return as_plugin(std::make_unique<MissingCupti>(metrics::kWithoutCounters + problem));
  }
  return open_plugin(entry, device, options);
}

void add_users_plugin(const std::string& library, const DeviceDescription& device,
                      const CounterOptions& options, PluginSet& plugins) {
  try {
    plugins.add(open_plugin(entry_of(std::filesystem::absolute(library)), device, options));
  } catch (const std::runtime_error& error) {
    throw InputError(fmt::format("--counter-plugin {}: {}", library, error.what()));
  }
}

void check(const CounterOptions& options, bool is_gpu) {
  if (!is_gpu && options.mode == CounterMode::kRequire) {
    throw InputError("--counters=require: hardware counters are read only on a GPU");
  }
  if (options.metrics.empty()) return;
  if (!is_gpu) throw InputError("--metric names a counter of a GPU, and this run is on the CPU");
  if (options.mode == CounterMode::kOff) throw InputError("--metric cannot go with --counters=off");
}

}  // namespace

PluginSet standard_plugins(Device& device, const Peaks& peaks, const CounterOptions& options) {
  const DeviceDescription& description = device.description();
  const bool is_gpu = description.kind == DeviceKind::kCuda;
  check(options, is_gpu);
  PluginSet plugins;
  plugins.add(as_plugin(std::make_unique<ModelPlugin>()));
  plugins.add(is_gpu ? as_plugin(std::make_unique<LaunchPlugin>(device))
                     : as_plugin(std::make_unique<CpuOccupancyPlugin>(description.threads)));
  plugins.add(as_plugin(std::make_unique<RooflinePlugin>(peaks)));
  if (is_gpu && options.mode != CounterMode::kOff) plugins.add(cupti_plugin(description, options));
  for (const std::string& library : options.libraries) {
    add_users_plugin(library, description, options, plugins);
  }
  return plugins;
}

}  // namespace layer_bench
