// CUPTI's activity tracing.
#include <cupti_activity.h>

#include <cstring>
#include <set>
#include <utility>
#include <variant>

#include "tests/doubles/gpu/state.h"

namespace layer_bench::gpu_double {
namespace {

#if CUPTI_API_VERSION >= 130000
using KernelRecord = CUpti_ActivityKernel10;
#else
using KernelRecord = CUpti_ActivityKernel9;
#endif

CUpti_BuffersCallbackRequestFunc request_buffer = nullptr;
CUpti_BuffersCallbackCompleteFunc return_buffer = nullptr;
std::vector<std::variant<KernelRecord, CUpti_ActivityMemset4, CUpti_ActivityMemcpy6>> records;
std::set<CUpti_ActivityKind> enabled;
std::size_t dropped = 0;

template <class Record>
void add_record(CUpti_ActivityKind kind, const Launch& launch, Record record = {}) {
  if (!enabled.contains(kind)) return;
  record.kind = kind;
  record.correlationId = records.size() + 1;
  record.start = launch.start;
  record.end = launch.end;
  records.emplace_back(record);
}

void trace(const Launch& launch) {
  if (has_fault("dropped_records")) {
    ++dropped;
  } else if (launch.kind == Launch::Kind::kMemset) {
    add_record<CUpti_ActivityMemset4>(CUPTI_ACTIVITY_KIND_MEMSET, launch);
  } else if (launch.kind == Launch::Kind::kCopy) {
    add_record<CUpti_ActivityMemcpy6>(CUPTI_ACTIVITY_KIND_MEMCPY, launch);
  } else {
    KernelRecord record{};
    record.name = launch.name;
    record.gridX = static_cast<int>(launch.blocks);
    record.blockX = static_cast<int>(launch.threads);
    record.gridY = record.gridZ = record.blockY = record.blockZ = 1;
    record.registersPerThread = 40;
    record.staticSharedMemory = 512;
    add_record(CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL, launch, record);
  }
}

}  // namespace

extern "C" {

CUptiResult cuptiActivityRegisterCallbacks(CUpti_BuffersCallbackRequestFunc request,
                                           CUpti_BuffersCallbackCompleteFunc complete) {
  if (has_fault("attached_profiler")) return CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED;
  state().is_cupti_attached = true;
  request_buffer = request;
  return_buffer = complete;
  return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityEnable(CUpti_ActivityKind kind) {
  require(request_buffer != nullptr, "tracing began before its callbacks were registered");
  require(!state().profiler, "traced while the Range Profiler was enabled");
  require(kind != CUPTI_ACTIVITY_KIND_KERNEL, "this kind of tracing serialises kernels");
  enabled.insert(kind);
  state().tracer = trace;
  return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityDisable(CUpti_ActivityKind kind) {
  enabled.erase(kind);
  if (enabled.empty()) state().tracer = nullptr;
  return CUPTI_SUCCESS;
}

// Records come in no promised order, so here the last comes first, each in a buffer of its own.
CUptiResult cuptiActivityFlushAll(std::uint32_t /*flags*/) {
  require(!state().has_pending_work, "the trace was flushed before its kernels had ended");
  for (; !records.empty(); records.pop_back()) {
    std::uint8_t* buffer = nullptr;
    std::size_t size = 0;
    std::size_t most_records = 0;
    request_buffer(&buffer, &size, &most_records);
    require(reinterpret_cast<std::uintptr_t>(buffer) % 8 == 0, "a trace buffer is misaligned");
    std::visit(
        [&](const auto& record) {
          std::memcpy(buffer, &record, sizeof record);
          return_buffer(nullptr, 0, buffer, size, sizeof record);
        },
        records.back());
  }
  return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityGetNextRecord(std::uint8_t* buffer, std::size_t filled,
                                       CUpti_Activity** record) {
  if (*record != nullptr || filled == 0) return CUPTI_ERROR_MAX_LIMIT_REACHED;
  *record = reinterpret_cast<CUpti_Activity*>(buffer);
  return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityGetNumDroppedRecords(CUcontext /*context*/, std::uint32_t /*stream*/,
                                              std::size_t* count) {
  *count = std::exchange(dropped, 0);
  return CUPTI_SUCCESS;
}

}  // extern "C"
}  // namespace layer_bench::gpu_double
