#include "benchmarks/measure/measurement.h"

#include <algorithm>
#include <array>
#include <set>

#include "benchmarks/cases/filter.h"
#include "counters/derive.h"
#include "counters/metrics.h"
#include "support/statistics.h"

namespace layer_bench {
namespace {

// clang-format off
constexpr std::array kFixedFields{
    "case", "network", "variants", "name", "op", "module", "input_shapes", "output_shapes",
    "attributes", "params", "macs", "flops", "bytes", "source_name", "dtype", "batch", "cache",
    "threads", "algo", "point", "build_seconds", "engines",
    "set", "command", "verified", "layout", "engine", "kernels", "reference_kernel",
    "transform_kernel", "workspace_bytes", "limiter", "samples", "noise", "disturbed",
    "sm_clock_hz", "throttled", "visits", "process",
    "shared_with", "sources", "counter_samples", "warnings", "index", "module_type", "memory",
    "calls", "pass", "fuse", "fused_layers", "alone_seconds", "output_rms", "end_to_end",
    "device", "own_kernel", "slow_own_kernel", "fallback"};
// clang-format on

constexpr std::array kOfOneRepetition{"samples",   "noise",  "disturbed", "sm_clock_hz",
                                      "throttled", "visits", "process",   "counter_samples"};

// Every parameter is under `set`. It is also a field, and so a CSV column, if its name is free.
bool gets_own_field(const std::string& param) {
  return std::ranges::count(kFixedFields, param) == 0 && !param.starts_with("layer_");
}

Record sources_of(const Counters& counters) {
  Record sources;
  for (const auto& [metric, reading] : counters) {
    sources.emplace_back(metric, name_of(reading.source));
  }
  return sources;
}

Record raw_samples_of(const Counters& counters) {
  Record samples;
  for (const auto& [metric, reading] : counters) {
    if (!reading.samples.empty()) samples.emplace_back(metric, reading.samples);
  }
  return samples;
}

// Those that a plugin saw, or else those that the backend planned.
List kernels_of(const Readings& readings, const Answer& answer) {
  List kernels;
  for (const auto& [launch, counters] : readings.kernels) {
    Record kernel{{"name", launch.name.empty() ? join(answer.kernels, "+") : launch.name}};
    if (launch.block[0] > 0) {
      append(kernel, {{"grid", List(launch.grid.begin(), launch.grid.end())},
                      {"block", List(launch.block.begin(), launch.block.end())},
                      {"registers", launch.registers},
                      {"shared_bytes", launch.shared_bytes}});
    }
    for (const auto& [metric, reading] : counters) kernel.emplace_back(metric, reading.value);
    append(kernel,
           {{"sources", sources_of(counters)}, {"counter_samples", raw_samples_of(counters)}});
    kernels.emplace_back(kernel);
  }
  if (!kernels.empty()) return kernels;
  for (const std::string& name : answer.kernels) kernels.emplace_back(Record{{"name", name}});
  return kernels;
}

Value engines_of(const std::vector<Trial>& trials) {
  List engines;
  for (const Trial& trial : trials) {
    Record engine{{"name", trial.engine}, {"message", trial.message}};
    if (trial.seconds) {
      engine = {{"name", trial.engine},
                {"seconds", trial.seconds},
                {"workspace_bytes", trial.workspace_bytes},
                {"build_seconds", trial.build_seconds}};
    }
    engines.emplace_back(engine);
  }
  return engines.empty() ? Value() : Value(engines);
}

MemoryUse memory_alone(const Op& op, std::int64_t workspace) {
  MemoryUse memory{.bytes_in_use = workspace};
  for (const Operand& input : op.inputs()) {
    if (input.role != Role::kData) memory.weight_bytes += input.bytes();
    memory.bytes_in_use += input.bytes();
  }
  for (const TensorSpec& output : op.outputs()) memory.output_bytes += output.bytes();
  memory.bytes_in_use += memory.output_bytes;
  return memory;
}

Record memory_of(const Op& op, const Answer& answer, const RunFacts& facts) {
  const std::int64_t workspace = answer.workspace_bytes;
  const MemoryUse memory =
      answer.in_context ? answer.in_context->memory : memory_alone(op, workspace);
  const std::string place = facts.is_gpu ? "device" : "host";
  return {{"allocated_bytes", memory.output_bytes},
          {"peak_allocated_bytes", memory.output_bytes + workspace},
          {"allocator_bytes_in_use", memory.bytes_in_use},
          {place + "_temp_mem_bytes", workspace},
          {place + "_persistent_mem_bytes", memory.weight_bytes}};
}

Value visits_of(const Answer& answer, double row_seconds) {
  List visits;
  for (const Visit& visit : answer.visits) visits.emplace_back(visit_fields(visit, row_seconds));
  return visits.empty() ? Value() : Value(visits);
}

bool beats_its_roofline(const Case& asked, const Answer& answer, const Counters& counters) {
  constexpr double kHighestPlausiblePercent = 105;
  const auto percent = counters.find(metrics::kRooflinePercent.name);
  return asked.variant->cache == CacheMode::kCold && !answer.in_context && !answer.is_transform &&
         percent != counters.end() && percent->second.value > kHighestPlausiblePercent;
}

// A small layer is always far above its floor, so a few launches' time is allowed on top.
bool is_slow_own_kernel(const Answer& answer, const Counters& counters) {
  constexpr double kTimesTheFloor = 3;
  constexpr double kAllowanceSeconds = 15e-6;
  const auto floor = counters.find(metrics::kFloorSeconds.name);
  return answer.is_own && floor != counters.end() &&
         median(answer.samples.device_seconds) >
             (kTimesTheFloor * floor->second.value) + kAllowanceSeconds;
}

// Empty if nothing speaks against the time.
std::string disturbance_of(const Answer& answer) {
  if (answer.was_crowded) return "the time may be too high: its threads had to wait for a core";
  const Samples& samples = answer.samples;
  if (samples.noise().value_or(0) <= kHighNoise) return "";
  const bool is_the_clocks =
      samples.resolution_seconds > kHighNoise * median(samples.device_seconds);
  return std::string("the time is uncertain by over 10%: ") +
         (is_the_clocks ? "the GPU's clock ticks too seldom for so few launches"
                        : "its samples vary widely");
}

std::optional<double> clock_of(const Samples& samples) {
  return samples.clock_hz.empty() ? std::nullopt : std::optional(median(samples.clock_hz));
}

// Unknown on a CPU.
std::optional<bool> is_throttled(const Samples& samples, const RunFacts& facts) {
  constexpr double kLowestUsualShare = 0.9;
  const std::optional<double> clock_hz = clock_of(samples);
  if (!clock_hz) return std::nullopt;
  return *clock_hz < kLowestUsualShare * facts.full_clock_hz;
}

std::vector<std::string> warnings_for(const Case& asked, const Answer& answer,
                                      const Counters& counters, const RunFacts& facts) {
  std::vector<std::string> warnings = answer.readings.warnings;
  if (!disturbance_of(answer).empty()) warnings.push_back(disturbance_of(answer));
  if (is_throttled(answer.samples, facts).value_or(false)) {
    warnings.emplace_back(
        "the GPU ran at under 90% of its full clock; nvidia-smi -q -d PERFORMANCE says whether "
        "power, heat or a setting holds it back");
  }
  for (const Trial& trial : answer.trials) {
    if (trial.was_wrong) warnings.push_back(trial.engine + " was passed over: " + trial.message);
  }
  if (answer.is_reference) {
    warnings.push_back("the library fell back to its slow reference code, " +
                       answer.kernels.front());
  }
  if (is_slow_own_kernel(answer, counters)) {
    warnings.emplace_back(
        "layer_bench's own kernel ran far above the floor, so the time may be that kernel's and "
        "not the layer's");
  }
  if (answer.samples.includes_host) {
    warnings.emplace_back("the time includes the host's, because a launch waited for the GPU");
  }
  if (facts.has_probed_peaks && beats_its_roofline(asked, answer, counters)) {
    warnings.emplace_back(
        "faster than the roofline allows, so the machine may have been busy when its peaks were "
        "probed; --probe-peaks does that again");
  }
  return warnings;
}

}  // namespace

Record describe_case(const Case& asked, const RunFacts& facts) {
  const LoadedVariant& variant = *asked.variant;
  std::vector<std::string> command = facts.command_start;
  if (variant.is_in_context) command.insert(command.begin() + 1, "profile");
  command.insert(command.end(), variant.arguments.begin(), variant.arguments.end());
  command.push_back("--benchmark_filter=" + Filter::only(asked.name));

  Record layer{
      {"case", asked.name}, {"network", variant.network->name}, {"variants", asked.variant_names}};
  append(layer, describe_layer(*asked.layer));
  append(layer, {{"index", asked.index()},
                 {"module_type", asked.layer->module_type},
                 {"dtype", name_of(asked.op().dtype())},
                 {"batch", asked.layer->batch},
                 {"cache", name_of(variant.cache)}});
  if (variant.threads != 0) layer.emplace_back("threads", variant.threads);
  layer.emplace_back("algo", name_of(variant.algo));
  layer.emplace_back("pass", name_of(asked.layer->pass));
  layer.emplace_back("fuse", variant.fuses);
  List parts;
  for (const Layer& part : asked.layer->parts) parts.emplace_back(part.name);
  if (!parts.empty()) layer.emplace_back("fused_layers", parts);
  if (!variant.point.empty()) layer.emplace_back("point", variant.point);
  layer.emplace_back("set", variant.params);
  for (const auto& [param, value] : variant.params) {
    if (gets_own_field(param)) layer.emplace_back(param, value);
  }
  layer.emplace_back("command", shell_command(command));
  return layer;
}

Measurement result_of(const Case& asked, const Answer& answer, const Case& measured,
                      const RunFacts& facts) {
  Measurement result{.outcome = answer.outcome,
                     .message = answer.message,
                     .faulty_engines = answer.faulty_engines,
                     .layer = describe_case(asked, facts)};
  result.layer.emplace_back("verified", answer.outcome == Outcome::kMeasured);
  if (answer.outcome != Outcome::kMeasured) return result;

  const Samples& samples = answer.samples;
  result.launches = samples.launches;
  result.seconds = median(samples.device_seconds);
  result.host_seconds = median(samples.host_seconds);
  const Readings readings = with_derived(answer.readings, asked.op().cost(), result.seconds);
  result.counters = readings.layer;
  result.warnings = warnings_for(asked, answer, result.counters, facts);
  const auto limiter = limiter_of(result.counters, facts.launch_seconds);

  append(result.layer, {{"layout", answer.layout},
                        {"engine", join(answer.kernels, "+")},
                        {"kernels", kernels_of(readings, answer)},
                        {"reference_kernel", answer.is_reference},
                        {"transform_kernel", answer.is_transform},
                        {"own_kernel", answer.is_own},
                        {"slow_own_kernel", is_slow_own_kernel(answer, result.counters)},
                        {"fallback", answer.fallback.empty() ? Value() : Value(answer.fallback)},
                        {"workspace_bytes", answer.workspace_bytes},
                        {"memory", memory_of(asked.op(), answer, facts)},
                        {"build_seconds", answer.build_seconds},
                        {"engines", engines_of(answer.trials)},
                        {"limiter", limiter ? Value(name_of(*limiter)) : Value()},
                        {"samples", samples.device_seconds.size()},
                        {"noise", samples.noise()},
                        {"disturbed", !disturbance_of(answer).empty()},
                        {"sm_clock_hz", clock_of(samples)},
                        {"throttled", is_throttled(samples, facts)},
                        {"visits", visits_of(answer, result.seconds)},
                        {"shared_with", &measured == &asked ? Value() : Value(measured.name)},
                        {"sources", sources_of(result.counters)},
                        {"counter_samples", raw_samples_of(result.counters)},
                        {"warnings", result.warnings}});
  if (const auto& context = answer.in_context) {
    append(result.layer, {{"alone_seconds", context->alone_seconds},
                          {"output_rms", context->output_rms},
                          {"end_to_end", context->end_to_end}});
  }
  return result;
}

std::vector<std::string> layer_fields(std::span<const Case> cases) {
  std::set<std::string> swept;
  for (const Case& each : cases) {
    for (const auto& [param, value] : each.variant->params) {
      if (gets_own_field(param)) swept.insert(param);
    }
  }
  std::vector<std::string> fields(kFixedFields.begin(), kFixedFields.end());
  fields.insert(fields.end(), swept.begin(), swept.end());
  return fields;
}

void check_metric_names(const std::vector<Metric>& metrics) {
  for (const auto& [name, unit] : metrics) {
    if (name != metrics::kFlops.name && std::ranges::count(kFixedFields, name) != 0) {
      throw InputError("--counter-plugin: the name of the metric '" + name + "' is taken");
    }
  }
}

Record layer_of_aggregate(std::span<const Measurement> repetitions) {
  std::vector<const Record*> by_latency;
  for (const Measurement& each : repetitions) {
    if (each.outcome == repetitions.front().outcome) by_latency.push_back(&each.layer);
  }
  std::ranges::stable_sort(by_latency, {}, [](const Record* each) {
    return value_of(*each, "end_to_end")["seconds"].as_number();
  });
  const bool is_in_context = find_field(repetitions.front().layer, "end_to_end") != nullptr;
  Record layer = *by_latency[is_in_context ? by_latency.size() / 2 : 0];
  std::erase_if(layer, [](const auto& field) {
    return std::ranges::count(kOfOneRepetition, field.first) != 0;
  });
  // The aggregate is as slow as most of its repetitions.
  const auto slow_ones = std::ranges::count_if(
      by_latency, [](const Record* each) { return value_of(*each, "slow_own_kernel") == true; });
  for (auto& [key, value] : layer) {
    if (key == "slow_own_kernel") value = 2 * slow_ones > std::ssize(by_latency);
  }
  std::vector<double> clocks_hz;
  bool was_throttled = false;
  for (const Measurement& each : repetitions) {
    if (const auto clock_hz = value_of(each.layer, "sm_clock_hz").as_number()) {
      clocks_hz.push_back(*clock_hz);
    }
    was_throttled |= value_of(each.layer, "throttled") == true;
  }
  if (clocks_hz.empty()) return layer;
  append(layer, {{"sm_clock_hz", median(clocks_hz)}, {"throttled", was_throttled}});
  return layer;
}

}  // namespace layer_bench
