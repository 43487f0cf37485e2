#pragma once

#include "layers/ops/op.h"
#include "support/errors.h"

namespace layer_bench {

// Calls `visitor` with the op as whichever of the listed types it is. A backend maps ops to kernels
// this way, with one overload for each.
template <class First, class... Rest>
auto visit_op(const Op& op, const auto& visitor) {
  if (const auto* concrete = dynamic_cast<const First*>(&op)) return visitor(*concrete);
  if constexpr (sizeof...(Rest) > 0) {
    return visit_op<Rest...>(op, visitor);
  } else {
    throw Unsupported("this backend has no kernel for " + op.name());
  }
}

}  // namespace layer_bench
