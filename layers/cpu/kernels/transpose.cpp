#include <utility>

#include "layers/cpu/kernels/kernels.h"
#include "layers/kernels/portable.h"
#include "support/machine.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "layers/cpu/kernels/transpose.cpp"
#include <hwy/foreach_target.h>

#include "layers/cpu/kernels/loops-inl.h"

// A row is one of the output's, so neighbouring rows are neighbours in the input.
HWY_BEFORE_NAMESPACE();
namespace layer_bench::cpu::HWY_NAMESPACE {
namespace {

constexpr std::int64_t kSide = 8;  // of a block
constexpr std::int64_t kTileRows = 4096;
constexpr std::int64_t kTileColumns = 128;
constexpr std::int64_t kLinesAhead = 4;
constexpr std::int64_t kMostCachedBytes = 8 << 20;

template <class Word>
constexpr std::int64_t kSquareSide = hn::MaxLanes(hn::CappedTag<Word, kSide>());

template <class Word>
constexpr std::int64_t kLine = kCacheLine / sizeof(Word);

struct Steps {
  std::int64_t input_column;
  std::int64_t output_row;
  bool prefetches;  // the output, which only costs time if that is in the cache
};

// A square of one vector a line. Interleaving the upper and the lower half of the lines, once for
// each bit of their number, transposes it.
template <class Word>
void transpose_square(const Word* input, Word* output, const Steps& steps) {
  constexpr std::int64_t kLines = kSquareSide<Word>;
  const hn::CappedTag<Word, kSide> tag;
  using Lines = std::array<hn::Vec<decltype(tag)>, kLines>;
  Lines lines;
  HWY_UNROLL(8)
  for (int i = 0; i < kLines; ++i) lines[i] = hn::LoadU(tag, input + (i * steps.input_column));
  HWY_UNROLL(3)
  for (int done = 1; done < kLines; done *= 2) {
    Lines mixed;
    HWY_UNROLL(4)
    for (std::int64_t i = 0; i < kLines / 2; ++i) {
      mixed[2 * i] = hn::InterleaveWholeLower(tag, lines[i], lines[i + (kLines / 2)]);
      mixed[(2 * i) + 1] = hn::InterleaveWholeUpper(tag, lines[i], lines[i + (kLines / 2)]);
    }
    HWY_UNROLL(8)
    for (int i = 0; i < kLines; ++i) lines[i] = mixed[i];
  }
  HWY_UNROLL(8)
  for (int i = 0; i < kLines; ++i) hn::StoreU(lines[i], tag, output + (i * steps.output_row));
}

template <class Word>
void transpose_block(const Word* input, Word* output, const Steps& steps) {
  for (std::int64_t row = 0; row < kSide; row += kSquareSide<Word>) {
    for (std::int64_t column = 0; column < kSide; column += kSquareSide<Word>) {
      transpose_square(input + (column * steps.input_column) + row,
                       output + (row * steps.output_row) + column, steps);
    }
  }
}

// For whole rows of the output, which then lie together and stay in the cache while a few columns
// at a time are read in order. The processor's prefetcher can follow so few, but not the
// writes, so each block asks for its share of the next rows.
template <class Word>
void transpose_whole_rows(const Word* input, Word* output, std::int64_t rows, const Steps steps) {
  constexpr std::int64_t kRowsAtOnce = 1024 / sizeof(Word);
  const std::int64_t columns = steps.output_row;
  for (std::int64_t top = 0; top < rows; top += kRowsAtOnce) {
    const Word* later = output + ((top + kRowsAtOnce) * columns);
    for (std::int64_t left = 0; left < columns; left += kSide) {
      const std::int64_t column = std::min(left, columns - kSide);
      for (std::int64_t next = top; next < std::min(top + kRowsAtOnce, rows); next += kSide) {
        const std::int64_t row = std::min(next, rows - kSide);
        for (std::int64_t i = 0; steps.prefetches && i < kSide * kSide; i += kLine<Word>) {
          __builtin_prefetch(later + i, 1, 2);
        }
        later += kSide * kSide;
        transpose_block(input + (column * steps.input_column) + row,
                        output + (row * columns) + column, steps);
      }
    }
  }
}

// The output is written in order, a cache line's worth of rows at a time. The last block of each
// side overlaps the one before, so there are no leftovers.
template <class Word>
void transpose_tile(const Word* input, Word* output, std::int64_t rows, std::int64_t columns,
                    const Steps steps) {
  if (columns == steps.output_row) return transpose_whole_rows(input, output, rows, steps);
  for (std::int64_t top = 0; top < rows; top += kLine<Word>) {
    for (std::int64_t left = 0; left < columns; left += kSide) {
      const std::int64_t column = std::min(left, columns - kSide);
      const Word* source = input + (column * steps.input_column);
      // The processor's own prefetcher cannot follow so many columns.
      for (int i = 0; i < kSide; ++i) {
        __builtin_prefetch(source + (i * steps.input_column) + top + (kLinesAhead * kLine<Word>), 0,
                           2);
      }
      for (std::int64_t next = top; next < std::min(top + kLine<Word>, rows); next += kSide) {
        const std::int64_t row = std::min(next, rows - kSide);
        transpose_block(source + row, output + (row * steps.output_row) + column, steps);
      }
    }
  }
}

// One side of a matrix, cut into nearly equal parts, none of them under a block.
class Cuts {
 public:
  Cuts(std::int64_t size, std::int64_t wanted)
      : size_(size), count_(std::max<std::int64_t>(1, std::min(wanted, size / (2 * kGrain)))) {}

