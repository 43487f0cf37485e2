#include "layers/kernels/general_kernels.h"

#include <algorithm>
#include <numeric>
#include <ranges>
#include <variant>

#include "layers/channels_last.h"
#include "layers/ops/visit.h"

namespace layer_bench {
namespace {

constexpr std::size_t kImageRank = 4;

using Job = std::variant<StridedCopy, Interleave, Map, AxisNorm, Suppression, Conversion, Reduction,
                         IndexSelect, Resample, BoxSelecting, IndexedCopy, Scattering, Ranking,
                         Scan, Compaction, TriangleCopy, Sequence>;

// Values that are only moved go in words as wide as a pick's neighbours allow.
IndexedCopy indexed_copy_of(const Op& op, const Addressing& addressing, bool only_moves) {
  const StridedCopy slice = strided_copy_of(op.dtype(), {addressing.width()}, {1});
  const StridedCopy words = only_moves ? widened(slice) : slice;
  IndexedCopy job{.element_bytes = words.element_bytes,
                  .depth = static_cast<int>(addressing.depth()),
                  .picks = addressing.picks(),
                  .width = words.elements()};
  Shape strides = row_major_strides(op.input().shape);
  for (std::int64_t& stride : strides) stride /= addressing.width() / job.width;
  for (int i = 0; i < job.depth; ++i) {
    job.choices[i] = addressing.choices_of_index(i);
    job.strides[i] = std::exchange(strides[addressing.first_axis() + i], 0);
  }
  Shape picks = op.inputs()[1].shape;
  if (addressing.kind() == Addressing::Kind::kSlices) {
    picks.back() = 1;
    strides.resize(addressing.first_axis());
    strides.resize(picks.size(), 0);
  }
  job.bases = strided_copy_of(op.dtype(), picks, strides);
  return job;
}

AxisLines lines_along(const TensorSpec& tensor, std::int64_t length, std::int64_t inner) {
  return {tensor.elements() / length / inner, length, inner};
}

struct JobOf {
  bool channels_last;  // holds for each tensor that is an image

  bool moves_channels(const auto& shape) const {
    return channels_last && shape.size() == kImageRank;
  }
  template <class T>
  std::vector<T> in_memory_order(const std::vector<T>& values) const {
    return moves_channels(values) ? with_channels_last(values) : values;
  }
  Shape strides_of(const Shape& shape) const { return image_strides(shape, moves_channels(shape)); }

  Job operator()(const Transpose& transpose) const {
    return widened(
        strided_copy_of(transpose.dtype(), transpose.output().shape, transpose.source_strides()));
  }

