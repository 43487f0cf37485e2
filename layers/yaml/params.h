#pragma once

#include <string>
#include <vector>

#include "layers/yaml/scope.h"

// The parts of a network file that settle its parameters, and that judge them.
namespace layer_bench::yaml {

// Gives `globals` the file's `params`, with those that are `given` in their place, and then those
// that follow from its `choices`. Returns the defaults. Fails if an entry under `refuse` holds.
Record read_params(const Node& root, const Record& given, const Lookup& lookup, Globals& globals);

// The texts of the entries under that key whose `if` holds.
std::vector<std::string> texts_that_hold(const Node& root, const char* key, const Lookup& lookup);

// Whether its `if` and its `unless` let an entry stand. A number is true unless it is 0.
bool conditions_hold(const Node& entry, const Lookup& lookup);

}  // namespace layer_bench::yaml
