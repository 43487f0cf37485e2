#include "analysis/checkup.h"

#include <fmt/format.h>

#include <filesystem>

#include "benchmarks/measure/sampler.h"
#include "counters/derive.h"
#include "counters/metrics.h"
#include "counters/roofline/gpu_peaks.h"
#include "counters/standard_plugins.h"
#include "layers/device_loader.h"
#include "layers/modules.h"
#include "layers/yaml/network_reader.h"

namespace layer_bench {
namespace {

// One layer for each library.
constexpr auto kTrialLayers = R"(layers:
  - {name: conv, op: conv, input: [1, 16, 16, 16], channels: 16, kernel: 3}
  - {name: dense, op: dense, input: [8, 64], channels: 32}
  - {name: relu, op: relu, input: [1, 16, 16, 16]})";

struct TrialRun {
  Diagnosis diagnosis;
  Readings readings;  // of the last layer
};

TrialRun run_trial_layers(const std::string& part, Device& device, const PluginSet& plugins) {
  const auto variant = std::make_shared<LoadedVariant>(
      std::make_shared<Network>(read_network(yaml::parse(kTrialLayers, "doctor"), "doctor", {})));
  std::vector<Case> cases;
  for (const Layer& layer : variant->network->layers) cases.emplace_back(variant, layer);
  Sampler sampler(device, cases, plugins);
  TrialRun run{.diagnosis = {part, Health::kOk, "a conv, a dense layer and a ReLU are right"}};
  for (std::size_t i = 0; i < cases.size(); ++i) {
    const Answer answer = sampler.answer({.case_index = i, .rule = {.launches = 1}});
    if (answer.outcome != Outcome::kMeasured) {
      return {.diagnosis = {part, Health::kBroken, cases[i].op().name() + ": " + answer.message}};
    }
    run.readings = answer.readings;
  }
  return run;
}

bool is_built(DeviceKind kind) { return std::filesystem::exists(module_path(name_of(kind))); }

std::string summary_of(const DeviceDescription& device) {
  return device.name + ", " + versions_text(device.versions);
}

std::vector<Diagnosis> check_cpu() {
  try {
    const auto cpu = open_device("cpu", 0);
    return {{"cpu", Health::kOk, summary_of(cpu->description())},
            run_trial_layers("cpu kernels", *cpu, {}).diagnosis};
  } catch (const std::runtime_error& error) {
    return {{"cpu", is_built(DeviceKind::kCpu) ? Health::kBroken : Health::kAbsent, error.what()}};
  }
}

Diagnosis check_counter(const std::string& part, const Readings& readings, const LbMetric& metric,
                        const std::string& if_measured) {
  if (measurement_of(readings.layer, metric)) return {part, Health::kOk, if_measured};
  return {part, Health::kLimited, join(readings.warnings, "; ")};
}

Diagnosis check_roofline(const Peaks& peaks) {
  if (!peaks.flops_per_second.contains(DType::kFp32) || !peaks.bytes_per_second) {
    return {"gpu roofline", Health::kLimited,
            "this GPU's peaks are unknown; add its rates to " + gpu_peaks_file().string()};
  }
  return {"gpu roofline", Health::kOk,
          fmt::format("{}FLOP/s in fp32 and {}B/s, modelled",
                      with_prefix(peaks.flops_per_second.at(DType::kFp32)),
                      with_prefix(*peaks.bytes_per_second))};
}

std::vector<Diagnosis> check_working_gpu(Device& gpu) {
  const Peaks peaks = gpu_peaks(gpu.description());
  const TrialRun run = run_trial_layers("gpu kernels", gpu, standard_plugins(gpu, peaks));
  std::vector<Diagnosis> diagnoses{{"gpu", Health::kOk, summary_of(gpu.description())},
                                   run.diagnosis};
  if (run.diagnosis.health != Health::kOk) return diagnoses;
  diagnoses.insert(
      diagnoses.end(),
      {check_counter("gpu tracing", run.readings, metrics::kGpuSeconds, "kernels and their times"),
       check_counter("gpu counters", run.readings, metrics::kDramReadBytes,
                     "DRAM bytes, occupancy and executed flops"),
       check_roofline(peaks)});
  return diagnoses;
}

Diagnosis check_planning(const DeviceDescription& target) {
  if (!is_built(DeviceKind::kCuda)) {
    return {"plan", Health::kAbsent,
            "this build has no CUDA backend; './layer_bench plan' installs what it needs"};
  }
  const OfflinePlanner libraries = open_offline_planner(target);
  if (!libraries.shortfall.empty()) return {"plan", Health::kLimited, libraries.shortfall};
  return {"plan", Health::kOk, "every kind of engine, from " + libraries.cudnn_library};
}

}  // namespace

Checkup check_machine(const std::string& gpu_name, const DeviceDescription& planning_target) {
  Checkup checkup{.diagnoses = check_cpu()};
  try {
    const auto gpu = open_device(gpu_name, 0);
    checkup.gpu = gpu->description();
    std::ranges::copy(check_working_gpu(*gpu), std::back_inserter(checkup.diagnoses));
  } catch (const std::runtime_error& error) {
    const bool was_expected = checkup.gpu || has_nvidia_driver() || gpu_name != "cuda";
    checkup.diagnoses.push_back(
        was_expected
            ? Diagnosis{"gpu", Health::kBroken, error.what()}
            : Diagnosis{"gpu", Health::kAbsent,
                        "there is no NVIDIA driver, so runs use the CPU; install one, or give a "
                        "container --gpus all"});
  }
  checkup.diagnoses.push_back(check_planning(planning_target));
  return checkup;
}

}  // namespace layer_bench
