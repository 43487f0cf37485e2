#include "counters/cupti/kernel_trace.h"

#include <algorithm>
#include <array>
#include <memory>
#include <mutex>
#include <utility>

#include "counters/cupti/failure.h"
#include "counters/cupti/raw_records.h"
#include "counters/cupti/record_types.h"
#include "counters/metrics.h"
#include "counters/plugin_adapter.h"
#include "support/statistics.h"
#include "support/wall_clock.h"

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
  static std::vector<Operation> take() {
    check(cuptiActivityFlushAll(CUPTI_ACTIVITY_FLAG_FLUSH_FORCED), "cuptiActivityFlushAll");
    std::size_t dropped = 0;
    check(cuptiActivityGetNumDroppedRecords(nullptr, 0, &dropped),
          "cuptiActivityGetNumDroppedRecords");
    const std::scoped_lock lock(arrived_mutex);
    const Activity activity = std::exchange(arrived, {});
    if (dropped > 0 || activity.lost_records > 0) {
      throw Failure("CUPTI dropped records, as it does when the GPU's memory is full; free some");
    }
    return activity.operations;
  }

 private:
  std::vector<std::shared_ptr<const void>> enabled_;
};

double host_seconds_of_run(const LbHost& host) {
  expect_success(host.prepare(host.context));
  const WallClock clock;
  run_and_wait(host);
  return clock.seconds();
}

std::size_t count_kernels(const std::vector<Operation>& operations) {
  return std::ranges::count_if(operations,
                               [](const Operation& each) { return each.kernel.has_value(); });
}

}  // namespace

void start_tracing() {
  check(cuptiActivityRegisterCallbacks(lend_buffer, take_buffer), "cuptiActivityRegisterCallbacks");
  const Tracing trial;
}

// The launch after a flush costs the host half a millisecond. So all the runs are flushed at once,
// and then told apart by counting, and the first of them is left out.
Trace trace_runs(const LbHost& host, std::size_t runs) {
  expect_success(host.wait(host.context));  // so that no earlier work ends inside the trace
  const Tracing tracing;
  Tracing::take();  // whatever a failed trace left behind
  expect_success(host.prepare(host.context));
  const std::vector<Operation> preparation = Tracing::take();
  host_seconds_of_run(host);
  Trace trace{.runs = std::vector<TracedRun>(runs)};
  for (TracedRun& run : trace.runs) run.host_seconds = host_seconds_of_run(host);

  const std::vector<Operation> all = Tracing::take();
  const std::size_t period = all.size() / (runs + 1);
  if (period <= preparation.size()) throw Failure("CUPTI traced none of the layer's work");
  for (std::size_t i = 0; i < runs; ++i) {
    const auto own = std::span(all).subspan((i + 1) * period, period).subspan(preparation.size());
    trace.runs[i].operations.assign(own.begin(), own.end());
    if (all.size() % (runs + 1) != 0 ||
        !std::ranges::equal(own, trace.runs[0].operations, {}, &Operation::kernel,
                            &Operation::kernel)) {
      throw Failure("the layer's kernels differ from one run to the next");
    }
  }
  trace.kernels = {count_kernels(preparation), count_kernels(trace.runs[0].operations)};
  return trace;
}

void record_trace(const LbHost& host, const Trace& trace) {
  const auto record = [&](std::int32_t kernel, const LbMetric& metric, const auto& value_in) {
    std::vector<double> samples(trace.runs.size());
    std::ranges::transform(trace.runs, samples.begin(), value_in);
    record_for_kernel(host, kernel, metric, trimmed_mean(samples), LB_MEASURED, samples);
  };
  const std::vector<Operation>& operations = trace.runs.front().operations;
  std::int32_t number = 0;
  for (std::size_t i = 0; i < operations.size(); ++i) {
    const std::optional<KernelLaunch>& kernel = operations[i].kernel;
    if (!kernel) continue;
    describe_kernel(host, ++number, *kernel);
    record(number, metrics::kGpuSeconds,
           [&](const TracedRun& run) { return run.operations[i].seconds(); });
  }
  record(LB_WHOLE_LAYER, metrics::kGpuSeconds,
         [](const TracedRun& run) { return busy_seconds(run.operations); });
  record(LB_WHOLE_LAYER, metrics::kHostSeconds, &TracedRun::host_seconds);
}

}  // namespace layer_bench::cupti
