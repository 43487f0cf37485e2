#include "counters/cupti/activity_records.h"

#include <algorithm>

#include "counters/cupti/record_types.h"

namespace layer_bench::cupti {
namespace {

KernelLaunch launch_of(const KernelRecord& record) {
  return {.name = record.name == nullptr ? "" : record.name,
          .grid = {record.gridX, record.gridY, record.gridZ},
          .block = {record.blockX, record.blockY, record.blockZ},
          .registers = record.registersPerThread,
          .shared_bytes = record.staticSharedMemory + record.dynamicSharedMemory};
}

// A record whose times are 0 was handed over before its work had ended.
Operation& add(const auto& record, Activity& activity) {
  if (record.start == 0 || record.end < record.start) ++activity.lost_records;
  return activity.operations.emplace_back(std::nullopt, record.start, record.end,
                                          record.correlationId);
}

}  // namespace

double busy_seconds(std::vector<Operation> operations) {
  std::ranges::sort(operations, {}, &Operation::start);
  std::uint64_t nanoseconds = 0;
  std::uint64_t counted_until = 0;
  for (const Operation& operation : operations) {
    if (operation.end <= counted_until) continue;
    nanoseconds += operation.end - std::max(operation.start, counted_until);
    counted_until = operation.end;
  }
  return static_cast<double>(nanoseconds) / 1e9;
}

void read_records(std::span<std::uint8_t> buffer, Activity& activity) {
  for_each_record(buffer, [&](const CUpti_Activity& record) {
    if (record.kind == CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL) {
      const auto& kernel = reinterpret_cast<const KernelRecord&>(record);
      add(kernel, activity).kernel = launch_of(kernel);
    } else if (record.kind == CUPTI_ACTIVITY_KIND_MEMSET) {
      add(reinterpret_cast<const MemsetRecord&>(record), activity);
    } else if (record.kind == CUPTI_ACTIVITY_KIND_MEMCPY) {
      add(reinterpret_cast<const CopyRecord&>(record), activity);
    }
  });
  std::ranges::stable_sort(activity.operations, {}, &Operation::launch_order);
}

}  // namespace layer_bench::cupti
