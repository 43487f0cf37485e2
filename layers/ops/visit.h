#pragma once

#include <stdexcept>
#include <type_traits>

#include "layers/ops/attention.h"
#include "layers/ops/cast.h"
#include "layers/ops/channelwise.h"
#include "layers/ops/conv.h"
#include "layers/ops/copies.h"
#include "layers/ops/decoder_ops.h"
#include "layers/ops/dense.h"
#include "layers/ops/einsum.h"
#include "layers/ops/elementwise.h"
#include "layers/ops/fused.h"
#include "layers/ops/gradients.h"
#include "layers/ops/grouped_dense.h"
#include "layers/ops/indexing.h"
#include "layers/ops/matmul.h"
#include "layers/ops/missing.h"
#include "layers/ops/nms.h"
#include "layers/ops/norms.h"
#include "layers/ops/packed_dense.h"
#include "layers/ops/patterns.h"
#include "layers/ops/pool.h"
#include "layers/ops/ranking.h"
#include "layers/ops/recurrent.h"
#include "layers/ops/reduce.h"
#include "layers/ops/resize.h"

// How a backend maps ops to kernels: with a visitor that has an overload for each op that it runs.
// All visitors share one list of types, so an overload is in use as soon as it is written.
namespace layer_bench {

template <class First, class... Rest>
struct OpTypes {
  template <class ConcreteOp>
  static constexpr bool kHas =
      (std::is_same_v<ConcreteOp, First> || ... || std::is_same_v<ConcreteOp, Rest>);

  static auto visit(const Op& op, const auto& visitor) {
    if (const auto* concrete = dynamic_cast<const First*>(&op)) return visitor(*concrete);
    if constexpr (sizeof...(Rest) > 0) {
      return OpTypes<Rest...>::visit(op, visitor);
    } else {
      throw std::logic_error("the class of " + op.name() + " is missing from AllOps");
    }
  }
};

using AllOps = OpTypes<AddRmsNorm, Arange, Attention, BatchNorm, Bias, BoxSelection, Cast, Concat,
                       Conv, ConvGradient, ConvTranspose, Cumulative, Cyclic, Dense, DenseGradient,
                       Einsum, Elementwise, Expand, Fused, Gated, Gather, GroupedDense, GroupNorm,
                       IndexedGather, Lrn, Matmul, MissingOp, Nms, Nonzero, Normalize, PackedDense,
                       Pad, Pool, Rank, Recurrent, Reduce, Relu, Reorder, Reshape, Resize, Rotary,
                       RowNorm, Scatter, Slice, Split, Transpose, Triangle, Upsample>;

// Calls `visitor` with the op as its own class.
auto visit_op(const Op& op, const auto& visitor) { return AllOps::visit(op, visitor); }

// The same for the head of a fused op.
auto visit_head(const Fused& fused, const auto& visitor) {
  return OpTypes<Conv, Dense>::visit(fused.head(), visitor);
}

}  // namespace layer_bench
