#include "importers/traces/call_tree.h"

#include "support/json.h"

namespace layer_bench::traces {

CallTree::CallTree(Events& events)
    : events_(events), nesting_(events.operators), nodes_(events.operators.size()) {
  add_up_times();
  for (const DeviceEvent& event : events.on_device) {
    const auto launch = events.launches.find(event.correlation);
    if (launch == events.launches.end() || launch->second.is_of_graph) continue;
    const std::size_t call = nesting_.innermost_around(launch->second);
    if (call != kNone) nodes_[call].launches = nodes_[call].holds_launch = true;
  }
  for (std::size_t call = nodes_.size(); call-- > 0;) {
    nodes_[call].end = std::max(nodes_[call].end, call + 1);
    nodes_[call].role = choose_role(call);
    if (nesting_.parent_of(call) != kNone) tell_parent(call);
  }
  for (std::size_t call = 0; call < nodes_.size(); ++call) {
    const std::size_t parent = nesting_.parent_of(call);
    const Role outer = parent == kNone ? Role::kOverhead : nodes_[parent].role;
    const bool is_inside = outer != Role::kOverhead && outer != Role::kRemainder;
    nodes_[call].owner = is_inside ? nodes_[parent].owner : call;
    if (is_inside) nodes_[call].role = Role::kInside;
  }
}

std::int64_t CallTree::owned_nanoseconds(std::size_t call) const {
  const Role role = role_of(call);
  if (role == Role::kLayer || role == Role::kDryRun) return nanoseconds_of(call);
  return role == Role::kInside ? 0 : std::max<std::int64_t>(0, nodes_[call].own_nanoseconds);
}

bool CallTree::records(const char* list) const {
  return std::ranges::any_of(arguments_,
                             [&](const auto& each) { return !each.second[list].items().empty(); });
}

const std::string& CallTree::name_of(std::size_t call) const {
  return events_.texts[events_.operators[call].name];
}

std::int64_t CallTree::nanoseconds_of(std::size_t call) const {
  return events_.operators[call].end - events_.operators[call].start;
}

void CallTree::add_up_times() {
  for (std::size_t call = nodes_.size(); call-- > 0;) {
    const std::size_t parent = nesting_.parent_of(call);
    nodes_[call].own_nanoseconds += nanoseconds_of(call);
    if (parent != kNone) nodes_[parent].own_nanoseconds -= nanoseconds_of(call);
    const auto [entry, is_new] = operators_.try_emplace(events_.operators[call].name);
    if (is_new) entry->second.kind = kind_of_operator(name_of(call));
    entry->second.calls += 1;
    entry->second.seconds += 1e-9 * static_cast<double>(nanoseconds_of(call));
    entry->second.own_seconds += 1e-9 * static_cast<double>(nodes_[call].own_nanoseconds);
  }
}

// A GPU's trace shows it. In a CPU's, the time that no inner call explains must tell.
bool CallTree::works_by_itself(std::size_t call, double least_share) const {
  constexpr double kMostOverheadSeconds = 200e-6;
  if (!events_.on_device.empty()) return nodes_[call].launches;
  const OperatorTimes& all = operators_.at(events_.operators[call].name);
  return all.own_seconds > std::max(least_share * all.seconds, kMostOverheadSeconds * all.calls);
}

CallTree::Role CallTree::choose_role(std::size_t call) {
  const Node& node = nodes_[call];
  const Role passive = node.launches ? Role::kRemainder : Role::kOverhead;
  const bool is_on_gpu = !events_.on_device.empty();
  switch (operators_.at(events_.operators[call].name).kind) {
    case OperatorKind::kDryRun:
      return Role::kDryRun;
    case OperatorKind::kPassive:
      return passive;
    case OperatorKind::kCompiled:
      return is_on_gpu ? passive : Role::kRemainder;
    case OperatorKind::kFunction:
      return works_by_itself(call, 0.1) ? Role::kRemainder : Role::kOverhead;
    case OperatorKind::kAten:
    case OperatorKind::kCustom:
      return role_of_unknown(call);
    case OperatorKind::kKnown:
      break;
  }
  if (node.calls_itself || node.is_batched) return passive;
  const CallLayers& own = translation_of(call);
  if (own.entries.empty() || (own.macs > 0 && node.macs >= 2 * own.macs)) return passive;
  if (own.is_supported) return Role::kLayer;
  // In a form that we lack, it may still be made of operators that we have.
  const bool is_composite = !node.holds_unsupported && !node.launches &&
                            2 * node.working_nanoseconds > nanoseconds_of(call);
  if (is_composite || node.macs > 0 || (is_on_gpu && !node.holds_launch)) return passive;
  return Role::kLayer;
}

// An operator with no rule is an alias or a view unless it shows signs of work of its own.
CallTree::Role CallTree::role_of_unknown(std::size_t call) const {
  const Node& node = nodes_[call];
  const bool is_aten = operators_.at(events_.operators[call].name).kind == OperatorKind::kAten;
  if (works_by_itself(call, 0.5)) return node.macs > 0 ? Role::kRemainder : Role::kLayer;
  if (!events_.on_device.empty()) return Role::kOverhead;
  if (node.holds_layer) {
    return !is_aten && works_by_itself(call, 0.1) ? Role::kRemainder : Role::kOverhead;
  }
  const bool only_calls_views = node.end > call + 1 && !node.allocates;
  return is_aten && only_calls_views ? Role::kOverhead : Role::kLayer;
}

void CallTree::tell_parent(std::size_t call) {
  const Node& node = nodes_[call];
  const std::size_t place = nesting_.parent_of(call);
  Node& parent = nodes_[place];
  parent.end = std::max(parent.end, node.end);
  if (node.role == Role::kDryRun) return;
  const OperatorEvent& inner = events_.operators[call];
  const OperatorEvent& outer = events_.operators[place];
  if (inner.name == outer.name) {
    parent.calls_itself = true;
    const auto rank_of = [&](std::size_t which) {
      const List& dims = arguments_of(which)["dims"].items();
      return dims.empty() ? 0 : dims[0].items().size();
    };
    parent.is_batched |= inner.arguments != outer.arguments && rank_of(call) > rank_of(place);
  }
  parent.is_batched |= node.is_batched;
  parent.holds_launch |= node.holds_launch;
  parent.allocates |= node.allocates || prepares_output(name_of(call));
  if (node.role == Role::kOverhead || node.role == Role::kRemainder) {
    parent.working_nanoseconds += node.working_nanoseconds;
    parent.macs += node.macs;
    parent.holds_layer |= node.holds_layer || node.role == Role::kRemainder;
    parent.holds_unsupported |= node.holds_unsupported || node.role == Role::kRemainder;
  } else if (!prepares_output(name_of(call))) {
    const CallLayers& layers = translation_of(call);
    parent.working_nanoseconds += nanoseconds_of(call);
    parent.macs += layers.macs;
    parent.holds_layer = true;
    parent.holds_unsupported |= !layers.is_supported;
  }
}

const Value& CallTree::arguments_of(std::size_t call) {
  const std::uint32_t id = events_.operators[call].arguments;
  const auto [entry, is_new] = arguments_.try_emplace(id);
  if (is_new) entry->second = read_json(events_.texts[id], "a trace's arguments").value;
  return entry->second;
}

const CallLayers& CallTree::translation_of(std::size_t call) {
  const bool is_remainder = nodes_[call].role == Role::kRemainder;
  std::vector<std::size_t> calls{call};
  if (!is_remainder && needs_inner_calls(name_of(call))) {
    for (std::size_t inner = call + 1; inner < nodes_[call].end; ++inner) calls.push_back(inner);
  }
  std::vector<std::uint32_t> key{is_remainder ? 1U : 0U};
  for (const std::size_t each : calls) {
    key.insert(key.end(), {events_.operators[each].name, events_.operators[each].arguments});
  }
  const auto [entry, is_new] = translations_.try_emplace(std::move(key));
  if (!is_new) return entry->second;
  Arguments arguments(arguments_of(call));
  arguments.set_in_place(name_of(call).ends_with('_'));
  for (const std::size_t inner : std::span(calls).subspan(1)) {
    arguments.add_inner_call(name_of(inner), Arguments(arguments_of(inner)));
  }
  return entry->second = is_remainder ? remainder_of(name_of(call), arguments)
                                      : traces::layers_of(name_of(call), arguments);
}

}  // namespace layer_bench::traces
