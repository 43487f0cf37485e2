#include "benchmarks/runner/run_context.h"

#include <fmt/format.h>

#include <algorithm>

#include "benchmarks/cases/lists.h"
#include "benchmarks/runner/identity.h"
#include "benchmarks/runner/options.h"
#include "counters/cpu/probe_loops.h"
#include "results/io/repeatable_command.h"
#include "support/compression.h"

namespace layer_bench {
namespace {

std::string device_word(const DeviceDescription& device) {
  return device.is_host() ? "cpu" : fmt::format("cuda:{}", device.gpu.ordinal);
}

// "fp32,fp16"
std::string distinct(std::span<const Case> cases, const auto& property) {
  std::vector<std::string> names;
  for (const Case& each : cases) {
    const std::string name = name_of(property(each));
    if (std::ranges::count(names, name) == 0) names.push_back(name);
  }
  return join(names, ",");
}

std::string peaks_text(const Peaks& peaks, std::span<const Case> cases) {
  std::vector<std::string> parts;
  for (const auto& [dtype, rate] : peaks.flops_per_second) {
    if (std::ranges::any_of(cases, [&](const Case& each) { return each.op().dtype() == dtype; })) {
      parts.push_back(fmt::format("{}FLOP/s in {}", with_prefix(rate), name_of(dtype)));
    }
  }
  if (peaks.bytes_per_second) parts.push_back(with_prefix(*peaks.bytes_per_second) + "B/s");
  return parts.empty() ? "peaks unknown" : name_of(peaks.source) + " peaks " + join(parts, ", ");
}

Record describe_device(const DeviceDescription& device) {
  Record fields{{"kind", name_of(device.kind)}, {"name", device.name}};
  if (device.last_level_cache_bytes > 0) {
    fields.emplace_back("last_level_cache_bytes", device.last_level_cache_bytes);
  }
  if (device.is_host()) {
    // Virtual machines give one name to several generations of a processor.
    fields.emplace_back("instruction_set", widest_probe_loops().instruction_set);
    return fields;
  }
  const GpuDescription& gpu = device.gpu;
  append(fields, {{"ordinal", gpu.ordinal},
                  {"compute_capability", gpu.compute_capability},
                  {"multiprocessors", gpu.multiprocessors},
                  {"clock_hz", gpu.clock_hz},
                  {"memory_clock_hz", gpu.memory_clock_hz},
                  {"memory_bus_bits", gpu.memory_bus_bits},
                  {"memory_bytes", gpu.memory_bytes},
                  {"pci_bus_id", gpu.pci_bus_id}});
  return fields;
}

Record describe_capacity(const Capacity& capacity) {
  const int threads = capacity.device.threads;
  return {{"threads", threads > 0 ? Value(threads) : Value()},
          {"peaks", describe_peaks(capacity.peaks)},
          {"launch_seconds", capacity.launch_seconds}};
}

// What decides a run's rows, and is nowhere else in its context.
Record describe_settings(const RunOptions& options, const std::string& digest) {
  const StoppingRule rule = stopping_rule(options);
  const Value min_time =
      rule.launches > 0 ? fmt::format("{}x", rule.launches) : fmt::format("{}s", rule.min_seconds);
  return {{"cases", digest},
          {"min_time", options.min_time.empty() ? Value() : min_time},
          {"min_warmup_time", options.min_warm_up_seconds},
          {"repetitions", options.repetition.repetitions},
          {"runs", options.runs},
          {"no_share", options.never_shares},
          {"counters", options.counters},
          {"metrics", split_lists("--metric", options.metrics)},
          {"generate_weights", options.profile.generates_weights}};
}

void add_users_fields(const std::vector<std::string>& lists, Record& context) {
  std::vector<std::string> names;
  for (const std::string& pair : split_lists("--benchmark_context", lists)) {
    const std::size_t equals = pair.find('=');
    if (equals == 0 || equals == std::string::npos) {
      throw InputError(fmt::format("--benchmark_context takes KEY=VALUE,... and not '{}'", pair));
    }
    const std::string key = pair.substr(0, equals);
    if (find_field(context, key) != nullptr || key == "user_fields") {
      throw InputError(fmt::format("--benchmark_context: the context already has a '{}'", key));
    }
    context.emplace_back(key, pair.substr(equals + 1));
    names.push_back(key);
  }
  if (!names.empty()) context.emplace_back("user_fields", names);
}

}  // namespace

Record describe_peaks(const Peaks& peaks) {
  Record flops;
  for (const auto& [dtype, rate] : peaks.flops_per_second) flops.emplace_back(name_of(dtype), rate);
  return {{"source", name_of(peaks.source)},
          {"flops_per_second", flops},
          {"bytes_per_second", peaks.bytes_per_second},
          {"write_bytes_per_second", peaks.write_bytes_per_second},
          {"cached_write_bytes_per_second", peaks.cached_write_bytes_per_second},
          {"copy_bytes_per_second", peaks.copy_bytes_per_second}};
}

std::vector<std::string> command_start(const RunOptions& options, const DeviceDescription& device) {
  std::vector<std::string> words{options.command.front(), "--device=" + device_word(device)};
  if (!options.cudnn.empty()) words.push_back("--cudnn=" + options.cudnn);
  if (options.counters != "auto") words.push_back("--counters=" + options.counters);
  for (const std::string& names : options.metrics) words.push_back("--metric=" + names);
  for (const std::string& file : options.counter_plugins) {
    words.push_back("--counter-plugin=" + file);
  }
  return words;
}

std::string banner(const std::vector<Capacity>& capacities, std::span<const Case> cases,
                   const Value& shard) {
  std::string text;
  for (const Capacity& capacity : capacities) {
    const DeviceDescription& device = capacity.device;
    std::vector<std::string> parts{device.name};
    if (device.is_host()) parts.push_back(counted(device.threads, "thread"));
    parts.push_back(versions_text(device.versions));
    text += fmt::format("Device {}: {}; {}\n", device_word(device), join(parts, ", "),
                        peaks_text(capacity.peaks, cases));
  }
  if (!shard.is_unknown()) {
    text += fmt::format("Shard {}/{} has ", shard["index"].text(), shard["count"].text());
  }
  if (cases.empty()) return text + "no case, since there are more shards than distinct layers\n";
  return fmt::format(
      "{}{}: dtype {}, layout {}, cache {}\n", text, counted(std::ssize(cases), "case"),
      distinct(cases, [](const Case& each) { return each.op().dtype(); }),
      distinct(cases, [](const Case& each) { return each.variant->settings.layout; }),
      distinct(cases, [](const Case& each) { return each.variant->settings.cache; }));
}

Record run_context(const RunOptions& options, const std::vector<Capacity>& capacities,
                   const std::vector<std::string>& plugin_names, const std::string& digest,
                   const Value& shard) {
  const DeviceDescription& device = capacities.front().device;
  Record context = google_benchmark_context(options.command.front());
  append(context,
         {{"format_version", kRunFormatVersion}, {"layer_bench_version", LAYER_BENCH_VERSION}});
  append(context, command_fields(options.command));
  append(context, {{"dry_run", options.is_dry_run ? Value("true") : Value()},
                   {"device", describe_device(device)},
                   {"versions", device.versions},
                   {"environment", steering_variables()},
                   {"cudnn_library", device.cudnn_library.empty() ? Value() : device.cudnn_library},
                   {"counter_plugins", plugin_names},
                   {"settings", describe_settings(options, digest)}});
  if (!shard.is_unknown()) context.emplace_back("shard", shard);
  append(context, describe_capacity(capacities.front()));
  List by_threads;
  std::ranges::transform(capacities, std::back_inserter(by_threads), describe_capacity);
  if (by_threads.size() > 1) context.emplace_back("by_threads", by_threads);
  add_users_fields(options.output.context, context);
  return context;
}

std::string digest_of(std::span<const Case> cases) {
  std::uint32_t sum = 0;
  for (const Case& each : cases) {
    const std::string line = fmt::format("{} {} {} {}\n", each.name, each.work_key(),
                                         each.layer->calls, join(each.variant_names, " "));
    sum = checksum(line, sum);
  }
  return fmt::format("{}, {:08x}", counted(std::ssize(cases), "case"), sum);
}

Record run_settings_of(const Record& context) {
  const Value all = context;
  Record settings = all["settings"].fields();
  append(settings, {{"device", all["device"]["name"]},
                    {"instruction_set", all["device"]["instruction_set"]},
                    {"shards", all["shard"]["count"]}});
  for (const char* key :
       {"threads", "dry_run", "counter_plugins", "layer_bench_version", "commit"}) {
    settings.emplace_back(key, all[key]);
  }
  append(settings, all["versions"].fields());
  append(settings, all["environment"].fields());
  std::erase_if(settings, [](const auto& field) { return field.second.is_unknown(); });
  return settings;
}

}  // namespace layer_bench
