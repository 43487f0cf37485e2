#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "support/value.h"

// What PyTorch's operators are, as layers.
namespace layer_bench::traces {

enum class OperatorKind : std::uint8_t {
  kWorking,
  kTransparent,  // any work lies in the operators that it calls
  kCustom,       // of a library other than ATen, and either of those
};

OperatorKind kind_of_operator(const std::string& name);

// The keys of a network file's entries: one, or one for each gradient. What we lack, or what the
// trace does not tell, is an entry of `unsupported`. `arguments` has lists with an item for each:
// `dims`, `types`, `strides` and `values`.
std::vector<Record> layers_of(const std::string& name, const Value& arguments);
Record unsupported_layer(const std::string& name, const Value& arguments,
                         const std::string& reason);

}  // namespace layer_bench::traces
