#include <type_traits>

#include "layers/cpu/kernels/kernels.h"
#include "layers/storage.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "layers/cpu/kernels/convert.cpp"
#include <hwy/foreach_target.h>

#include "layers/cpu/kernels/loops-inl.h"

HWY_BEFORE_NAMESPACE();
namespace layer_bench::cpu::HWY_NAMESPACE {
namespace {

// Each side is as wide as the host computes it in before they meet.
void run_conversion(const Conversion& job, const Binding& binding) {
  visit_storage(job.from, [&]<class From>(From /*type*/) {
    visit_storage(job.to, [&]<class To>(To /*type*/) {
      const auto* input = static_cast<const From*>(binding.inputs[0]);
      auto* output = static_cast<To*>(binding.outputs[0]);
      const auto convert_part = [=](std::int64_t begin, std::int64_t end) {
        if constexpr (std::is_same_v<From, RealFor<To>> || std::is_same_v<To, RealFor<From>>) {
          convert(input + begin, output + begin, end - begin);
        } else {
          for (std::int64_t i = begin; i < end; ++i) {
            output[i] =
                static_cast<To>(static_cast<RealFor<To>>(static_cast<RealFor<From>>(input[i])));
          }
        }
      };
      in_parallel(job.elements, job.elements * std::int64_t{sizeof(From) + sizeof(To)},
                  convert_part);
    });
  });
}

}  // namespace
}  // namespace layer_bench::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace layer_bench::cpu {

void CpuKernels::launch(const Conversion& job, const Binding& binding) const {
  HWY_EXPORT_AND_DYNAMIC_DISPATCH_T(run_conversion)(job, binding);
}

}  // namespace layer_bench::cpu
#endif
