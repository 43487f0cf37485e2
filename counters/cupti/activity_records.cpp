#include "counters/cupti/activity_records.h"

#include <algorithm>

#include "counters/cupti/record_types.h"

namespace layer_bench::cupti {
namespace {

// A record whose times are 0 was handed over before its work had ended.
template <class Record>
double seconds_of(const Record& record, Activity& activity) {
  if (record.start == 0 || record.end < record.start) ++activity.lost_records;
  return static_cast<double>(record.end - record.start) / 1e9;
}

TracedKernel kernel_of(const KernelRecord& record, Activity& activity) {
  return {.launch = {.name = record.name == nullptr ? "" : record.name,
                     .grid = {record.gridX, record.gridY, record.gridZ},
                     .block = {record.blockX, record.blockY, record.blockZ},
                     .registers = record.registersPerThread,
                     .shared_bytes = record.staticSharedMemory + record.dynamicSharedMemory},
          .seconds = seconds_of(record, activity),
          .launch_order = record.correlationId};
}

}  // namespace

void read_records(std::span<std::uint8_t> buffer, Activity& activity) {
  for_each_record(buffer, [&](const CUpti_Activity& record) {
    if (record.kind == CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL) {
      activity.kernels.push_back(kernel_of(reinterpret_cast<const KernelRecord&>(record), activity));
    } else if (record.kind == CUPTI_ACTIVITY_KIND_MEMSET) {
      activity.copy_seconds += seconds_of(reinterpret_cast<const MemsetRecord&>(record), activity);
    } else if (record.kind == CUPTI_ACTIVITY_KIND_MEMCPY) {
      activity.copy_seconds += seconds_of(reinterpret_cast<const CopyRecord&>(record), activity);
    }
  });
  std::ranges::stable_sort(activity.kernels, {}, &TracedKernel::launch_order);
}

}  // namespace layer_bench::cupti
