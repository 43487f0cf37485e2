// CUPTI's Range Profiler, which insists on the order of its calls. The real host library still
// checks the metrics and schedules the passes.
#include <cupti_profiler_host.h>
#include <cupti_range_profiler.h>
#include <cupti_target.h>

#include <array>
#include <cmath>

#include "tests/doubles/gpu/state.h"

// Starts a function of the profiler, which may be called only in that phase. It is CUDA 13.0's,
// whose argument has that many bytes, whatever header the program and the double were built with.
#define EXPECT_CALL_IN(allowed, bytes)                                     \
  if (params->structSize != (bytes)) return CUPTI_ERROR_INVALID_PARAMETER; \
  require(allowed, (std::string(__func__) + " came out of order").c_str())

namespace layer_bench::gpu_double {
namespace {

enum class Phase : std::uint8_t { kOff, kReady, kEnabled, kConfigured, kInPass, kSubmitted };

Phase phase = Phase::kOff;
const std::uint8_t* initialised_image = nullptr;
std::size_t passes_left = 0;
std::size_t most_ranges = 0;
std::vector<Launch> ranges;

// The second and the fourth sample are outliers.
double value_of(std::string_view metric, std::size_t range) {
  const Launch& launch = ranges.at(range);
  constexpr std::array kScatter{1.0, 9.0, 1.25, 0.125, 0.75};
  if (metric.starts_with("dram__") && has_fault("nan")) return NAN;
  if (metric.starts_with("dram__bytes_read")) {
    return launch.is_cold ? 1e6 * kScatter.at(range * kScatter.size() / ranges.size()) : 0;
  }
  if (metric.starts_with("gpu__time")) return 10.0 * launch.threads;
  if (metric.starts_with("sm__warps_active")) return launch.threads / 8.0;
  return metric.starts_with("sm__ops_path") ? 5000 : 100;
}

}  // namespace

extern "C" {

CUptiResult cuptiProfilerInitialize(CUpti_Profiler_Initialize_Params* params) {
  EXPECT_CALL_IN(true, 16);
  if (has_fault("denied")) return CUPTI_ERROR_INSUFFICIENT_PRIVILEGES;
  state().is_cupti_attached = true;
  phase = Phase::kReady;
  return CUPTI_SUCCESS;
}

CUptiResult cuptiProfilerDeviceSupported(CUpti_Profiler_DeviceSupported_Params* params) {
  EXPECT_CALL_IN(phase == Phase::kReady, 52);
  params->isSupported = params->vGpu = has_fault("vgpu") ? CUPTI_PROFILER_CONFIGURATION_DISABLED
                                                         : CUPTI_PROFILER_CONFIGURATION_SUPPORTED;
  return CUPTI_SUCCESS;
}

CUptiResult cuptiDeviceGetChipName(CUpti_Device_GetChipName_Params* params) {
  EXPECT_CALL_IN(phase == Phase::kReady, 32);
  params->pChipName = has_fault("no_dram_counters") ? "GA10B" : chip_name();
  return CUPTI_SUCCESS;
}

CUptiResult cuptiProfilerGetCounterAvailability(
    CUpti_Profiler_GetCounterAvailability_Params* params) {
  EXPECT_CALL_IN(phase == Phase::kReady, 40);
  params->counterAvailabilityImageSize = 0;
  return has_fault("mig") ? CUPTI_ERROR_MIG_DEVICE_NOT_SUPPORTED : CUPTI_SUCCESS;
}

CUptiResult cuptiRangeProfilerEnable(CUpti_RangeProfiler_Enable_Params* params) {
  EXPECT_CALL_IN(phase == Phase::kReady && !state().tracer, 32);
  params->pRangeProfilerObject = reinterpret_cast<CUpti_RangeProfiler_Object*>(&phase);
  phase = Phase::kEnabled;
  state().profiler = [](const Launch& launch) {
    if (phase == Phase::kInPass) ranges.push_back(launch);
  };
  return CUPTI_SUCCESS;
}

CUptiResult cuptiRangeProfilerDisable(CUpti_RangeProfiler_Disable_Params* params) {
  EXPECT_CALL_IN(phase >= Phase::kEnabled && phase != Phase::kInPass, 24);
  phase = Phase::kReady;
  state().profiler = nullptr;
  return CUPTI_SUCCESS;
}

CUptiResult cuptiRangeProfilerGetCounterDataSize(
    CUpti_RangeProfiler_GetCounterDataSize_Params* params) {
  EXPECT_CALL_IN(phase == Phase::kEnabled, 64);
  require(params->maxNumRangeTreeNodes >= params->maxNumOfRanges, "too few tree nodes");
  params->counterDataSize = 64;
  return CUPTI_SUCCESS;
}

CUptiResult cuptiRangeProfilerCounterDataImageInitialize(
    CUpti_RangeProfiler_CounterDataImage_Initialize_Params* params) {
  EXPECT_CALL_IN(phase == Phase::kEnabled, 40);
  initialised_image = params->pCounterData;
  return CUPTI_SUCCESS;
}

CUptiResult cuptiRangeProfilerSetConfig(CUpti_RangeProfiler_SetConfig_Params* params) {
  EXPECT_CALL_IN(phase == Phase::kEnabled && params->pCounterDataImage == initialised_image, 90);
  require(params->range == CUPTI_AutoRange && params->replayMode == CUPTI_UserReplay &&
              params->numNestingLevels == 1 && params->minNestingLevel == 1,
          "the double knows no other mode of profiling");
  if (has_fault("busy")) return CUPTI_ERROR_HARDWARE_BUSY;
  CUpti_Profiler_Host_GetNumOfPasses_Params schedule{
      .structSize =
          CUPTI_PROFILER_STRUCT_SIZE(CUpti_Profiler_Host_GetNumOfPasses_Params, numOfPasses),
      .configImageSize = params->configSize,
      .pConfigImage = const_cast<std::uint8_t*>(params->pConfig)};
  const CUptiResult status = cuptiProfilerHostGetNumOfPasses(&schedule);
  passes_left = schedule.numOfPasses;
  most_ranges = has_fault("dropped_ranges") ? 0 : params->maxRangesPerPass;
  initialised_image = nullptr;
  phase = Phase::kConfigured;
  return status;
}

CUptiResult cuptiRangeProfilerStart(CUpti_RangeProfiler_Start_Params* params) {
  EXPECT_CALL_IN(phase == Phase::kConfigured && !state().has_pending_work, 24);
  ranges.clear();
  phase = Phase::kInPass;
  return CUPTI_SUCCESS;
}

CUptiResult cuptiRangeProfilerStop(CUpti_RangeProfiler_Stop_Params* params) {
  EXPECT_CALL_IN(phase == Phase::kInPass, 41);
  params->isAllPassSubmitted = --passes_left == 0 ? 1 : 0;
  phase = passes_left == 0 ? Phase::kSubmitted : Phase::kConfigured;
  return CUPTI_SUCCESS;
}

CUptiResult cuptiRangeProfilerDecodeData(CUpti_RangeProfiler_DecodeData_Params* params) {
  EXPECT_CALL_IN(phase == Phase::kSubmitted, 32);
  params->numOfRangeDropped = ranges.size() - std::min(ranges.size(), most_ranges);
  phase = Phase::kEnabled;
  return CUPTI_SUCCESS;
}

CUptiResult cuptiRangeProfilerGetCounterDataInfo(
    CUpti_RangeProfiler_GetCounterDataInfo_Params* params) {
  EXPECT_CALL_IN(phase == Phase::kEnabled, 40);
  params->numTotalRanges = std::min(ranges.size(), most_ranges);
  return CUPTI_SUCCESS;
}

CUptiResult cuptiProfilerHostEvaluateToGpuValues(
    CUpti_Profiler_Host_EvaluateToGpuValues_Params* params) {
  EXPECT_CALL_IN(phase == Phase::kReady, 72);
  for (std::size_t i = 0; i < params->numMetrics; ++i) {
    params->pMetricValues[i] = value_of(params->ppMetricNames[i], params->rangeIndex);
  }
  return CUPTI_SUCCESS;
}

}  // extern "C"
}  // namespace layer_bench::gpu_double
