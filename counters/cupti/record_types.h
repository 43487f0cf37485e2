#pragma once

#include <cupti_activity.h>

#include <cstdint>
#include <span>

namespace layer_bench::cupti {

// Later versions of each record only add fields at its end, so these serve from CUDA 12.8 on.
using KernelRecord = CUpti_ActivityKernel9;
using MemsetRecord = CUpti_ActivityMemset4;
using CopyRecord = CUpti_ActivityMemcpy6;

void for_each_record(std::span<std::uint8_t> buffer, const auto& visit) {
  CUpti_Activity* record = nullptr;
  while (cuptiActivityGetNextRecord(buffer.data(), buffer.size(), &record) == CUPTI_SUCCESS) {
    visit(*record);
  }
}

}  // namespace layer_bench::cupti
