#include "layers/cpu/kernels/kernels.h"
#include "layers/kernels/portable.h"
#include "support/machine.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "layers/cpu/kernels/copies.cpp"
#include <hwy/foreach_target.h>

#include "layers/cpu/kernels/loops-inl.h"
#include "layers/cpu/kernels/strided-inl.h"

HWY_BEFORE_NAMESPACE();
namespace layer_bench::cpu::HWY_NAMESPACE {
namespace {

// A piece of the joined matrix.
struct Tile {
  std::int64_t top;
  std::int64_t rows;
  std::int64_t left;
  std::int64_t right;
};

template <class Word>
void interleave_tile(const Interleave& job, const Binding& binding, const Tile& tile) {
  const std::int64_t whole_width = job.starts.back();
  std::size_t part = std::ranges::upper_bound(job.starts, tile.left) - job.starts.begin() - 1;
  for (; job.starts[part] < tile.right; ++part) {
    const std::int64_t part_width = job.starts[part + 1] - job.starts[part];
    const std::int64_t left = std::max(tile.left, job.starts[part]);
    const std::int64_t width = std::min(tile.right, job.starts[part + 1]) - left;
    const std::int64_t in_whole = (tile.top * whole_width) + left;
    const std::int64_t in_part = (tile.top * part_width) + left - job.starts[part];
    if (job.joins) {
      copy_rows(static_cast<const Word*>(binding.inputs[part]) + in_part, part_width,
                static_cast<Word*>(binding.outputs[0]) + in_whole, whole_width, tile.rows, width);
    } else {
      copy_rows(static_cast<const Word*>(binding.inputs[0]) + in_whole, whole_width,
                static_cast<Word*>(binding.outputs[part]) + in_part, part_width, tile.rows, width);
    }
  }
}

void run_copy(const StridedCopy& job, const Binding& binding) {
  if (transpose_in_blocks(job, binding)) return;
  const std::int64_t read_each =
      std::min(kCacheLine, std::abs(job.strides[job.rank - 1]) * job.element_bytes);
  visit_word(job.element_bytes, [&]<class Word>(Word /*type*/) {
    const auto* input = static_cast<const Word*>(binding.inputs[0]);
    auto* output = static_cast<Word*>(binding.outputs[0]);
    const std::int64_t elements = job.elements();
    in_parallel(elements, elements * (read_each + job.element_bytes),
                [&](std::int64_t begin, std::int64_t end) {
                  copy_range(job, input, begin, end, output + begin);
                });
  });
}

// The parts take turns at a tile, which stays in the first-level cache. The smaller it is, the more
// the writes follow each other, which prefetchers need.
void run_interleave(const Interleave& job, const Binding& binding) {
  constexpr std::int64_t kBytesOfATurn = 256;
  constexpr std::int64_t kMostBytes = 16 * 1024;
  const std::int64_t width = job.starts.back();
  const std::int64_t tile_bytes =
      std::min(kMostBytes, (std::ssize(job.starts) - 1) * kBytesOfATurn);
  const std::int64_t tile_rows = divide_rounding_up(tile_bytes, width * job.element_bytes);
  const std::int64_t tile_width = kMostBytes / job.element_bytes;
  const std::int64_t across = divide_rounding_up(width, tile_width);
  visit_word(job.element_bytes, [&]<class Word>(Word /*type*/) {
    const auto do_tile = [&](std::int64_t tile) {
      const std::int64_t band = quotient(tile, across);
      const std::int64_t top = band * tile_rows;
      const std::int64_t left = (tile - (band * across)) * tile_width;
      interleave_tile<Word>(
          job, binding,
          {top, std::min(tile_rows, job.rows - top), left, std::min(width, left + tile_width)});
    };
    for_each_in_parallel(divide_rounding_up(job.rows, tile_rows) * across,
                         2 * job.rows * width * job.element_bytes, do_tile);
  });
}

void run_index_select(const IndexSelect& job, const Binding& binding) {
  const auto* indices = static_cast<const std::int64_t*>(binding.inputs[1]);
  const std::int64_t slices = job.outer * job.picks;
  visit_word(job.element_bytes, [&]<class Word>(Word /*type*/) {
    const auto* input = static_cast<const Word*>(binding.inputs[0]);
    auto* output = static_cast<Word*>(binding.outputs[0]);
    const auto copy_slice = [&](std::int64_t slice) {
      const std::int64_t outer = quotient(slice, job.picks);
      const std::int64_t index = indices[slice - (outer * job.picks)];
      const std::int64_t source = ((outer + (index < 0 ? 1 : 0)) * job.choices) + index;
      copy_rows(input + (source * job.width), 0, output + (slice * job.width), 0, 1, job.width);
    };
    for_each_in_parallel(slices, 2 * slices * job.width * job.element_bytes, copy_slice);
  });
}

}  // namespace
}  // namespace layer_bench::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace layer_bench::cpu {

void CpuKernels::launch(const StridedCopy& job, const Binding& binding) const {
  HWY_EXPORT_AND_DYNAMIC_DISPATCH_T(run_copy)(job, binding);
}

void CpuKernels::launch(const Interleave& job, const Binding& binding) const {
  HWY_EXPORT_AND_DYNAMIC_DISPATCH_T(run_interleave)(job, binding);
}

void CpuKernels::launch(const IndexSelect& job, const Binding& binding) const {
  HWY_EXPORT_AND_DYNAMIC_DISPATCH_T(run_index_select)(job, binding);
}

}  // namespace layer_bench::cpu
#endif
