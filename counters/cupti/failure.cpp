#include "counters/cupti/failure.h"

#include <fmt/format.h>

namespace layer_bench::cupti {
namespace {

// Null for a status that users can do nothing about.
const char* explanation_of(CUptiResult status) {
  switch (status) {
    case CUPTI_ERROR_INSUFFICIENT_PRIVILEGES:
      return "this user may not read the GPU's counters; run as root, give a container "
             "--cap-add SYS_ADMIN, or load the driver with NVreg_RestrictProfilingToAdminUsers=0";
    case CUPTI_ERROR_HARDWARE_BUSY:
      return "another program is using the GPU's counters; stop it, or for DCGM run "
             "'dcgmi profile --pause'";
    case CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED:
      return "a profiler or a debugger is attached; run without it, or give --counters=off";
    case CUPTI_ERROR_VIRTUALIZED_DEVICE_NOT_SUPPORTED:
    case CUPTI_ERROR_VIRTUALIZED_DEVICE_INSUFFICIENT_PRIVILEGES:
      return "this is a vGPU with profiling off; the host's administrator can set "
             "enable_profiling=1 for it";
    case CUPTI_ERROR_MIG_DEVICE_NOT_SUPPORTED:
      return "CUPTI cannot profile this MIG instance; use a whole GPU";
    case CUPTI_ERROR_CONFIDENTIAL_COMPUTING_NOT_SUPPORTED:
      return "confidential computing hides the GPU's counters; its devtools mode shows them";
    case CUPTI_ERROR_WSL_DEVICE_NOT_SUPPORTED:
      return "WSL2 hides the GPU's counters; they need Windows 11, and access for all users in the "
             "NVIDIA Control Panel";
    case CUPTI_ERROR_SLI_DEVICE_NOT_SUPPORTED:
      return "CUPTI cannot profile GPUs in SLI; switch that off";
    case CUPTI_ERROR_CMP_DEVICE_NOT_SUPPORTED:
      return "mining processors have no counters";
    case CUPTI_ERROR_NOT_SUPPORTED:
      return "this CUPTI does not support the GPU; use the one from the CUDA that the driver is "
             "for";
    default:
      return nullptr;
  }
}

}  // namespace

void check(CUptiResult status, const char* call) {
  if (status == CUPTI_SUCCESS) return;
  if (const char* explanation = explanation_of(status)) throw Failure(explanation);
  const char* name = "an unknown status";
  cuptiGetResultString(status, &name);
  throw Failure(fmt::format("{} gave {}", call, name));
}

}  // namespace layer_bench::cupti
