#include "counters/cupti/kernel_trace.h"

#include <algorithm>
#include <array>
#include <memory>
#include <mutex>
#include <utility>

#include "counters/cupti/failure.h"
#include "counters/cupti/raw_records.h"
#include "counters/cupti/record_types.h"
#include "counters/describe_kernel.h"
#include "counters/metrics.h"
#include "counters/plugin_adapter.h"
#include "layers/statistics.h"
#include "layers/wall_clock.h"

namespace layer_bench::cupti {
namespace {

constexpr std::array kKinds{CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL, CUPTI_ACTIVITY_KIND_MEMSET,
                            CUPTI_ACTIVITY_KIND_MEMCPY};

struct alignas(8) RecordBuffer {
  std::array<std::uint8_t, 1 << 16> bytes;
};

// CUPTI's callbacks take no context, and may come on a thread of its own.
std::mutex arrived_mutex;
Activity arrived;

void CUPTIAPI lend_buffer(std::uint8_t** buffer, std::size_t* size, std::size_t* most_records) {
  *buffer = std::make_unique<RecordBuffer>().release()->bytes.data();
  *size = sizeof(RecordBuffer);
  *most_records = 0;  // as many as fit
}

void CUPTIAPI take_buffer(CUcontext /*context*/, std::uint32_t /*stream*/, std::uint8_t* buffer,
                          std::size_t /*size*/, std::size_t filled) {
  const std::unique_ptr<RecordBuffer> owned(reinterpret_cast<RecordBuffer*>(buffer));
  const std::scoped_lock lock(arrived_mutex);
  read_records({buffer, filled}, arrived);
  save_activity_records({buffer, filled});
}

// Tracing slows every launch, so it is on only while one of these lives.
class Tracing {
 public:
  Tracing() {
    for (const CUpti_ActivityKind kind : kKinds) {
      check(cuptiActivityEnable(kind), "cuptiActivityEnable");
      enabled_.emplace_back(&kind, [kind](const void*) { cuptiActivityDisable(kind); });
    }
  }

  // All since the last call. The GPU must be idle.
  static Activity take() {
    check(cuptiActivityFlushAll(CUPTI_ACTIVITY_FLAG_FLUSH_FORCED), "cuptiActivityFlushAll");
    std::size_t dropped = 0;
    check(cuptiActivityGetNumDroppedRecords(nullptr, 0, &dropped),
          "cuptiActivityGetNumDroppedRecords");
    const std::scoped_lock lock(arrived_mutex);
    arrived.lost_records += static_cast<std::int64_t>(dropped);
    return std::exchange(arrived, {});
  }

 private:
  std::vector<std::shared_ptr<const void>> enabled_;
};

TracedRun trace_run(const LbHost& host) {
  expect_success(host.prepare(host.context));
  Tracing::take();
  const WallClock clock;
  run_and_wait(host);
  const double host_seconds = clock.seconds();
  return {.activity = Tracing::take(), .host_seconds = host_seconds};
}

double gpu_seconds_of(const TracedRun& run) {
  double seconds = run.activity.copy_seconds;
  for (const TracedKernel& kernel : run.activity.kernels) seconds += kernel.seconds;
  return seconds;
}

}  // namespace

void start_tracing() {
  check(cuptiActivityRegisterCallbacks(lend_buffer, take_buffer), "cuptiActivityRegisterCallbacks");
  const Tracing trial;
}

std::vector<TracedRun> trace_runs(const LbHost& host, int runs) {
  const Tracing tracing;
  trace_run(host);  // a kernel's first traced launch takes the host far longer
  std::vector<TracedRun> traced;
  while (std::ssize(traced) < runs) {
    const Activity& activity = traced.emplace_back(trace_run(host)).activity;
    if (activity.lost_records > 0) throw Failure("CUPTI dropped records of the trace");
    if (gpu_seconds_of(traced.back()) == 0) throw Failure("CUPTI traced nothing");
    if (!std::ranges::equal(activity.kernels, traced.front().activity.kernels, {},
                            &TracedKernel::launch, &TracedKernel::launch)) {
      throw Failure("the layer's kernels differ from one run to the next");
    }
  }
  return traced;
}

void record_trace(const LbHost& host, const std::vector<TracedRun>& runs) {
  const auto record = [&](std::int32_t kernel, const LbMetric& metric, const auto& value_in) {
    std::vector<double> samples(runs.size());
    std::ranges::transform(runs, samples.begin(), value_in);
    record_for_kernel(host, kernel, metric, trimmed_mean(samples), LB_MEASURED, samples);
  };
  const std::vector<TracedKernel>& kernels = runs.front().activity.kernels;
  for (std::int32_t i = 0; i < std::ssize(kernels); ++i) {
    describe_kernel(host, i, kernels[i].launch);
    record(i, metrics::kGpuSeconds,
           [&](const TracedRun& run) { return run.activity.kernels[i].seconds; });
  }
  record(LB_WHOLE_LAYER, metrics::kGpuSeconds, gpu_seconds_of);
  record(LB_WHOLE_LAYER, metrics::kHostSeconds, &TracedRun::host_seconds);
}

}  // namespace layer_bench::cupti
