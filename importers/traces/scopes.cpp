#include "importers/traces/scopes.h"

#include <array>

#include "importers/traces/operators.h"

namespace layer_bench::traces {
namespace {

bool is_pytorchs_own(const std::string& label) {
  constexpr std::array kStarts{"Optimizer.", "## ",   "dynamo_data", "DistributedDataParallel",
                               "enumerate(", "nccl:", "gloo:",       "FSDP::"};
  return std::ranges::any_of(kStarts, [&](const char* start) { return label.starts_with(start); });
}

}  // namespace

Scopes::Scopes(Events& events, const Nesting<OperatorEvent>& calls)
    : events_(events), nesting_(events.scopes) {
  for (const OperatorEvent& event : events.operators) {
    const std::size_t call = backward_functions_.size();
    const std::size_t parent = calls.parent_of(call);
    std::size_t function = parent == kNone ? kNone : backward_functions_[parent];
    if (function == kNone && is_backward_function(events.texts[event.name])) function = call;
    backward_functions_.push_back(function);
    // Operators that need no gradient show the number that the next one will take.
    if (function == kNone && event.sequence_number >= 0) {
      forward_calls_[event.sequence_number] = call;
    }
  }
}

const Scope& Scopes::of(std::size_t call) {
  const std::size_t function = backward_functions_[call];
  // A checkpoint runs its modules again inside a backward function.
  const std::size_t own = nesting_.innermost_around(events_.operators[call]);
  const bool is_recomputed = function != kNone && own != kNone &&
                             events_.scopes[own].start > events_.operators[function].start;
  if (function != kNone && !is_recomputed) {
    const auto forward = forward_calls_.find(events_.operators[function].sequence_number);
    if (forward != forward_calls_.end()) call = forward->second;
  }
  const std::size_t innermost = nesting_.innermost_around(events_.operators[call]);
  const Scope*& known = by_event_[{innermost, function != kNone}];
  if (known != nullptr) return *known;
  Scope scope{.phase = function == kNone ? TrainingPhase::kForward : TrainingPhase::kBackward};
  for (std::size_t each = innermost; each != kNone; each = nesting_.parent_of(each)) {
    const std::string& name = events_.texts[events_.scopes[each].name];
    // A closure that an optimizer calls has the modules of a forward pass inside.
    if (name.starts_with("Optimizer.") && scope.path.empty() && function == kNone) {
      scope.phase = TrainingPhase::kOptimizer;
    }
    if (is_pytorchs_own(name)) continue;
    scope.path.insert(scope.path.begin(), {name, events_.scopes[each].is_module});
  }
  known = &*distinct_.insert(std::move(scope)).first;
  return *known;
}

}  // namespace layer_bench::traces
