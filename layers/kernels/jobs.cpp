#include "layers/kernels/jobs.h"

#include <algorithm>
#include <numeric>

namespace layer_bench {
namespace {

constexpr std::int64_t kWidestElement = 16;

}  // namespace

std::int64_t StridedCopy::source_of(std::int64_t element) const {
  std::int64_t source = offset;
  for (int axis = rank - 1; axis > 0; --axis) {
    source += element % sizes[axis] * strides[axis];
    element /= sizes[axis];
  }
  return source + (element * strides[0]);
}

StridedCopy strided_copy_of(DType dtype, const Shape& sizes, const Shape& strides,
                            std::int64_t offset) {
  StridedCopy copy{.element_bytes = static_cast<int>(bytes_per_element(dtype)),
                   .offset = offset,
                   .sizes = {1},
                   .strides = {1}};
  for (std::size_t axis = 0; axis < sizes.size(); ++axis) {
    if (sizes[axis] == 1) continue;
    const bool continues_last =
        copy.rank > 0 && copy.strides[copy.rank - 1] == strides[axis] * sizes[axis];
    if (!continues_last) copy.sizes[copy.rank++] = 1;
    copy.sizes[copy.rank - 1] *= sizes[axis];
    copy.strides[copy.rank - 1] = strides[axis];
  }
  copy.rank = std::max(copy.rank, 1);
  return copy;
}

StridedCopy widened(StridedCopy copy) {
  const int last = copy.rank - 1;
  if (copy.strides[last] != 1) return copy;
  std::int64_t factor =
      std::gcd(kWidestElement / copy.element_bytes, std::gcd(copy.offset, copy.sizes[last]));
  for (int axis = 0; axis < last; ++axis) factor = std::gcd(factor, copy.strides[axis]);

  copy.element_bytes *= static_cast<int>(factor);
  copy.offset /= factor;
  copy.sizes[last] /= factor;
  for (int axis = 0; axis < last; ++axis) copy.strides[axis] /= factor;
  if (copy.sizes[last] == 1 && last > 0) --copy.rank;
  return copy;
}

Interleave interleave_of(bool joins, DType dtype, std::int64_t rows, const Shape& widths) {
  std::int64_t factor = kWidestElement / bytes_per_element(dtype);
  for (const std::int64_t width : widths) factor = std::gcd(factor, width);
  Interleave job{.joins = joins,
                 .element_bytes = static_cast<int>(factor * bytes_per_element(dtype)),
                 .rows = rows,
                 .starts = {0}};
  for (const std::int64_t width : widths) {
    job.starts.push_back(job.starts.back() + (width / factor));
  }
  return job;
}

std::int64_t Resample::elements() const {
  std::int64_t count = 1;
  for (const Stretch& axis : std::span(axes, rank)) count *= axis.output;
  return count;
}

Resample with_axes(Resample job, std::span<const Stretch> axes) {
  for (const Stretch& axis : axes) {
    if (job.rank > 0 && axis.is_identity() && job.axes[job.rank - 1].is_identity()) {
      job.axes[job.rank - 1].input *= axis.input;
      job.axes[job.rank - 1].output *= axis.output;
    } else {
      job.axes[job.rank++] = axis;
    }
  }
  job.element_bytes = static_cast<int>(bytes_per_element(job.dtype));
  Stretch& last = job.axes[job.rank - 1];
  if (job.is_linear || !last.is_identity()) return job;
  const std::int64_t factor = std::gcd(kWidestElement / job.element_bytes, last.output);
  job.element_bytes *= static_cast<int>(factor);
  last.input /= factor;
  last.output /= factor;
  if (last.output == 1 && job.rank > 1) --job.rank;
  return job;
}

}  // namespace layer_bench
