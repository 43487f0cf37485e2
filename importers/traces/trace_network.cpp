#include "importers/traces/trace_network.h"

#include <algorithm>
#include <filesystem>
#include <map>

#include "importers/file_kind.h"
#include "importers/traces/layer_names.h"
#include "support/errors.h"
#include "support/statistics.h"

namespace layer_bench::traces {
namespace {

// The floating-point type of the most calls. tf32 is stored as fp32, so it stands for both.
std::string main_dtype(std::span<const Calls* const> all) {
  std::map<std::string, std::int64_t> calls{{"fp32", 0}};
  bool has_tf32 = false;
  for (const Calls* each : all) {
    const std::string dtype = field_text(each->layers.entries.front(), "dtype");
    has_tf32 |= dtype == "tf32";
    if (!dtype.empty() && !dtype.starts_with("int")) {
      calls[dtype == "tf32" ? "fp32" : dtype] += each->in_a_step;
    }
  }
  const std::string most =
      std::ranges::max_element(calls, {}, [](const auto& each) { return each.second; })->first;
  return most == "fp32" && has_tf32 ? "tf32" : most;
}

// All but its name, and the dtype if that is the network's.
Record keys_of_entry(const Calls& calls, const Record& entry, const std::string& dtype) {
  const bool is_product = calls.layers.macs > 0;
  Record keys = entry;
  std::erase_if(keys, [&](const auto& key) {
    return key.first == "dtype" &&
           (key.second == dtype || (key.second == "fp32" && dtype == "tf32" && !is_product));
  });
  if (calls.in_a_step > 1) keys.emplace_back("calls", calls.in_a_step);
  if (field_text(entry, "op") != "unsupported") {
    keys.emplace_back("source_name", as_literal(calls.name));
  }
  return keys;
}

void add_notes(std::span<const Calls* const> all, const std::string& dtype, bool is_for_shapes,
               ImportedNetwork& network) {
  if (!is_for_shapes &&
      std::ranges::all_of(all, [](const Calls* each) { return each->scope.path.empty(); })) {
    network.notes.emplace_back(
        "the trace has no names of modules, so layers are named after their ops; "
        "torch.profiler.profile(with_stack=True) records them, and record_function gives labels");
  }
  const auto lacks_dtype = [](const Calls* each) {
    const Record& entry = each->layers.entries.front();
    return field_text(entry, "op") == "concat" && find_field(entry, "dtype") == nullptr;
  };
  if (std::ranges::any_of(all, lacks_dtype)) {
    network.notes.push_back(
        "a trace has no dtype for a list of tensors, so a concat is taken to be " + dtype);
  }
  if (dtype == "tf32") {
    network.notes.emplace_back(
        "its kernels multiply in TF32, which a CPU lacks; there, give --dtype fp32");
  }
}

}  // namespace

std::vector<const Calls*> calls_of_a_step(const Trace& trace) {
  std::vector<const Calls*> all;
  for (const Calls& calls : trace.operators) {
    if (calls.in_a_step > 0) all.push_back(&calls);
  }
  return all;
}

ImportedNetwork network_of(const Trace& trace) {
  const std::vector<const Calls*> all = calls_of_a_step(trace);
  const std::string dtype = main_dtype(all);
  const bool trains = std::ranges::any_of(
      all, [](const Calls* each) { return each->scope.phase != TrainingPhase::kForward; });
  ImportedNetwork network{.name = usable_name(stem_of(trace.path)),
                          .origin = trace.path,
                          .comment = "The distinct operators of " +
                                     std::filesystem::path(trace.path).filename().string() +
                                     ", each alone.",
                          .header = {{"dtype", dtype}, {"framework", name_of(Framework::kPyTorch)}},
                          .notes = trace.notes};
  for (auto next = all.begin(); const LayerNames& names : name_layers(all)) {
    const Calls& calls = **next++;
    // Nothing tells how the layers of one call share its time.
    const double seconds =
        calls.mean_seconds(trace.has_device_work) / static_cast<double>(names.layers.size());
    for (auto name = names.layers.begin(); const Record& entry : calls.layers.entries) {
      Record keys{{"name", *name++}};
      append(keys, keys_of_entry(calls, entry, dtype));
      if (!names.module.empty()) {
        append(keys, {{"module", names.module}, {"module_type", names.module_type}});
      }
      if (trains) keys.emplace_back("training_phase", name_of(calls.scope.phase));
      if (!trace.is_for_shapes) keys.emplace_back("traced_time", rounded(seconds, 3));
      network.entries.push_back({.keys = keys, .place = trace.path + ": " + calls.name});
    }
  }
  add_notes(all, dtype, trace.is_for_shapes, network);
  return network;
}

ImportedNetwork read_network_of_trace(const std::string& path) {
  const Trace trace = read_trace(path);
  if (trace.has_shapes) return network_of(trace);
  throw InputError(
      path + ": the trace has no shapes, and so makes no network; record it with " +
      "torch.profiler.profile(record_shapes=True). `import -o RUN.json` still reads its times");
}

}  // namespace layer_bench::traces
