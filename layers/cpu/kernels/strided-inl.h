// See loops-inl.h for the guard.
#if defined(LAYER_BENCH_STRIDED_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef LAYER_BENCH_STRIDED_INL_H
#undef LAYER_BENCH_STRIDED_INL_H
#else
#define LAYER_BENCH_STRIDED_INL_H
#endif

#include "layers/cpu/kernels/loops-inl.h"

// Copies between rows that lie a step apart.
HWY_BEFORE_NAMESPACE();
namespace layer_bench::cpu::HWY_NAMESPACE {

// No row may be empty: its last chunk overlaps the one before, so there are no leftovers. memcpy
// would cost a call for each row, and is slow for rows of a few kB on some processors.
template <int kChunk = std::min(32, HWY_MAX_BYTES), class T>
void copy_rows(const T* from, std::int64_t from_step, T* to, std::int64_t to_step,
               std::int64_t rows, std::int64_t width) {
  constexpr std::int64_t kLanes = kChunk / sizeof(T);
  if constexpr (kLanes > 1) {
    if (width < kLanes) return copy_rows<kChunk / 2>(from, from_step, to, to_step, rows, width);
  }
  const auto copy_chunk = [&](std::int64_t start) {
    const hn::FixedTag<std::uint8_t, kChunk> bytes;
    hn::StoreU(hn::LoadU(bytes, reinterpret_cast<const std::uint8_t*>(from + start)), bytes,
               reinterpret_cast<std::uint8_t*>(to + start));
  };
  if (width <= 2 * kLanes) {  // as a pixel's channels are, for which a loop would cost the most
    for (; rows > 0; --rows, from += from_step, to += to_step) {
      copy_chunk(0);
      copy_chunk(width - kLanes);
    }
    return;
  }
  for (; rows > 0; --rows, from += from_step, to += to_step) {
    for (std::int64_t start = 0; start < width - kLanes; start += kLanes) copy_chunk(start);
    copy_chunk(width - kLanes);
  }
}

// Copies `rows` runs of `width` elements, `step` apart, to a dense output.
template <class T>
void copy_strided_rows(const T* source, std::int64_t row_step, std::int64_t step, std::int64_t rows,
                       std::int64_t width, T* output) {
  constexpr std::int64_t kNarrow = 4;  // a vector loop's set-up would cost more than such a run
  if (step == 1) return copy_rows(source, row_step, output, width, rows, width);
  if (width <= kNarrow) {
    for (std::int64_t i = 0; i < width; ++i) {
      for (std::int64_t row = 0; row < rows; ++row) {
        output[(row * width) + i] = source[(row * row_step) + (i * step)];
      }
    }
    return;
  }
  for (std::int64_t row = 0; row < rows; ++row, source += row_step, output += width) {
    if (step == 0) {
      std::fill_n(output, width, *source);
    } else if (step == 2) {  // a constant step vectorises
      for (std::int64_t i = 0; i < width; ++i) output[i] = source[i * 2];
    } else {
      for (std::int64_t i = 0; i < width; ++i) output[i] = source[i * step];
    }
  }
}

// Elements [begin, end) of the copy's output go to the start of `output`.
template <class T>
void copy_range(const StridedCopy& job, const T* input, std::int64_t begin, std::int64_t end,
                T* output) {
  constexpr std::int64_t kMostRows = 256;  // that stay in the cache for each column's turn
  const int last = job.rank - 1;
  const int row_axis = std::max(last - 1, 0);
  const std::int64_t full_width = job.sizes[last];
  std::array<std::int64_t, kMaxRank> index{};
  index[last] = begin;
  while (begin < end) {
    for (int axis = last; axis > 0; --axis) {
      if (index[axis] < job.sizes[axis]) continue;
      index[axis - 1] += index[axis] / job.sizes[axis];
      index[axis] %= job.sizes[axis];
    }
    const T* source =
        input + std::inner_product(job.strides, job.strides + job.rank, index.begin(), job.offset);
    const std::int64_t width = std::min(end - begin, full_width - index[last]);
    const bool is_whole_row = last > 0 && width == full_width;
    const std::int64_t rows =
        is_whole_row
            ? std::min({(end - begin) / width, job.sizes[row_axis] - index[row_axis], kMostRows})
            : 1;
    copy_strided_rows(source, rows > 1 ? job.strides[row_axis] : 0, job.strides[last], rows, width,
                      output);
    output += rows * width;
    begin += rows * width;
    index[last] += rows * width;
  }
}

}  // namespace layer_bench::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
