#include "importers/traces/calls.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <numeric>
#include <span>
#include <tuple>

#include "importers/traces/call_tree.h"
#include "support/errors.h"

namespace layer_bench::traces {
namespace {

using Role = CallTree::Role;

double seconds_from(std::int64_t nanoseconds) { return 1e-9 * static_cast<double>(nanoseconds); }

void add_work(std::vector<DeviceWork>& all, const std::string& name, const std::string& launcher,
              const DeviceEvent& event) {
  auto work = std::ranges::find_if(
      all, [&](const DeviceWork& each) { return each.name == name && each.launcher == launcher; });
  if (work == all.end()) work = all.insert(work, {name, launcher, event.is_kernel});
  ++work->launches;
  work->nanoseconds += event.nanoseconds;
}

// CUTLASS names a TF32 kernel after its 16x8x8 instruction with fp32 sums.
bool is_tf32_kernel(const std::string& name) {
  return name.find("tf32") != std::string::npos || name.find("tensorop_s1688") != std::string::npos;
}

class TraceReader {
 public:
  explicit TraceReader(const std::string& path)
      : events_(read_events(path)), tree_(events_), scopes_(events_, tree_.nesting()) {
    trace_ = {.path = path, .gpu = events_.gpu, .has_device_work = !events_.on_device.empty()};
    std::ranges::sort(events_.steps, {}, &Span::start);
  }

  Trace read() && {
    link_device_events();
    std::vector<std::size_t> calls;
    for (std::size_t call = 0; call < events_.operators.size(); ++call) {
      const Role role = tree_.role_of(call);
      const double seconds = seconds_from(tree_.owned_nanoseconds(call));
      if (role == Role::kLayer || role == Role::kRemainder) calls.push_back(call);
      if (role == Role::kOverhead) overheads_[step_of(events_.operators[call])] += seconds;
      if (role == Role::kDryRun) dry_run_seconds_ += seconds;
    }
    std::ranges::stable_sort(calls, {},
                             [&](std::size_t call) { return events_.operators[call].start; });
    for (const std::size_t call : calls) add_call(call);
    add_work_outside_operators();
    if (trace_.operators.empty()) {
      throw InputError(trace_.path + ": none of the trace's operators does any work");
    }
    count_one_step();
    add_notes();
    return std::move(trace_);
  }

 private:
  struct Launch {
    const DeviceEvent* event;
    std::uint32_t launcher;
  };
  using Counts = std::map<std::size_t, std::int64_t>;  // of calls, by their group

  // kNone outside the profiler's steps.
  std::size_t step_of(const Span& span) const {
    const auto after = std::ranges::upper_bound(events_.steps, span.start, {}, &Span::start);
    const bool is_inside = after != events_.steps.begin() && span.start <= after[-1].end;
    return is_inside ? after - events_.steps.begin() - 1 : kNone;
  }

  void link_device_events() {
    for (const DeviceEvent& event : events_.on_device) {
      const auto found = events_.launches.find(event.correlation);
      const LaunchEvent* launch = found == events_.launches.end() ? nullptr : &found->second;
      const std::size_t call =
          launch == nullptr ? kNone : tree_.nesting().innermost_around(*launch);
      if (call != kNone && tree_.role_of(tree_.owner_of(call)) == Role::kDryRun) continue;
      if (launch != nullptr && launch->is_of_graph) {
        graphs_[event.correlation].push_back(&event);
      } else if (call != kNone) {
        launched_[tree_.owner_of(call)].push_back({&event, events_.operators[call].name});
      } else {
        strays_[launch == nullptr ? kNone : step_of(*launch)].push_back(&event);
      }
    }
  }

  void add_call(std::size_t index) {
    const OperatorEvent& call = events_.operators[index];
    const auto found = launched_.find(index);
    const std::span<const Launch> launches =
        found == launched_.end() ? std::span<const Launch>() : found->second;
    const auto name_of = [&](const Launch& each) -> auto& {
      return events_.texts[each.event->name];
    };
    const auto is_transfer = [](const std::string& name) {
      return name.starts_with("Memcpy HtoD") || name.starts_with("Memcpy DtoH");
    };
    const bool only_transfers =
        !launches.empty() && std::ranges::all_of(launches, is_transfer, name_of);
    const bool is_tf32 = std::ranges::any_of(launches, is_tf32_kernel, name_of);
    const CallLayers& usual = tree_.layers_of(index);
    const Scope& scope = scopes_.of(index);
    const auto [group, is_new] = groups_.try_emplace({&usual, &scope, only_transfers, is_tf32});
    if (is_new) {
      const std::string& name = events_.texts[call.name];
      CallLayers layers = is_tf32 ? in_tf32(usual) : usual;
      if (only_transfers) layers = as_transfer(name, usual);
      group->second = group_for(name, scope, layers);
    }
    Calls& calls = count_call(group->second, step_of(call), tree_.owned_nanoseconds(index));
    for (const auto& [event, launcher] : launches) {
      add_work(calls.on_device, events_.texts[event->name], events_.texts[launcher], *event);
    }
  }

  std::size_t group_for(const std::string& name, const Scope& scope, const CallLayers& layers) {
    const auto [group, is_new] = groups_by_layers_.try_emplace(
        {name + Value(layers.entries).text(), scope}, trace_.operators.size());
    if (is_new) trace_.operators.push_back({.name = name, .scope = scope, .layers = layers});
    return group->second;
  }

