#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "layers/layout_choice.h"
#include "layers/ops/pass.h"
#include "layers/provenance.h"

namespace layer_bench {

struct Layer {
  // What it runs in when that is asked for.
  LayoutChoice layout_under(LayoutChoice asked) const {
    return asked == LayoutChoice::kAuto ? layout : asked;
  }

  // Under which later layers read that output.
  std::string output_name(std::size_t output) const;

  // Of the layers that it was fused from, and of their own parts in their place.
  std::vector<std::string> names_of_parts() const;

  std::string name;         // unique in its network, with its blocks' names before it
  std::string source_name;  // what another tool called it, if anything
  std::string module;       // the top-level block that holds it, else its own name
  std::string module_type;  // that block's type, else its op
  std::int64_t batch = 1;
  std::int64_t calls = 1;   // how often it counts in totals
  std::int64_t copies = 1;  // of its weights in the model; 0 if they are another layer's
  Pass pass = Pass::kForward;
  LayoutChoice layout = LayoutChoice::kAuto;
  bool is_marked_fused = false;          // its model ran it in one kernel with the layer before
  std::optional<double> traced_seconds;  // of a call, in the trace that it came from
  std::optional<TrainingPhase> training_phase;
  // The tensors behind its op's first inputs. An input with no name here is the layer's own.
  std::vector<std::string> from;
  std::shared_ptr<const Op> op;
  std::vector<Layer> parts;  // the layers that it was fused from, if any
};

// A network with every parameter filled in and every shape inferred.
struct Network {
  std::string name;
  DType dtype = DType::kFp32;        // of the layers that pin none
  std::int64_t batch = 1;            // the value of $batch
  std::vector<Layer> layers;         // producers before consumers
  std::vector<std::string> inputs;   // that change from run to run, unlike constants
  std::vector<std::string> outputs;  // besides the tensors that no layer reads
  std::optional<Framework> framework;
  std::vector<std::string> assumed;    // what its file did not say, as in "height = 224"
  std::vector<std::string> remarks;    // that go with its totals
  std::optional<std::int64_t> tokens;  // that a language model takes in one pass
  std::int64_t cache_bytes = 0;        // that it keeps between passes
  Record default_params;
  std::set<std::string> used_params;  // those that something reads, "batch" among them
};

// A layer's shapes and costs, as `describe` prints them and as each row repeats them.
Record describe_layer(const Layer& layer);

// The tensors that come of a decision, such as NMS, and so may change altogether with a rounding.
std::set<std::string> decided_tensors(const Network& network);

// How many of the layers no backend runs.
std::int64_t count_missing(std::span<const Layer> layers);

}  // namespace layer_bench
