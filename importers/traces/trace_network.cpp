#include "importers/traces/trace_network.h"

#include <algorithm>
#include <filesystem>
#include <map>

#include "importers/file_kind.h"
#include "support/errors.h"

namespace layer_bench::traces {
namespace {

// The floating-point type of the most calls.
std::string main_dtype(const Trace& trace) {
  std::map<std::string, std::size_t> calls{{"fp32", 0}};
  for (const Calls& each : trace.operators) {
    const std::string dtype = field_text(each.layers.front(), "dtype");
    if (!dtype.empty() && !dtype.starts_with("int")) calls[dtype] += each.host_seconds.size();
  }
  return std::ranges::max_element(calls, {}, [](const auto& each) { return each.second; })->first;
}

}  // namespace

ImportedNetwork network_of(const Trace& trace) {
  const std::string dtype = main_dtype(trace);
  ImportedNetwork network{.name = usable_name(stem_of(trace.path)),
                          .origin = trace.path,
                          .comment = "The distinct operators of " +
                                     std::filesystem::path(trace.path).filename().string() +
                                     ", each alone.",
                          .header = {{"dtype", dtype}},
                          .notes = trace.notes};
  std::map<std::string, int> numbers;
  for (const Calls& calls : trace.operators) {
    for (const Record& layer : calls.layers) {
      const std::string op = field_text(layer, "op");
      const std::string stem = op == "unsupported"
                                   ? usable_name(calls.name.substr(calls.name.rfind(':') + 1)) + "."
                                   : op;
      Record keys{{"name", stem + std::to_string(numbers[stem]++)}};
      std::ranges::copy_if(layer, std::back_inserter(keys), [&](const auto& key) {
        return key.first != "dtype" || key.second != dtype;
      });
      if (calls.host_seconds.size() > 1) keys.emplace_back("calls", calls.host_seconds.size());
      if (op != "unsupported") keys.emplace_back("source_name", as_literal(calls.name));
      network.entries.push_back({.keys = keys, .place = trace.path + ": " + calls.name});
    }
  }
  const auto is_concat = [](const auto& entry) { return field_text(entry.keys, "op") == "concat"; };
  if (std::ranges::any_of(network.entries, is_concat)) {
    network.notes.push_back(
        "a trace has no dtype for a list of tensors, so each concat is taken to be " + dtype);
  }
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