  Calls& count_call(std::size_t group, std::size_t step, std::int64_t nanoseconds) {
    ++counts_[step][group];
    trace_.operators[group].host_seconds.push_back(seconds_from(nanoseconds));
    return trace_.operators[group];
  }

  // Each launch of a graph is a call, and so is the rest of each step.
  void add_work_outside_operators() {
    const auto add = [&](const char* name, const char* reason, std::size_t step,
                         const std::vector<const DeviceEvent*>& work) {
      const CallLayers layers = unsupported_call(name, Arguments(Value()), reason);
      Calls& calls = count_call(group_for(name, {}, layers), step, 0);
      for (const DeviceEvent* event : work) {
        add_work(calls.on_device, events_.texts[event->name], "", *event);
      }
    };
    for (const auto& [correlation, work] : graphs_) {
      add(kCudaGraph, "a trace does not show the operators in a CUDA graph",
          step_of(events_.launches.at(correlation)), work);
    }
    for (const auto& [step, work] : strays_) {
      add(kOutsideOperators, "no operator launched these kernels", step, work);
    }
  }

  // Totals are for the last of the most common kind of step, since the first ones warm up.
  void count_one_step() {
    if (counts_.size() > 1) counts_.erase(kNone);
    std::map<Counts, std::int64_t> alike;
    std::int64_t most = 0;
    std::size_t chosen = kNone;
    for (const auto& [step, counts] : counts_) {
      if (++alike[counts] < most) continue;
      most = alike[counts];
      chosen = step;
    }
    for (const auto& [group, count] : counts_[chosen]) trace_.operators[group].in_a_step = count;
    for (const auto& [step, counts] : counts_) {
      if (counts == counts_[chosen]) {
        trace_.overhead_seconds += overheads_[step] / static_cast<double>(most);
      }
    }
    add_note_on_steps(most);
  }

  void add_note_on_steps(std::int64_t alike) {
    double all = 0;
    double lacking = 0;
    for (const Calls& calls : trace_.operators) {
      const double seconds = static_cast<double>(calls.host_seconds.size()) *
                             calls.mean_seconds(trace_.has_device_work);
      all += seconds;
      lacking += calls.in_a_step == 0 ? seconds : 0;
    }
    if (counts_.size() == 1 && lacking == 0) return;
    std::string note = "totals are for one of the trace's " + counted(std::ssize(counts_), "step") +
                       ", with each call's mean time in all";
    if (alike < std::ssize(counts_)) note += fmt::format("; {} of them had its operators", alike);
    if (lacking > 0) {
      note += fmt::format(
          "; {:.2g}% of the trace's time is in operators, shapes or labels that this step lacks",
          std::min(99.0, 100 * lacking / all));
    }
    trace_.notes.push_back(note);
  }

  void add_notes() {
    std::vector<std::string>& notes = trace_.notes;
    if (events_.was_cut_off) {
      notes.emplace_back("the trace was cut off, so its last events are missing");
    }
    if (dry_run_seconds_ > 0) {
      notes.push_back(
          fmt::format("{:.3g} s of compiling or of capturing CUDA graphs are left out, with the "
                      "operators in them",
                      dry_run_seconds_));
    }
    trace_.is_for_shapes = events_.is_for_shapes;
    trace_.has_shapes = tree_.records("dims");
    if (!trace_.has_shapes) {
      notes.emplace_back(
          "the trace has no shapes, so all the calls of an operator count as one layer; "
          "torch.profiler.profile(record_shapes=True) records them");
      return;
    }
    if (!tree_.records("values")) {
      notes.emplace_back(
          "the trace has no Concrete Inputs, such as a convolution's strides and padding, so the "
          "operators that need them are unsupported; a current PyTorch records them with "
          "record_shapes=True");
    }
    if (!tree_.records("strides")) {
      notes.emplace_back(
          "the trace has no Input Strides, so its layouts are unknown and auto is used; a current "
          "PyTorch records them with record_shapes=True");
    }
  }

  Events events_;
  CallTree tree_;
  Scopes scopes_;
  Trace trace_;
  std::unordered_map<std::size_t, std::vector<Launch>> launched_;   // by call
  std::map<std::int64_t, std::vector<const DeviceEvent*>> graphs_;  // by launch
  std::map<std::size_t, std::vector<const DeviceEvent*>> strays_;   // by step, as the next two are
  std::map<std::size_t, Counts> counts_;
  std::map<std::size_t, double> overheads_;
  std::map<std::tuple<const CallLayers*, const Scope*, bool, bool>, std::size_t> groups_;
  std::map<std::pair<std::string, Scope>, std::size_t> groups_by_layers_;
  double dry_run_seconds_ = 0;
};

}  // namespace

double Calls::mean_seconds(bool is_on_gpu) const {
  double seconds = is_on_gpu ? 0 : std::reduce(host_seconds.begin(), host_seconds.end());
  for (const DeviceWork& work : on_device) seconds += seconds_from(work.nanoseconds);
  return seconds / static_cast<double>(host_seconds.size());
}

Trace read_trace(const std::string& path) { return TraceReader(path).read(); }

}  // namespace layer_bench::traces
