#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "benchmarks/cases/case.h"

namespace layer_bench {

// A whole network as kernels and the tensors between them, with nothing allocated yet.
struct Schedule {
  // One tensor in one layout.
  struct Slot {
    std::string name;  // empty for an input that is a layer's own
    Operand tensor;
    Layout layout;
    bool is_given = false;  // no kernel writes it
  };

  struct Step {
    std::optional<Candidate> candidate;  // none for a view, and for a layer that cannot run
    std::string refusal;                 // why it cannot
    std::vector<std::size_t> inputs;     // slots
    std::vector<std::size_t> outputs;
  };

  const Layer& layer(std::size_t step) const { return network->layers[step]; }

  std::shared_ptr<const Network> source;
  std::shared_ptr<const Network> network;  // with a layer for each conversion
  std::vector<Step> steps;                 // one for each of its layers
  std::vector<Slot> slots;
  std::map<std::string, std::size_t> slot_of;  // of the inputs, and of what the layers make
  std::vector<std::string> results;            // the network's outputs
};

// Where a layer wants a tensor in another layout or dtype, a `reorder` or a `cast` comes before it.
// Constants are converted beforehand. What a layer that cannot run would have made is taken for a
// constant. Throws InputError if one of the variant's `engines` is not on offer.
std::shared_ptr<const Schedule> schedule_of(const LoadedVariant& variant, const Planner& planner);

}  // namespace layer_bench
