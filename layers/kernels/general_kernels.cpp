#include "layers/kernels/general_kernels.h"

#include <algorithm>
#include <numeric>
#include <variant>

#include "layers/ops/activation.h"
#include "layers/ops/copies.h"
#include "layers/ops/elementwise.h"
#include "layers/ops/nms.h"
#include "layers/ops/normalize.h"
#include "layers/ops/rearrange.h"
#include "layers/ops/visit.h"

namespace layer_bench {
namespace {

constexpr std::size_t kImageRank = 4;

using Job = std::variant<Gather, Interleave, Map, Reduction, Suppression>;

// From one value for each of N, C and the spatial dimensions, to N, spatial, C.
Shape with_channels_last(Shape values) {
  std::rotate(values.begin() + 1, values.begin() + 2, values.end());
  return values;
}

struct JobOf {
  bool channels_last;  // holds for each tensor that is an image

  bool moves_channels(const Shape& shape) const {
    return channels_last && shape.size() == kImageRank;
  }
  Shape in_memory_order(const Shape& values) const {
    return moves_channels(values) ? with_channels_last(values) : values;
  }
  Shape strides_of(const Shape& shape) const {
    return moves_channels(shape) ? channels_last_strides(shape) : row_major_strides(shape);
  }

  Job operator()(const Transpose& transpose) const {
    return widened(
        gather_of(transpose.dtype(), transpose.output().shape, transpose.source_strides()));
  }

  Job operator()(const Slice& slice) const {
    Shape strides = strides_of(slice.input().shape);
    const std::int64_t offset =
        std::inner_product(strides.begin(), strides.end(), slice.begin().begin(), std::int64_t{0});
    std::ranges::transform(strides, slice.step(), strides.begin(), std::multiplies());
    return widened(gather_of(slice.dtype(), in_memory_order(slice.output().shape),
                             in_memory_order(strides), offset));
  }

  // Each dimension is followed by one that repeats it.
  Job operator()(const Upsample& upsample) const {
    const Shape shape = in_memory_order(upsample.input().shape);
    const Shape scale = in_memory_order(upsample.scale());
    Shape sizes;
    Shape strides;
    for (std::size_t axis = 0; axis < shape.size(); ++axis) {
      sizes.insert(sizes.end(), {shape[axis], scale[axis]});
      strides.insert(strides.end(), {row_major_strides(shape)[axis], 0});
    }
    return widened(gather_of(upsample.dtype(), sizes, strides));
  }

  Job interleave(bool joins, const TensorSpec& whole, const auto& parts, std::size_t axis) const {
    const std::int64_t inner = strides_of(whole.shape)[axis];
    Shape widths;
    for (const TensorSpec& part : parts) widths.push_back(part.shape[axis] * inner);
    return interleave_of(joins, whole.dtype, whole.elements() / whole.shape[axis] / inner, widths);
  }
  Job operator()(const Concat& concat) const {
    return interleave(true, concat.output(), concat.inputs(), concat.axis());
  }
  Job operator()(const Split& split) const {
    return interleave(false, split.input(), split.outputs(), split.axis());
  }

  Job operator()(const Elementwise& op) const {
    const Shape& shape = op.output().shape;
    Map map{.dtype = op.dtype(),
            .function = op.function(),
            .scalars = {op.scalar(), 0},
            .elements = product(shape)};
    for (const Operand& input : std::span(op.inputs()).first(op.inputs_read())) {
      const Shape strides = broadcast_strides(input.shape, strides_of(input.shape), shape.size());
      map.operands[map.operand_count++] =
          gather_of(op.dtype(), in_memory_order(shape), in_memory_order(strides));
    }
    return map;
  }

  Job operator()(const Activation& op) const {
    const auto [first, second] = op.constants();
    return Map{.dtype = op.dtype(),
               .function = op.function(),
               .scalars = {first, second},
               .elements = op.input().elements(),
               .operand_count = 1,
               .operands = {gather_of(op.dtype(), {op.input().elements()}, {1})}};
  }

  Job operator()(const Normalize& op) const {
    const std::int64_t length = op.input().shape[op.axis()];
    const std::int64_t inner = strides_of(op.input().shape)[op.axis()];
    return Reduction{.dtype = op.dtype(),
                     .is_softmax = op.is_softmax(),
                     .epsilon = op.epsilon(),
                     .outer = op.input().elements() / length / inner,
                     .length = length,
                     .inner = inner};
  }

  Job operator()(const Nms& nms) const {
    return Suppression{.dtype = nms.dtype(),
                       .images = nms.images(),
                       .boxes = nms.boxes(),
                       .top_k = nms.top_k(),
                       .threshold = nms.threshold(),
                       .overlap = nms.overlap()};
  }
};

Candidate candidate_of(const Job& job, std::shared_ptr<const GeneralKernels> kernels) {
  constexpr std::array kNames{"gather", "interleave", "map", "reduce", "nms"};
  const auto* suppression = std::get_if<Suppression>(&job);
  return {
      .kernels = {std::string("layer_bench:") + kNames.at(job.index())},
      .workspace_bytes = suppression == nullptr ? 0 : 8 * suppression->workspace_words(),
      .bind = [job, kernels = std::move(kernels)](const Binding& binding) {
        return std::visit(
            [&](const auto& known) -> Kernel { return [=] { kernels->launch(known, binding); }; },
            job);
      }};
}

}  // namespace

Candidate plan_general(const Op& op, bool channels_last,
                       std::shared_ptr<const GeneralKernels> kernels) {
  const bool has_images =
      op.output().shape.size() == kImageRank && dynamic_cast<const Transpose*>(&op) == nullptr;
  Candidate candidate = candidate_of(
      visit_op<Transpose, Slice, Upsample, Concat, Split, Elementwise, Activation, Normalize, Nms>(
          op, JobOf{channels_last && has_images}),
      std::move(kernels));
  const auto layout_of = [&](const TensorSpec& tensor) {
    return has_images && tensor.shape.size() == kImageRank ? image_layout(tensor, channels_last)
                                                           : plain_layout(tensor);
  };
  std::ranges::transform(op.inputs(), std::back_inserter(candidate.inputs), layout_of);
  std::ranges::transform(op.outputs(), std::back_inserter(candidate.outputs), layout_of);
  return candidate;
}

Candidate plan_general_reorder(const TensorSpec& tensor, const Layout& from, const Layout& to,
                               std::shared_ptr<const GeneralKernels> kernels) {
  const Shape& shape = tensor.shape;
  const Gather gather = from.is_row_major
                            ? gather_of(tensor.dtype, with_channels_last(shape),
                                        with_channels_last(row_major_strides(shape)))
                            : gather_of(tensor.dtype, shape, channels_last_strides(shape));
  Candidate candidate = candidate_of(widened(gather), std::move(kernels));
  candidate.inputs = {from};
  candidate.outputs = {to};
  return candidate;
}

}  // namespace layer_bench
