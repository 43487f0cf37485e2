#pragma once

#include <cstdint>
#include <memory>

#include "layers/ops/op.h"
#include "support/named_enum.h"

namespace layer_bench {

enum class Pass : std::uint8_t { kForward, kBackwardData, kBackwardWeights };
inline EnumWords words_of(Pass /*enum*/) {
  return {"pass", {"forward", "backward_data", "backward_weights"}};
}

// What that pass of the op runs: a MissingOp if it has none.
std::shared_ptr<const Op> op_of_pass(std::shared_ptr<const Op> forward, Pass pass);

}  // namespace layer_bench
