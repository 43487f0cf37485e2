#include "counters/cupti/range_profiler.h"

#include <cupti_range_profiler.h>
#include <cupti_target.h>

#include <array>
#include <utility>

#include "counters/cupti/call.h"

namespace layer_bench::cupti {
namespace {

void expect_support(int gpu_ordinal) {
  const auto support =
      LB_CUPTI_CALL(cuptiProfilerDeviceSupported, CUpti_Profiler_DeviceSupported_Params, api,
                    .cuDevice = gpu_ordinal, .api = CUPTI_PROFILER_RANGE_PROFILING);
  if (support.isSupported == CUPTI_PROFILER_CONFIGURATION_SUPPORTED) return;
  const std::array causes{
      std::pair(support.vGpu, CUPTI_ERROR_VIRTUALIZED_DEVICE_NOT_SUPPORTED),
      std::pair(support.wsl, CUPTI_ERROR_WSL_DEVICE_NOT_SUPPORTED),
      std::pair(support.confidentialCompute, CUPTI_ERROR_CONFIDENTIAL_COMPUTING_NOT_SUPPORTED),
      std::pair(support.sli, CUPTI_ERROR_SLI_DEVICE_NOT_SUPPORTED),
      std::pair(support.cmp, CUPTI_ERROR_CMP_DEVICE_NOT_SUPPORTED)};
  for (const auto& [level, status] : causes) {
    if (level == CUPTI_PROFILER_CONFIGURATION_UNSUPPORTED ||
        level == CUPTI_PROFILER_CONFIGURATION_DISABLED) {
      check(status, "cuptiProfilerDeviceSupported");
    }
  }
  check(CUPTI_ERROR_NOT_SUPPORTED, "cuptiProfilerDeviceSupported");
}

std::vector<std::uint8_t> available_counters() {
  std::vector<std::uint8_t> image(LB_CUPTI_CALL(cuptiProfilerGetCounterAvailability,
                                                CUpti_Profiler_GetCounterAvailability_Params,
                                                pCounterAvailabilityImage)
                                      .counterAvailabilityImageSize);
  LB_CUPTI_CALL(cuptiProfilerGetCounterAvailability, CUpti_Profiler_GetCounterAvailability_Params,
                pCounterAvailabilityImage, .counterAvailabilityImageSize = image.size(),
                .pCounterAvailabilityImage = image.data());
  return image;
}

void disable(CUpti_RangeProfiler_Object* profiler) {
  CUpti_RangeProfiler_Disable_Params params{
      .structSize =
          CUPTI_PROFILER_STRUCT_SIZE(CUpti_RangeProfiler_Disable_Params, pRangeProfilerObject),
      .pRangeProfilerObject = profiler};
  cuptiRangeProfilerDisable(&params);
}

}  // namespace

Chip start_profiling(int gpu_ordinal) {
  LB_CUPTI_CALL(cuptiProfilerInitialize, CUpti_Profiler_Initialize_Params, pPriv);
  expect_support(gpu_ordinal);
  return {.name = LB_CUPTI_CALL(cuptiDeviceGetChipName, CUpti_Device_GetChipName_Params, pChipName,
                                .deviceIndex = static_cast<std::size_t>(gpu_ordinal))
                      .pChipName,
          .availability = available_counters()};
}

RangeProfiler::RangeProfiler()
    : profiler_(LB_CUPTI_CALL(cuptiRangeProfilerEnable, CUpti_RangeProfiler_Enable_Params,
                              pRangeProfilerObject)
                    .pRangeProfilerObject,
                disable) {}

std::vector<std::uint8_t> RangeProfiler::count(const MetricConfig& config, std::size_t kernels,
                                               const std::function<void()>& work) {
  configure(config, kernels);
  for (int pass = 1; !run_pass(work); ++pass) {
    if (pass > config.passes()) throw Failure("CUPTI asks for more passes than it planned");
  }
  const auto decoded =
      LB_CUPTI_CALL(cuptiRangeProfilerDecodeData, CUpti_RangeProfiler_DecodeData_Params,
                    numOfRangeDropped, .pRangeProfilerObject = profiler_.get());
  const auto found = LB_CUPTI_CALL(cuptiRangeProfilerGetCounterDataInfo,
                                   CUpti_RangeProfiler_GetCounterDataInfo_Params, numTotalRanges,
                                   .pCounterDataImage = counter_image_.data(),
                                   .counterDataImageSize = counter_image_.size());
  if (decoded.numOfRangeDropped > 0 || found.numTotalRanges != kernels) {
    throw Failure(
        "CUPTI's counters do not cover the layer's kernels one for one; see that no other program "
        "is profiling this GPU");
  }
  return counter_image_;
}

// Each kernel is a range of its own. We replay the layer ourselves, since CUPTI's own replay would
// leave the caches as the pass before had filled them.
void RangeProfiler::configure(const MetricConfig& config, std::size_t ranges) {
  std::vector<const char*> names = config.name_pointers();
  counter_image_.assign(
      LB_CUPTI_CALL(cuptiRangeProfilerGetCounterDataSize,
                    CUpti_RangeProfiler_GetCounterDataSize_Params, counterDataSize,
                    .pRangeProfilerObject = profiler_.get(), .pMetricNames = names.data(),
                    .numMetrics = names.size(), .maxNumOfRanges = ranges,
                    .maxNumRangeTreeNodes = static_cast<std::uint32_t>(ranges))
          .counterDataSize,
      0);
  LB_CUPTI_CALL(cuptiRangeProfilerCounterDataImageInitialize,
                CUpti_RangeProfiler_CounterDataImage_Initialize_Params, pCounterData,
                .pRangeProfilerObject = profiler_.get(), .counterDataSize = counter_image_.size(),
                .pCounterData = counter_image_.data());
  LB_CUPTI_CALL(cuptiRangeProfilerSetConfig, CUpti_RangeProfiler_SetConfig_Params,
                targetNestingLevel, .pRangeProfilerObject = profiler_.get(),
                .configSize = config.image().size(), .pConfig = config.image().data(),
                .counterDataImageSize = counter_image_.size(),
                .pCounterDataImage = counter_image_.data(), .range = CUPTI_AutoRange,
                .replayMode = CUPTI_UserReplay, .maxRangesPerPass = ranges, .numNestingLevels = 1,
                .minNestingLevel = 1, .passIndex = 0, .targetNestingLevel = 1);
}

// True if that was the last.
bool RangeProfiler::run_pass(const std::function<void()>& work) {
  const auto stop = [&] {
    return LB_CUPTI_CALL(cuptiRangeProfilerStop, CUpti_RangeProfiler_Stop_Params,
                         isAllPassSubmitted, .pRangeProfilerObject = profiler_.get());
  };
  LB_CUPTI_CALL(cuptiRangeProfilerStart, CUpti_RangeProfiler_Start_Params, pRangeProfilerObject,
                .pRangeProfilerObject = profiler_.get());
  try {
    work();
  } catch (...) {
    stop();
    throw;
  }
  return stop().isAllPassSubmitted != 0;
}

}  // namespace layer_bench::cupti
