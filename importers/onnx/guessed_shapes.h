#pragma once

#include <map>
#include <string>

#include "importers/onnx/program.h"

namespace layer_bench::onnx {

// What the graph says around a node whose op we do not know.
struct Surroundings {
  const std::multimap<std::string, const Node*>& readers;  // by their first input
  const std::map<std::string, const Declaration*>& declarations;
  const std::map<std::string, Flow>& flows;
};

// For that output of such a node. Most ops keep their input's shape, so it is that, but for the
// sizes that the file declares and the channels that the next weights need.
Tensor guess_output(const std::string& name, const Flow& input, const Surroundings& graph);

}  // namespace layer_bench::onnx
