#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "importers/traces/arguments.h"

// Which layers do the work of each of ATen's operators.
namespace layer_bench::traces {

struct LayerSpec {
  std::string op;
  std::vector<Shape> inputs;
  Record attributes;
  std::size_t principal = 0;  // the argument whose dtype and layout it has
  std::string pass;
};

using LayerSpecs = std::vector<LayerSpec>;
using Rule = std::function<LayerSpecs(const Arguments&)>;

// By the operator's name, without "aten::" and the "_" of a form that works in place.
const std::map<std::string, Rule>& rules();

}  // namespace layer_bench::traces
