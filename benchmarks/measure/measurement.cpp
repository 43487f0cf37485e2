#include "benchmarks/measure/measurement.h"

#include <fmt/format.h>

#include <algorithm>

#include "benchmarks/cases/filter.h"
#include "benchmarks/measure/doubts.h"
#include "counters/derive.h"
#include "counters/metrics.h"
#include "results/figures.h"
#include "results/io/csv_writer.h"
#include "support/fields.h"
#include "support/statistics.h"

namespace layer_bench {
namespace {

Record values_of(const Counters& counters) {
  Record values;
  for (const auto& [metric, reading] : counters) values.emplace_back(metric, reading.value);
  return values;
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
std::vector<KernelFields> kernels_of(const Readings& readings, const Answer& answer) {
  std::vector<KernelFields> kernels;
  for (const auto& [launch, counters] : readings.kernels) {
    KernelFields& kernel = kernels.emplace_back();
    kernel.name = launch.name.empty() ? join(answer.kernels, "+") : launch.name;
    if (launch.block[0] > 0) {
      kernel.grid.assign(launch.grid.begin(), launch.grid.end());
      kernel.block.assign(launch.block.begin(), launch.block.end());
      kernel.registers = launch.registers;
      kernel.shared_bytes = launch.shared_bytes;
    }
    kernel.counters = values_of(counters);
    kernel.sources = sources_of(counters);
    kernel.counter_samples = raw_samples_of(counters);
  }
  if (!kernels.empty()) return kernels;
  for (const std::string& name : answer.kernels) kernels.push_back({.name = name});
  return kernels;
}

EngineFields engine_of(const Trial& trial) {
  if (!trial.seconds) return {.name = trial.engine, .message = trial.message};
  return {trial.engine, trial.seconds, trial.workspace_bytes, trial.build_seconds};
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
  const std::string place = facts.is_host ? "host" : "device";
  return {{"allocated_bytes", memory.output_bytes},
          {"peak_allocated_bytes", memory.output_bytes + workspace},
          {"allocator_bytes_in_use", memory.bytes_in_use},
          {place + "_temp_mem_bytes", workspace},
          {place + "_persistent_mem_bytes", memory.weight_bytes}};
}

// A machine that seems slower than this had its probes interrupted.
std::optional<MachineSpeed> speed_of(const Answer& answer, const RunFacts& facts) {
  constexpr double kSlowest = 0.5;
  const Peaks* peaks = facts.probed_peaks;
  if (!answer.conditions || peaks == nullptr || peaks->compute_probe_seconds == 0) {
    return std::nullopt;
  }
  const auto share = [&](double then, double now) {
    return rounded(std::max(kSlowest, then / now), 3);
  };
  return MachineSpeed{share(peaks->compute_probe_seconds, answer.conditions->compute_seconds),
                      share(peaks->memory_probe_seconds, answer.conditions->memory_seconds)};
}

// The floor is that of the machine as it is now, and not as it was when its peaks were probed.
Readings at_speed(Readings readings, const Op& op, const Peaks& peaks, const MachineSpeed& speed) {
  const auto floor = readings.layer.find(metrics::kFloorSeconds.name);
  if (floor == readings.layer.end()) return readings;
  const Cost cost = op.cost();
  floor->second.value = peaks.floor_seconds(static_cast<double>(cost.needed_flops), op.dtype(),
                                            cost.needed_bytes, cost.write_bytes, speed);
  return readings;
}

// A cold launch waits for DRAM a few times more than the launches that the model was fitted to.
void add_prediction(const Op& op, const Answer& answer, const Predictor& predictor,
                    Measurement& result) {
  constexpr double kTimesTheRangesTop = 1.5;
  constexpr double kColdSeconds = 5e-6;
  const std::optional<Prediction> prediction = predictor.predict(
      op,
      {answer.is_transform, answer.activations != WeightFormat::kNone, join(answer.kernels, "+")});
  if (!prediction) return;
  LayerFields& layer = result.layer;
  layer.predicted_time = prediction->time;
  layer.predicted_low = prediction->low;
  layer.predicted_high = prediction->high;
  layer.slower_than_predicted =
      layer.disturbed != true && !answer.samples.includes_host &&
      result.seconds > (kTimesTheRangesTop * prediction->high) + kColdSeconds;
  if (layer.slower_than_predicted != true || !layer.warnings || answer.is_own) return;
  layer.warnings->emplace_back(
      "far slower than predicted for this GPU, so the library may have a bad kernel for it; "
      "--algo best tries its others");
}

}  // namespace

Value as_message(const Measurement& measurement) { return to_value(measurement); }
Measurement measurement_from(const Value& message) { return from_value<Measurement>(message); }

LayerFields describe_case(const Case& asked, const RunFacts& facts) {
  const LoadedVariant& variant = *asked.variant;
  LayerFields layer = layer_from(describe_layer(*asked.layer));
  layer.case_name = asked.name;
  layer.network = variant.network->name;
  layer.variants = asked.variant_names;
  layer.module_type = asked.layer->module_type;
  layer.index = asked.index();
  layer.fused_layers = asked.layer->names_of_parts();
  layer.dtype = name_of(asked.op().dtype());
  layer.batch = asked.layer->batch;
  layer.point = variant.point;
  layer.set = variant.settings.params;
  layer.others = asked.settings().values();
  std::erase_if(layer.others, [](const auto& setting) {
    const Axis* axis = find_axis(setting.first);
    return axis == nullptr ? !gets_own_field(setting.first) : axis->is_fixed;
  });

  std::vector<std::string> command = facts.command_start;
  if (variant.settings.profile) command.insert(command.begin() + 1, "profile");
  command.insert(command.end(), variant.arguments.begin(), variant.arguments.end());
  command.push_back("--benchmark_filter=" + Filter::only(asked.name));
  layer.command = shell_command(command);
  return layer;
}

Measurement measurement_of(const Case& asked, const Answer& answer, const Case& measured,
                           const RunFacts& facts) {
  Measurement result{.outcome = answer.outcome,
                     .message = answer.message,
                     .was_not_run = answer.was_not_run ? std::optional(true) : std::nullopt,
                     .faulty_engines = answer.faulty_engines,
                     .layer = describe_case(asked, facts)};
  if (const std::string fault = impossible_time_of(asked, answer, facts); !fault.empty()) {
    result.outcome = Outcome::kFailed;
    result.message = fault;
  }
  LayerFields& layer = result.layer;
  layer.verified = result.outcome == Outcome::kMeasured;
  if (result.outcome != Outcome::kMeasured) return result;

  const Samples& samples = answer.samples;
  result.launches = samples.launches;
  result.seconds = median(samples.device_seconds);
  result.host_seconds = median(samples.host_seconds);
  layer.samples = std::ssize(samples.device_seconds);
  layer.noise = samples.noise();
  layer.disturbed = !disturbance_of(answer).empty();
  layer.sm_clock_hz = clock_of(samples);
  layer.throttled = is_throttled(samples, facts);
  for (const Visit& visit : answer.visits) {
    layer.visits.push_back(visit_fields(visit, result.seconds));
  }
  if (answer.quiet) {
    layer.quiet_seconds = std::min(answer.quiet->seconds, result.seconds);
    layer.quiet_visits = answer.quiet->visits;
    layer.all_visits = answer.quiet->all_visits;
  }
  if (&measured != &asked) layer.shared_with = measured.name;

  const std::optional<MachineSpeed> speed = speed_of(answer, facts);
  if (speed) layer.machine_speed = Record{{"compute", speed->compute}, {"memory", speed->memory}};
  const Readings readings = with_derived(
      speed ? at_speed(answer.readings, asked.op(), *facts.probed_peaks, *speed) : answer.readings,
      asked.op().cost(), result.seconds);
  const Counters& counters = readings.layer;
  result.counters = values_of(counters);
  layer.sources = sources_of(counters);
  layer.counter_samples = raw_samples_of(counters);
  const double launch_seconds =
      answer.conditions ? answer.conditions->launch_seconds : facts.launch_seconds;
  if (const auto limiter = limiter_of(counters, launch_seconds)) {
    layer.limiter = name_of(*limiter);
  }
  layer.warnings = warnings_for(asked, answer, counters, facts);
  if (facts.predictor != nullptr && asked.user_kernel == nullptr) {
    add_prediction(asked.op(), answer, *facts.predictor, result);
  }

  layer.layout = answer.layout;
  layer.engine = join(answer.kernels, "+");
  layer.kernels = kernels_of(readings, answer);
  layer.reference_kernel = answer.is_reference;
  layer.transform_kernel = answer.is_transform;
  layer.own_kernel = answer.is_own;
  layer.slow_own_kernel = is_slow_own_kernel(asked.op(), answer, counters);
  layer.fallback = answer.fallback;
  if (asked.op().packing() != nullptr) {
    layer.activations = name_of_activations(asked.op(), answer.activations);
    layer.quantizes_activations = answer.activations != WeightFormat::kNone;
  }
  layer.workspace_bytes = answer.workspace_bytes;
  layer.memory = memory_of(asked.op(), answer, facts);
  layer.build_seconds = answer.build_seconds;
  std::ranges::transform(answer.trials, std::back_inserter(layer.engines), engine_of);
  if (const auto& context = answer.in_context) {
    layer.alone_seconds = context->alone_seconds;
    layer.output_rms = context->output_rms;
    layer.end_to_end = context->end_to_end;
  }
  return result;
}

void check_metric_names(const std::vector<Metric>& metrics) {
  for (const auto& [name, unit] : metrics) {
    if (name != metrics::kFlops.name && std::ranges::count(fixed_layer_columns(), name) != 0) {
      throw InputError("--counter-plugin: the name of the metric '" + name + "' is taken");
    }
  }
}

LayerFields layer_of_aggregate(std::span<const Measurement> repetitions) {
  std::vector<const LayerFields*> alike;
  std::vector<double> clocks_hz;
  for (const Measurement& each : repetitions) {
    if (each.outcome == repetitions.front().outcome) alike.push_back(&each.layer);
    if (each.layer.sm_clock_hz) clocks_hz.push_back(*each.layer.sm_clock_hz);
  }
  std::ranges::stable_sort(alike, {}, [](const LayerFields* each) {
    return each->end_to_end ? each->end_to_end->seconds : 0;
  });
  LayerFields layer = *alike[alike.front()->end_to_end ? alike.size() / 2 : 0];
  layer.samples.reset();
  layer.noise.reset();
  layer.disturbed.reset();
  layer.visits.clear();
  layer.quiet_seconds.reset();
  layer.quiet_visits.reset();
  layer.all_visits.reset();
  layer.process.reset();
  layer.machine_speed = {};
  layer.counter_samples = {};
  if (layer.slow_own_kernel) {
    layer.slow_own_kernel =
        2 * std::ranges::count(alike, true, &LayerFields::slow_own_kernel) > std::ssize(alike);
  }
  if (layer.slower_than_predicted) {
    layer.slower_than_predicted =
        2 * std::ranges::count(alike, true, &LayerFields::slower_than_predicted) >
        std::ssize(alike);
  }
  if (!clocks_hz.empty()) {
    layer.sm_clock_hz = median(clocks_hz);
    layer.throttled = std::ranges::count(alike, true, &LayerFields::throttled) > 0;
  }
  return layer;
}

}  // namespace layer_bench
