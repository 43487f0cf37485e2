#include <functional>

#include "layers/cpu/kernels/kernels.h"
#include "layers/kernels/portable.h"
#include "layers/storage.h"
#include "support/machine.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "layers/cpu/kernels/indexing.cpp"
#include <hwy/foreach_target.h>

#include "layers/cpu/kernels/loops-inl.h"
#include "layers/cpu/kernels/strided-inl.h"

HWY_BEFORE_NAMESPACE();
namespace layer_bench::cpu::HWY_NAMESPACE {
namespace {

// Calls `visit(pick, start)` for picks [begin, end), with the start of each in the data.
void for_each_pick(const IndexedCopy& job, const Binding& binding, std::int64_t begin,
                   std::int64_t end, const auto& visit) {
  const auto* indices = static_cast<const std::int64_t*>(binding.inputs[1]);
  const std::int64_t run = job.bases.sizes[job.bases.rank - 1];
  const std::int64_t step = job.bases.strides[job.bases.rank - 1];
  while (begin < end) {
    const std::int64_t stop = std::min(end, (quotient(begin, run) + 1) * run);
    for (std::int64_t base = job.bases.source_of(begin); begin < stop; ++begin, base += step) {
      visit(begin, base + reach_of(job, indices, begin));
    }
  }
}

// Calls `copy(word, pick, start)` with a value of the type that the job moves.
void copy_picks(const IndexedCopy& job, const Binding& binding, const auto& copy) {
  visit_word(job.element_bytes, [&](auto word) {
    in_parallel(job.picks, job.picks * (kCacheLine + (2 * job.width * job.element_bytes)),
                [&](std::int64_t begin, std::int64_t end) {
                  for_each_pick(job, binding, begin, end, std::bind_front(copy, word));
                });
  });
}

template <class Word>
void copy_words(const void* from, std::int64_t first, void* to, std::int64_t place,
                std::int64_t width) {
  const Word* source = static_cast<const Word*>(from) + first;
  Word* target = static_cast<Word*>(to) + place;
  if (width > 1) return copy_rows(source, 0, target, 0, 1, width);
  *target = *source;
}

void run_indexed_copy(const IndexedCopy& job, const Binding& binding) {
  copy_picks(job, binding, [&]<class Word>(Word /*type*/, std::int64_t pick, std::int64_t start) {
    copy_words<Word>(binding.inputs[0], start, binding.outputs[0], pick * job.width, job.width);
  });
}

// Picks may meet, so the threads share out the columns.
template <class T, class Real = RealFor<T>>
void reduce_updates(const Scattering& job, const Binding& binding) {
  constexpr std::int64_t kColumns = 64;
  const IndexedCopy& places = job.places;
  const auto reduce_columns = [&](std::int64_t first, std::int64_t last) {
    const std::int64_t end = std::min(last * kColumns, places.width);
    for_each_pick(places, binding, 0, places.picks, [&](std::int64_t pick, std::int64_t start) {
      const T* updates = static_cast<const T*>(binding.inputs[2]) + (pick * places.width);
      T* output = static_cast<T*>(binding.outputs[0]) + start;
      for (std::int64_t i = first * kColumns; i < end; ++i) {
        output[i] = static_cast<T>(
            reduce_step(job.function, static_cast<Real>(output[i]), static_cast<Real>(updates[i])));
      }
    });
  };
  in_parallel(divide_rounding_up(places.width, kColumns),
              3 * places.picks * places.width * places.element_bytes, reduce_columns);
}

void run_updates(const Scattering& job, const Binding& binding) {
  if (job.reduces) {
    return visit_storage(job.dtype, [&]<class T>(T /*type*/) {
      if constexpr (sizeof(T) > 1) reduce_updates<T>(job, binding);
    });
  }
  const std::int64_t width = job.places.width;
  copy_picks(job.places, binding,
             [&]<class Word>(Word /*type*/, std::int64_t pick, std::int64_t start) {
               copy_words<Word>(binding.inputs[2], pick * width, binding.outputs[0], start, width);
             });
}

void run_compaction(const Compaction& job, const Binding& binding) {
  auto* output = static_cast<std::int64_t*>(binding.outputs[0]);
  std::int64_t found = 0;
  visit_storage(job.dtype, [&]<class T>(T /*type*/) {
    const auto* input = static_cast<const T*>(binding.inputs[0]);
    for (std::int64_t i = 0; i < job.elements && found < job.count; ++i) {
      if (static_cast<RealFor<T>>(input[i]) != 0) put_coordinates(job, i, output + found++);
    }
  });
  for (int axis = 0; axis < job.rank; ++axis) {
    std::fill_n(output + (axis * job.count) + found, job.count - found, 0);
  }
}

}  // namespace
}  // namespace layer_bench::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace layer_bench::cpu {

void CpuKernels::launch(const IndexedCopy& job, const Binding& binding) const {
  HWY_EXPORT_AND_DYNAMIC_DISPATCH_T(run_indexed_copy)(job, binding);
}

void CpuKernels::launch(const Scattering& job, const Binding& binding) const {
  launch(job.whole, binding);
  HWY_EXPORT_AND_DYNAMIC_DISPATCH_T(run_updates)(job, binding);
}

void CpuKernels::launch(const Compaction& job, const Binding& binding) const {
  HWY_EXPORT_AND_DYNAMIC_DISPATCH_T(run_compaction)(job, binding);
}

}  // namespace layer_bench::cpu
#endif
