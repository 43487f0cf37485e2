#include <atomic>
#include <functional>
#include <span>

#include "layers/cpu/kernels/kernels.h"
#include "layers/kernels/portable.h"
#include "layers/storage.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "layers/cpu/kernels/nms.cpp"
#include <hwy/foreach_target.h>

#include "layers/cpu/kernels/loops-inl.h"

HWY_BEFORE_NAMESPACE();
namespace layer_bench::cpu::HWY_NAMESPACE {
namespace {

// Blanks the output, and gives the keys of the boxes above the threshold, in any order.
template <class T>
std::span<std::uint64_t> find_valid(const Suppression& job, const Box<T>* input, Box<T>* output,
                                    std::uint64_t* keys) {
  constexpr std::int64_t kBatch = 1024;  // boxes whose keys take their places together
  std::atomic<std::size_t> count = 0;
  const auto scan = [&](std::int64_t begin, std::int64_t end) {
    std::array<std::uint64_t, kBatch> found;
    std::size_t size = 0;
    for (std::int64_t box = begin; box < end; ++box) {
      const auto score = static_cast<float>(input[box].score);
      if (score > job.threshold) found[size++] = rank_key(score, box);
    }
    std::copy_n(found.begin(), size, keys + count.fetch_add(size));
    const auto blank = static_cast<T>(-1.0F);
    std::fill(output + begin, output + end, Box<T>{blank, blank, blank, blank, blank, blank});
  };
  in_parallel(job.boxes, 2 * job.boxes * std::int64_t{sizeof(Box<T>)},
              [&](std::int64_t begin, std::int64_t end) {
                for (; begin < end; begin += kBatch) scan(begin, std::min(end, begin + kBatch));
              });
  return {keys, count.load()};
}

template <class T>
void suppress(const Suppression& job, const Box<T>* input, Box<T>* output, std::uint64_t* keys) {
  const std::span valid = find_valid(job, input, output, keys);
  const std::span best = valid.first(std::min(job.top_k, std::ssize(valid)));
  std::ranges::partial_sort(valid, valid.begin() + std::ssize(best), std::greater());
  Box<T>* kept_end = output;
  for (const std::uint64_t key : best) {
    const Box<T>& box = input[box_of(key)];
    const auto hides_it = [&](const Box<T>& kept) {
      return overlap_too_much<RealFor<T>>(box, kept, job.overlap);
    };
    if (std::none_of(output, kept_end, hides_it)) *kept_end++ = box;
  }
}

void run_suppression(const Suppression& job, const Binding& binding) {
  visit_real_storage(job.dtype, [&]<class T>(T /*type*/) {
    for (std::int64_t start = 0; start < job.images * job.boxes; start += job.boxes) {
      suppress(job, static_cast<const Box<T>*>(binding.inputs[0]) + start,
               static_cast<Box<T>*>(binding.outputs[0]) + start,
               static_cast<std::uint64_t*>(binding.workspace));
    }
  });
}

}  // namespace
}  // namespace layer_bench::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace layer_bench::cpu {

void CpuKernels::launch(const Suppression& job, const Binding& binding) const {
  HWY_EXPORT_AND_DYNAMIC_DISPATCH_T(run_suppression)(job, binding);
}

}  // namespace layer_bench::cpu
#endif
