#include "benchmarks/measure/measurement.h"

#include <fmt/format.h>

#include <algorithm>

#include "benchmarks/cases/filter.h"
#include "counters/derive.h"
#include "counters/metrics.h"
#include "layers/ops/copies.h"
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

bool beats_its_roofline(const Case& asked, const Answer& answer, const Counters& counters) {
  constexpr double kHighestPlausiblePercent = 105;
  const auto percent = counters.find(metrics::kRooflinePercent.name);
  return asked.variant->settings.cache == CacheMode::kCold && !answer.in_context &&
         !answer.is_transform && percent != counters.end() &&
         percent->second.value > kHighestPlausiblePercent;
}

// Empty unless a user's kernel is quicker than DRAM can be, even with the probes' errors. Writes do
// not count, since they may end in the cache.
std::string impossible_time_of(const Case& asked, const Answer& answer, const RunFacts& facts) {
  constexpr double kTimesFaster = 3;
  constexpr double kClocksErrorSeconds = 1e-6;
  if (asked.user_kernel == nullptr || answer.outcome != Outcome::kMeasured ||
      asked.variant->settings.cache != CacheMode::kCold || !facts.bytes_per_second) {
    return "";
  }
  const Cost cost = asked.op().cost();
  const std::int64_t bytes = cost.needed_bytes - cost.write_bytes;
  const double needed = static_cast<double>(bytes) / *facts.bytes_per_second;
  const double seconds = median(answer.samples.device_seconds);
  if (kTimesFaster * (seconds + kClocksErrorSeconds) >= needed) return "";
  return fmt::format(
      "a cold time far under what its bytes need: {}, but reading {} takes {}; copies of its "
      "inputs belong in the workspace, which is evicted too",
      time_text(seconds), bytes_text(bytes), time_text(needed));
}

// What a slice does not need, but fetches in the same cache lines as what it does.
std::int64_t gap_bytes_of(const Op& op, bool is_channels_last) {
  constexpr std::int64_t kCacheLine = 64;
  const auto* slice = dynamic_cast<const Slice*>(&op);
  if (slice == nullptr) return 0;
  const auto in_memory_order = [&](Shape values) {
    if (is_channels_last && values.size() > 2) {
      std::rotate(values.begin() + 1, values.begin() + 2, values.end());
    }
    return values;
  };
  const Shape sizes = in_memory_order(op.input().shape);
  const Shape parts = in_memory_order(op.output().shape);
  const Shape steps = in_memory_order(slice->step());
  std::int64_t stride = bytes_per_element(op.dtype());
  std::int64_t fetched = stride;
  // Each part along an axis takes the bytes up to the next part, or else a line of its own.
  for (std::size_t axis = sizes.size(); axis-- > 0;) {
    const std::int64_t pitch = stride * std::abs(steps[axis]);
    if (parts[axis] > 1) fetched = parts[axis] * std::max(fetched, std::min(pitch, kCacheLine));
    stride *= sizes[axis];
  }
  return fetched - op.output().bytes();
}

// A small layer is always far above its floor, so a few launches' time is allowed on top.
bool is_slow_own_kernel(const Op& op, const Answer& answer, const Counters& counters) {
  constexpr double kTimesTheFloor = 3;
  constexpr double kAllowanceSeconds = 15e-6;
  const auto floor = counters.find(metrics::kFloorSeconds.name);
  if (!answer.is_own || floor == counters.end()) return false;
  const auto gaps = static_cast<double>(gap_bytes_of(op, answer.layout == "nhwc"));
  const double in_whole_lines =
      gaps > 0 ? 1 + (gaps / static_cast<double>(op.cost().needed_bytes)) : 1;
  return median(answer.samples.device_seconds) >
         (kTimesTheFloor * in_whole_lines * floor->second.value) + kAllowanceSeconds;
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
  if (is_slow_own_kernel(asked.op(), answer, counters)) {
    warnings.emplace_back(
        "layer_bench's own kernel ran far above the floor, so the time may be that kernel's and "
        "not the layer's");
  }
  if (answer.samples.includes_host) {
    warnings.emplace_back("the time includes the host's, because a launch waited for the GPU");
  }
  if (asked.user_kernel != nullptr && beats_its_roofline(asked, answer, counters)) {
    warnings.emplace_back(
        "faster than the roofline allows, so the kernel may read a copy of its inputs that is not "
        "evicted; such copies belong in the workspace");
  } else if (facts.probed_peaks != nullptr && beats_its_roofline(asked, answer, counters)) {
    warnings.emplace_back(
        "faster than the roofline allows, so the machine's speed may have changed between the "
        "probes and the samples; if that recurs, --probe-peaks finds the peaks again");
  }
  return warnings;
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
