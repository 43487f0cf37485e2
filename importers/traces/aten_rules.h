#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "importers/traces/arguments.h"

// Which layers do the work of each of ATen's operators.
namespace layer_bench::traces {

struct LayerSpec {
  std::string op;
  std::vector<Shape> inputs;
  Record attributes;
  std::size_t principal =
      0;  // the argument whose layout it has, and its dtype unless that is given
  std::optional<DType> dtype;
  std::optional<std::int64_t> batch;  // if it is not the first input's first size
  std::string pass;
  bool is_fused = false;  // into the layer before it
};

using LayerSpecs = std::vector<LayerSpec>;
using Rule = std::function<LayerSpecs(const Arguments&)>;
// By the operator's name, without "aten::" and the "_" of a form that works in place.
using Rules = std::map<std::string, Rule>;

const Rules& rules();

// Its parts, one for each file in rules/.
Rules product_rules();
Rules image_rules();
Rules language_rules();
Rules map_rules();
Rules copy_rules();
Rules indexing_rules();

// On the first argument.
inline Rule unary(const std::string& op, const Record& attributes = {}) {
  return [=](const Arguments& call) -> LayerSpecs { return {{op, {call.shape()}, attributes}}; };
}

}  // namespace layer_bench::traces