  std::int64_t count() const { return count_; }
  std::int64_t start(std::int64_t part) const {
    return part == count_ ? size_ : size_ / kGrain * part / count_ * kGrain;
  }
  std::int64_t length(std::int64_t part) const { return start(part + 1) - start(part); }

 private:
  static constexpr std::int64_t kGrain = 16;

  std::int64_t size_;
  std::int64_t count_;
};

template <class Word>
void transpose_all(const StridedCopy& job, int row_axis, const Word* input, Word* output) {
  const int column_axis = job.rank - 1;
  // Threads get different rows, or they would write to the same cache lines.
  const std::int64_t threads = omp_get_max_threads();
  const Cuts rows(job.sizes[row_axis],
                  threads * divide_rounding_up(job.sizes[row_axis], threads * kTileRows));
  const Cuts columns(job.sizes[column_axis],
                     divide_rounding_up(job.sizes[column_axis], kTileColumns));

  StridedCopy input_matrices = job;
  input_matrices.sizes[row_axis] = input_matrices.sizes[column_axis] = 1;
  StridedCopy output_matrices = input_matrices;
  output_matrices.offset = 0;
  std::exclusive_scan(std::reverse_iterator(job.sizes + job.rank), std::rend(job.sizes),
                      std::reverse_iterator(output_matrices.strides + job.rank), std::int64_t{1},
                      std::multiplies());
  const Steps steps{job.strides[column_axis], output_matrices.strides[row_axis],
                    job.elements() * job.element_bytes > kMostCachedBytes};

  const auto do_tile = [&](std::int64_t tile) {
    const auto [band, across] = std::div(tile, columns.count());
    const auto [matrix, down] = std::div(band, rows.count());
    const std::int64_t top = rows.start(down);
    const std::int64_t left = columns.start(across);
    transpose_tile(input + input_matrices.source_of(matrix) + (left * steps.input_column) + top,
                   output + output_matrices.source_of(matrix) + (top * steps.output_row) + left,
                   rows.length(down), columns.length(across), steps);
  };
  for_each_in_parallel(input_matrices.elements() * rows.count() * columns.count(),
                       2 * job.elements() * job.element_bytes, do_tile);
}

bool try_transpose(const StridedCopy& job, const Binding& binding) {
  const int last = job.rank - 1;
  const auto row_axis =
      static_cast<int>(std::find(job.strides, job.strides + last, 1) - job.strides);
  if (row_axis == last || std::min(job.sizes[row_axis], job.sizes[last]) < kSide ||
      job.element_bytes == sizeof(Word16)) {
    return false;
  }
  visit_word(job.element_bytes, [&]<class Word>(Word /*type*/) {
    if constexpr (std::is_integral_v<Word>) {
      transpose_all(job, row_axis, static_cast<const Word*>(binding.inputs[0]),
                    static_cast<Word*>(binding.outputs[0]));
    }
  });
  return true;
}

}  // namespace
}  // namespace layer_bench::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace layer_bench::cpu {

bool transpose_in_blocks(const StridedCopy& job, const Binding& binding) {
  HWY_EXPORT_T(kForms, try_transpose);
  return HWY_DYNAMIC_DISPATCH_T(kForms)(job, binding);
}

}  // namespace layer_bench::cpu
#endif