  Job operator()(const Slice& slice) const {
    Shape strides = strides_of(slice.input().shape);
    const std::int64_t offset =
        std::inner_product(strides.begin(), strides.end(), slice.begin().begin(), std::int64_t{0});
    std::ranges::transform(strides, slice.step(), strides.begin(), std::multiplies());
    return widened(strided_copy_of(slice.dtype(), in_memory_order(slice.output().shape),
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
    return widened(strided_copy_of(upsample.dtype(), sizes, strides));
  }

  // How an input that is broadcast to that shape is read.
  StridedCopy spread(const TensorSpec& input, const Shape& shape) const {
    const Shape strides = broadcast_strides(input.shape, strides_of(input.shape), shape.size());
    return strided_copy_of(input.dtype, in_memory_order(shape), in_memory_order(strides));
  }

  Job operator()(const Expand& op) const { return widened(spread(op.input(), op.output().shape)); }

  Job operator()(const Gather& op) const {
    const StridedCopy slice = widened(strided_copy_of(op.dtype(), {op.width()}, {1}));
    return IndexSelect{.element_bytes = slice.element_bytes,
                       .outer = op.input().elements() / op.choices() / op.width(),
                       .choices = op.choices(),
                       .picks = op.picks(),
                       .width = slice.elements()};
  }

  Job operator()(const Pad& pad) const {
    Resample job{.dtype = pad.dtype(), .border = pad.border()};
    const std::vector values(sizeof job.fill / bytes_per_element(pad.dtype()), pad.value());
    encode(pad.dtype(), values, job.fill);
    std::vector<Stretch> axes;
    for (const std::int64_t before : pad.before()) {
      axes.push_back({.input = pad.input().shape[axes.size()],
                      .output = pad.output().shape[axes.size()],
                      .start = -before});
    }
    return with_axes(job, in_memory_order(axes));
  }

  Job operator()(const Resize& op) const {
    std::vector<Stretch> axes;
    for (const auto& [step, start, denominator] : op.lines()) {
      axes.push_back({op.input().shape[axes.size()], op.output().shape[axes.size()], step, start,
                      denominator});
    }
    return with_axes({.dtype = op.dtype(), .is_linear = op.is_linear()}, in_memory_order(axes));
  }

  Job operator()(const Reduce& op) const {
    const Shape strides = strides_of(op.input().shape);
    Shape kept_strides;
    for (const std::size_t axis : op.source_axes()) kept_strides.push_back(strides[axis]);
    return Reduction{.dtype = op.dtype(),
                     .function = op.function(),
                     .kept = strided_copy_of(op.dtype(), in_memory_order(op.output().shape),
                                             in_memory_order(kept_strides)),
                     .reduced = strided_copy_of(op.dtype(), in_memory_order(op.reduced()),
                                                in_memory_order(strides))};
  }

  Job operator()(const Cast& op) const {
    return Conversion{
        .from = op.dtype(), .to = op.output().dtype, .elements = op.input().elements()};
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
            .scalars = {op.constants()[0], op.constants()[1]},
            .elements = product(shape)};
    for (const Operand& input : std::span(op.inputs()).first(op.inputs_read())) {
      map.operands[map.operand_count++] = spread(input, shape);
    }
    return map;
  }

  Job operator()(const Bias& op) const {
    const Shape& shape = op.output().shape;
    TensorSpec per_channel{.shape = Shape(shape.size(), 1), .dtype = op.dtype()};
    per_channel.shape[1] = shape[1];
    return Map{.dtype = op.dtype(),
               .function = MapFunction::kAdd,
               .elements = product(shape),
               .operand_count = 2,
               .operands = {spread(op.input(), shape), spread(per_channel, shape)}};
  }

  Job operator()(const Normalize& op) const {
    const std::int64_t length = op.input().shape[op.axis()];
    const std::int64_t inner = strides_of(op.input().shape)[op.axis()];
    return AxisNorm{.dtype = op.dtype(),
                    .is_softmax = op.is_softmax(),
                    .is_logarithm = op.is_logarithm(),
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

  Job operator()(const BoxSelection& op) const {
    return BoxSelecting{.dtype = op.dtype(),
                        .lines = op.images() * op.classes(),
                        .classes = op.classes(),
                        .boxes = op.boxes(),
                        .top_k = op.top_k(),
                        .rows = op.output().shape[0],
                        .threshold = op.threshold(),
                        .overlap = op.overlap(),
                        .is_centred = op.is_centred()};
  }

  Job operator()(const IndexedGather& op) const {
    return indexed_copy_of(op, op.addressing(), true);
  }

  Job operator()(const Scatter& op) const {
    return Scattering{.dtype = op.dtype(),
                      .reduces = op.reduction().has_value(),
                      .function = op.reduction().value_or(ReduceFunction::kSum),
                      .whole = widened(strided_copy_of(op.dtype(), {op.input().elements()}, {1})),
                      .places = indexed_copy_of(op, op.addressing(), !op.reduction())};
  }

  Job operator()(const Rank& op) const {
    return Ranking{.dtype = op.dtype(),
                   .lines = lines_along(op.input(), op.length(), op.inner()),
                   .count = op.count(),
                   .is_descending = op.is_descending(),
                   .prefers_last = op.prefers_last(),
                   .gives_values = op.gives_values()};
  }

  Job operator()(const Cumulative& op) const {
    const Shape& shape = op.input().shape;
    return Scan{
        .dtype = op.dtype(),
        .function = op.function(),
        .lines = lines_along(op.input(), shape[op.axis()], row_major_strides(shape)[op.axis()]),
        .is_exclusive = op.is_exclusive(),
        .is_reversed = op.is_reversed()};
  }

  Job operator()(const Nonzero& op) const {
    Compaction job{.dtype = op.dtype(), .elements = op.input().elements(), .count = op.count()};
    for (const std::int64_t size : op.input().shape) job.sizes[job.rank++] = size;
    return job;
  }

  Job operator()(const Cyclic& op) const {
    std::vector<Stretch> axes;
    for (const std::int64_t shift : op.shift()) {
      axes.push_back({.input = op.input().shape[axes.size()],
                      .output = op.output().shape[axes.size()],
                      .start = -shift});
    }
    return with_axes({.dtype = op.dtype(), .border = Border::kWrap}, in_memory_order(axes));
  }

  Job operator()(const Triangle& op) const {
    return TriangleCopy{.element_bytes = static_cast<int>(bytes_per_element(op.dtype())),
                        .elements = op.input().elements(),
                        .rows = op.input().shape.rbegin()[1],
                        .columns = op.input().shape.back(),
                        .diagonal = op.diagonal(),
                        .is_upper = op.is_upper()};
  }

  Job operator()(const Arange& op) const {
    return Sequence{op.dtype(), op.output().elements(), op.start(), op.step()};
  }

  Job operator()(const Op& op) const {
    throw Unsupported("this backend has no kernel for " + op.name());
  }
};

bool has_images(const Op& op) {
  return op.output().shape.size() == kImageRank &&
         find_op_kind(op.name()).layout != OpLayout::kRowMajor;
}

std::int64_t workspace_bytes_of(const Job& job, const GeneralKernels& kernels) {
  const auto bytes_of = [&]<class Known>(const Known& known) -> std::int64_t {
    if constexpr (requires { kernels.workspace_bytes(known); }) {
      return kernels.workspace_bytes(known);
    }
    if constexpr (requires { Known::kWorkspaceBytes; }) return Known::kWorkspaceBytes;
    if constexpr (requires { known.workspace_words(); }) return 8 * known.workspace_words();
    return 0;
  };
  return std::visit(bytes_of, job);
}

Candidate candidate_of(const Job& job, std::shared_ptr<const GeneralKernels> kernels) {
  constexpr std::array kNames{"gather",   "interleave", "map",  "reduce",   "nms",
                              "convert",  "fold",       "pick", "resample", "select_boxes",
                              "index",    "scatter",    "rank", "scan",     "compact",
                              "triangle", "sequence"};
  return {
      .kernels = {std::string("layer_bench:") + kNames.at(job.index())},
      .is_own = true,
      .workspace_bytes = workspace_bytes_of(job, *kernels),
      .bind = [job, kernels = std::move(kernels)](const Binding& binding) {
        return std::visit(
            [&](const auto& known) -> Kernel { return [=] { kernels->launch(known, binding); }; },
            job);
      }};
}

}  // namespace

Reduction reduction_of(const Reduce& op, bool channels_last) {
  return std::get<Reduction>(JobOf{channels_last && has_images(op)}(op));
}

AxisNorm axis_norm_of(const Normalize& op, bool channels_last) {
  return std::get<AxisNorm>(JobOf{channels_last && has_images(op)}(op));
}

Candidate plan_general(const Op& op, bool channels_last,
                       std::shared_ptr<const GeneralKernels> kernels) {
  Candidate candidate =
      candidate_of(visit_op(op, JobOf{channels_last && has_images(op)}), std::move(kernels));
  const auto layout_of = [&](const TensorSpec& tensor) {
    return has_images(op) && tensor.shape.size() == kImageRank ? image_layout(tensor, channels_last)
                                                               : plain_layout(tensor);
  };
  std::ranges::transform(op.inputs(), std::back_inserter(candidate.inputs), layout_of);
  std::ranges::transform(op.outputs(), std::back_inserter(candidate.outputs), layout_of);
  // Each update is added in the output's own type.
  if (const auto* scatter = dynamic_cast<const Scatter*>(&op)) {
    candidate.roundings = scatter->addressing().picks_of_a_place();
  }
  return candidate;
}

Candidate plan_general_reorder(const TensorSpec& tensor, const Layout& from, const Layout& to,
                               std::shared_ptr<const GeneralKernels> kernels) {
  const Shape& shape = tensor.shape;
  Shape source_strides(shape.size());
  std::int64_t stride = 1;
  for (const std::size_t axis : memory_order(from, shape.size()) | std::views::reverse) {
    source_strides[axis] = stride;
    stride *= shape[axis];
  }
  Shape sizes;
  Shape strides;
  for (const std::size_t axis : memory_order(to, shape.size())) {
    sizes.push_back(shape[axis]);
    strides.push_back(source_strides[axis]);
  }
  Candidate candidate =
      candidate_of(widened(strided_copy_of(tensor.dtype, sizes, strides)), std::move(kernels));
  candidate.inputs = {from};
  candidate.outputs = {to};
  return candidate;
}

}  // namespace layer_bench
