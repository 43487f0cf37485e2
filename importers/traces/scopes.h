#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "importers/traces/nesting.h"
#include "layers/provenance.h"

namespace layer_bench::traces {

// One of the user's modules or labels.
struct ScopeName {
  auto operator<=>(const ScopeName&) const = default;

  std::string text;  // "Linear_3", or a label as it was written
  bool is_module = false;
};

// Where in the user's program an operator was called.
struct Scope {
  auto operator<=>(const Scope&) const = default;

  std::vector<ScopeName> path;  // from the outermost; for a gradient, that of its forward operator
  TrainingPhase phase = TrainingPhase::kForward;
};

class Scopes {
 public:
  // Sorts the events' scopes.
  Scopes(Events& events, const Nesting<OperatorEvent>& calls);

  // Calls in the same place give the same object.
  const Scope& of(std::size_t call);

 private:
  const Events& events_;
  Nesting<ScopeEvent> nesting_;
  std::vector<std::size_t> backward_functions_;                  // around each call
  std::unordered_map<std::int64_t, std::size_t> forward_calls_;  // by sequence number
  std::map<std::pair<std::size_t, bool>, const Scope*> by_event_;
  std::set<Scope> distinct_;
};

}  // namespace layer_bench::traces
