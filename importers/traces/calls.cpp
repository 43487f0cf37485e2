#include "importers/traces/calls.h"

#include <algorithm>
#include <map>
#include <span>
#include <tuple>
#include <unordered_map>

#include "importers/traces/call_tree.h"
#include "importers/traces/operators.h"
#include "support/errors.h"
#include "support/json.h"

namespace layer_bench::traces {
namespace {

constexpr std::size_t kNone = CallTree::kNone;

void add_work(std::vector<DeviceWork>& all, const std::string& name, const std::string& launcher,
              const DeviceEvent& event) {
  auto work = std::ranges::find_if(
      all, [&](const DeviceWork& each) { return each.name == name && each.launcher == launcher; });
  if (work == all.end()) work = all.insert(work, {name, launcher, event.is_kernel});
  ++work->launches;
  work->nanoseconds += event.nanoseconds;
}

class TraceReader {
 public:
  explicit TraceReader(const std::string& path) : events_(read_events(path)), tree_(events_) {
    trace_ = {.path = path, .gpu = events_.gpu, .has_device_work = !events_.on_device.empty()};
  }

  Trace read() && {
    link_device_events();
    std::vector<std::size_t> layers;
    for (std::size_t call = 0; call < events_.operators.size(); ++call) {
      if (tree_.layer_of(call) == call || launched_.contains(call)) layers.push_back(call);
    }
    std::ranges::stable_sort(layers, {},
                             [&](std::size_t call) { return events_.operators[call].start; });
    for (const std::size_t call : layers) add_call(call);
    if (trace_.operators.empty()) {
      throw InputError(trace_.path + ": none of the trace's operators does any work");
    }
    add_notes();
    return std::move(trace_);
  }

 private:
  struct Launch {
    const DeviceEvent* event;
    std::uint32_t launcher;
  };

  // An operator that is no layer becomes one by launching something itself.
  void link_device_events() {
    for (const DeviceEvent& event : events_.on_device) {
      const auto launch = events_.launches.find(event.correlation);
      const std::size_t call =
          launch == events_.launches.end() ? kNone : tree_.innermost_around(launch->second);
      if (call == kNone) {
        add_work(trace_.unclaimed, events_.texts[event.name], "", event);
      } else {
        const std::size_t layer = tree_.layer_of(call);
        launched_[layer == kNone ? call : layer].push_back({&event, events_.operators[call].name});
      }
    }
  }

  void add_call(std::size_t index) {
    const OperatorEvent& call = events_.operators[index];
    const auto found = launched_.find(index);
    const std::span<const Launch> launches =
        found == launched_.end() ? std::span<const Launch>() : found->second;
    const bool is_transfer =
        !launches.empty() && std::ranges::all_of(launches, [&](const Launch& each) {
          const std::string& name = events_.texts[each.event->name];
          return name.starts_with("Memcpy HtoD") || name.starts_with("Memcpy DtoH");
        });
    const auto [group, is_new] = groups_.try_emplace({call.name, call.arguments, is_transfer});
    if (is_new) group->second = group_for(call, is_transfer);
    Calls& calls = trace_.operators[group->second];
    calls.host_seconds.push_back(1e-9 * static_cast<double>(call.end - call.start));
    for (const auto& [event, launcher] : launches) {
      add_work(calls.on_device, events_.texts[event->name], events_.texts[launcher], *event);
    }
  }

  std::size_t group_for(const OperatorEvent& call, bool is_transfer) {
    const std::string& name = events_.texts[call.name];
    const Value arguments = read_json(events_.texts[call.arguments], trace_.path).value;
    trace_.has_shapes |= !arguments["dims"].items().empty();
    has_values_ |= !arguments["values"].is_unknown();
    has_strides_ |= !arguments["strides"].is_unknown();
    const std::vector<Record> layers =
        is_transfer ? std::vector<Record>{unsupported_layer(
                          name, arguments, "it copies between the host and the GPU")}
                    : layers_of(name, arguments);
    const auto [group, is_new] =
        groups_by_layers_.try_emplace(name + Value(layers).text(), trace_.operators.size());
    if (is_new) trace_.operators.push_back({.name = name, .layers = layers});
    return group->second;
  }

  void add_notes() {
    std::vector<std::string>& notes = trace_.notes;
    if (events_.was_cut_off) {
      notes.emplace_back("the trace was cut off, so its last events are missing");
    }
    if (!trace_.has_shapes) {
      notes.emplace_back(
          "the trace has no shapes, so all the calls of an operator count as one layer; "
          "torch.profiler.profile(record_shapes=True) records them");
      return;
    }
    if (!has_values_) {
      notes.emplace_back(
          "the trace has no Concrete Inputs, such as a convolution's strides and padding, so the "
          "operators that need them are unsupported; a current PyTorch records them with "
          "record_shapes=True");
    }
    if (!has_strides_) {
      notes.emplace_back(
          "the trace has no Input Strides, so its layouts are unknown and auto is used; a current "
          "PyTorch records them with record_shapes=True");
    }
  }

  Events events_;
  CallTree tree_;
  Trace trace_;
  std::unordered_map<std::size_t, std::vector<Launch>> launched_;  // by call
  std::map<std::tuple<std::uint32_t, std::uint32_t, bool>, std::size_t> groups_;
  std::unordered_map<std::string, std::size_t> groups_by_layers_;
  bool has_values_ = false;
  bool has_strides_ = false;
};

}  // namespace

Trace read_trace(const std::string& path) { return TraceReader(path).read(); }

}  // namespace layer_bench::traces
