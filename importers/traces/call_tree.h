#pragma once

#include <cstdint>
#include <map>
#include <vector>

#include "importers/traces/nesting.h"
#include "importers/traces/operators.h"

namespace layer_bench::traces {

// Which of the nested calls of a trace are layers, so that each moment of the operators' time
// belongs to exactly one call. Calls go by their place among the events' operators.
class CallTree {
 public:
  enum class Role : std::uint8_t {
    kOverhead,   // a view or a wrapper, whose own time is no layer's work
    kLayer,      // with all that it calls
    kRemainder,  // beside the layers inside it, it does work that no operator shows
    kDryRun,     // with all that it calls
    kInside,     // a layer or a dry run
  };

  // Sorts the events' operators.
  explicit CallTree(Events& events);

  Role role_of(std::size_t call) const { return nodes_[call].role; }
  // That call, or the layer or the dry run around it.
  std::size_t owner_of(std::size_t call) const { return nodes_[call].owner; }
  std::int64_t owned_nanoseconds(std::size_t call) const;
  // Of a layer or a remainder. Calls that are alike give the same object.
  const CallLayers& layers_of(std::size_t call) { return translation_of(call); }

  const Nesting<OperatorEvent>& nesting() const { return nesting_; }
  // Whether any call has that list, such as "dims".
  bool records(const char* list) const;

 private:
  // What is known of a call once all those inside it are.
  struct Node {
    std::int64_t own_nanoseconds = 0;      // outside the calls in it
    std::int64_t working_nanoseconds = 0;  // in the layers inside it, other than fills
    double macs = 0;                       // of those layers
    std::size_t end = 0;                   // the place after the last call inside it
    std::size_t owner = kNone;
    Role role = Role::kOverhead;
    bool launches = false;  // something on the GPU, by itself
    bool holds_launch = false;
    bool holds_layer = false;  // other than a fill
    bool holds_unsupported = false;
    bool allocates = false;
    bool calls_itself = false;  // as autocast does, once it has cast the inputs
    bool is_batched = false;    // by vmap, so that only the calls inside it have the true shapes
  };

  // Over all the calls of one name, since one call's time says little.
  struct OperatorTimes {
    OperatorKind kind = OperatorKind::kPassive;
    double calls = 0;
    double seconds = 0;
    double own_seconds = 0;
  };

  void add_up_times();
  Role choose_role(std::size_t call);
  Role role_of_unknown(std::size_t call) const;
  bool works_by_itself(std::size_t call, double least_share) const;
  void tell_parent(std::size_t call);
  const CallLayers& translation_of(std::size_t call);
  const Value& arguments_of(std::size_t call);
  const std::string& name_of(std::size_t call) const;
  std::int64_t nanoseconds_of(std::size_t call) const;

  const Events& events_;
  Nesting<OperatorEvent> nesting_;
  std::vector<Node> nodes_;
  std::unordered_map<std::uint32_t, OperatorTimes> operators_;  // by name
  std::unordered_map<std::uint32_t, Value> arguments_;
  std::map<std::vector<std::uint32_t>, CallLayers> translations_;
};

}  // namespace layer_bench::traces
