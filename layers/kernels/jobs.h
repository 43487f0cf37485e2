#pragma once

#include <cstdint>

#include "layers/dtype.h"
#include "layers/ops/copies.h"
#include "layers/ops/map_function.h"
#include "layers/ops/reduce.h"
#include "layers/shape.h"

// The work of the general kernels, with ops and layouts boiled down to sizes and strides. These
// hold plain arrays because they travel to a GPU as arguments.
namespace layer_bench {
// NOLINTBEGIN(modernize-avoid-c-arrays)

// Fills a dense output of `sizes` from an input that has `strides`, in elements.
struct StridedCopy {
  int element_bytes = 0;
  int rank = 0;
  std::int64_t offset = 0;  // of the first element
  std::int64_t sizes[kMaxRank] = {};
  std::int64_t strides[kMaxRank] = {};

  std::int64_t elements() const { return product({sizes, sizes + rank}); }
  // Where that element of the output comes from.
  std::int64_t source_of(std::int64_t element) const;
};

// Drops dimensions of 1, and joins those that follow each other in the input too.
StridedCopy strided_copy_of(DType dtype, const Shape& sizes, const Shape& strides,
                            std::int64_t offset = 0);

// The same copy in elements as wide as it allows, up to 16 bytes.
StridedCopy widened(StridedCopy copy);

// Between matrices of equally many rows, and one that has their rows side by side.
struct Interleave {
  bool joins = true;  // else it splits
  int element_bytes = 0;
  std::int64_t rows = 0;
  Shape starts;  // the column at which each part starts, and then the whole's width
};

// As wide as the widths allow, which are in elements of the dtype.
Interleave interleave_of(bool joins, DType dtype, std::int64_t rows, const Shape& widths);

// The output is dense, and each operand says how its input is read in the output's order.
struct Map {
  DType dtype = DType::kFp32;
  MapFunction function = MapFunction::kFill;
  double scalars[2] = {};  // stand for the second and third operands, unless there are such
  std::int64_t elements = 0;
  int operand_count = 0;
  StridedCopy operands[3];
};

// A softmax or an L2 normalisation, over the middle dimension of outer × length × inner.
struct AxisNorm {
  DType dtype = DType::kFp32;
  bool is_softmax = false;    // else an L2 normalisation
  bool is_logarithm = false;  // of the softmax
  double epsilon = 0;
  std::int64_t outer = 0;
  std::int64_t length = 0;
  std::int64_t inner = 0;
};

// From outer × choices × width to outer × picks × width, by the second input's int64 indices.
struct IndexSelect {
  int element_bytes = 0;
  std::int64_t outer = 0;
  std::int64_t choices = 0;
  std::int64_t picks = 0;
  std::int64_t width = 0;
};

// Output i of an axis lies at (i * step + start) / denominator in the input.
struct Stretch {
  std::int64_t input = 1;
  std::int64_t output = 1;
  std::int64_t step = 1;
  std::int64_t start = 0;
  std::int64_t denominator = 1;

  bool is_shift() const { return step == 1 && denominator == 1; }
  bool is_identity() const { return is_shift() && start == 0 && input == output; }
};

// Between two dense tensors. Each output is a copy of the element below its place, or if linear, a
// blend of those around it.
struct Resample {
  DType dtype = DType::kFp32;
  bool is_linear = false;
  Border border = Border::kEdge;
  int element_bytes = 0;    // of a copy, which may move several values at once
  std::byte fill[16] = {};  // a constant border's value, repeated
  int rank = 0;
  Stretch axes[kMaxRank];

  std::int64_t elements() const;
};

// Joins the axes that it leaves alone, and widens a copy's elements.
Resample with_axes(Resample job, std::span<const Stretch> axes);

// Output i reduces the inputs at kept.source_of(i) + reduced.source_of(j), for every j.
struct Reduction {
  // For the partial results of outputs that are too few to keep a GPU busy.
  static constexpr std::int64_t kWorkspaceBytes = 256 << 10;

  DType dtype = DType::kFp32;
  ReduceFunction function = ReduceFunction::kSum;
  StridedCopy kept;
  StridedCopy reduced;
};

struct Conversion {
  DType from = DType::kFp32;
  DType to = DType::kFp32;
  std::int64_t elements = 0;
};

// See Nms.
struct Suppression {
  DType dtype = DType::kFp32;
  std::int64_t images = 0;
  std::int64_t boxes = 0;
  std::int64_t top_k = 0;
  float threshold = 0;
  double overlap = 0;

  // For each image, in 64-bit words: a count, the best boxes, and a key for every box.
  std::int64_t workspace_words() const { return images * (1 + top_k + boxes); }
};

// See BoxSelection. A line is one class of one image.
struct BoxSelecting {
  DType dtype = DType::kFp32;
  std::int64_t lines = 0;
  std::int64_t classes = 0;
  std::int64_t boxes = 0;
  std::int64_t top_k = 0;
  std::int64_t rows = 0;  // of the output
  float threshold = 0;
  double overlap = 0;
  bool is_centred = false;
};

// Reads `width` neighbours for each pick, which has `depth` of the second input's indices.
struct IndexedCopy {
  int element_bytes = 0;
  int depth = 1;
  std::int64_t picks = 0;
  std::int64_t width = 1;
  StridedCopy bases;                    // where each pick would start if its indices were 0
  std::int64_t choices[kMaxRank] = {};  // of each of its indices
  std::int64_t strides[kMaxRank] = {};
};

// Copies the first input, and then writes or reduces the third into the places of the picks.
struct Scattering {
  DType dtype = DType::kFp32;
  bool reduces = false;
  ReduceFunction function = ReduceFunction::kSum;
  StridedCopy whole;
  IndexedCopy places;
};

// The lines along the middle dimension of outer × length × inner.
struct AxisLines {
  std::int64_t outer = 1;
  std::int64_t length = 1;
  std::int64_t inner = 1;
};

// See Rank.
struct Ranking {
  DType dtype = DType::kFp32;
  AxisLines lines;
  std::int64_t count = 1;
  bool is_descending = true;
  bool prefers_last = false;
  bool gives_values = false;
};

// See Cumulative.
struct Scan {
  static constexpr std::int64_t kWorkspaceBytes = 8 << 10;  // for the totals of parts of lines

  DType dtype = DType::kFp32;
  ReduceFunction function = ReduceFunction::kSum;
  AxisLines lines;
  bool is_exclusive = false;
  bool is_reversed = false;
};

// See Nonzero.
struct Compaction {
  static constexpr std::int64_t kWorkspaceBytes = 8 << 10;  // for the counts of its parts

  DType dtype = DType::kFp32;
  std::int64_t elements = 0;
  std::int64_t count = 0;
  int rank = 0;
  std::int64_t sizes[kMaxRank] = {};
};

// See Triangle.
struct TriangleCopy {
  int element_bytes = 0;
  std::int64_t elements = 0;
  std::int64_t rows = 0;
  std::int64_t columns = 0;
  std::int64_t diagonal = 0;
  bool is_upper = true;
};

// See Arange.
struct Sequence {
  DType dtype = DType::kFp32;
  std::int64_t elements = 0;
  double start = 0;
  double step = 1;
};

// NOLINTEND(modernize-avoid-c-arrays)
}  // namespace layer_bench
