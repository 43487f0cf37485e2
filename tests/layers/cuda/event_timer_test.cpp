#include "layers/cuda/event_timer.h"

#include "tests/support/checks.h"
#include "tests/support/dice.h"

namespace layer_bench::cuda {
namespace {

// What the runtime below was asked, in order, with a "*" while the stream was held.
struct Runtime {
  TimerSignals flags{};
  bool blocker_times_out = false;
  bool is_blocking = false;
  cudaError_t wait_status = cudaSuccess;
  std::string calls;

  cudaError_t note(const std::string& call) {
    is_blocking &= flags.released == 0;
    calls += call + (is_blocking ? "* " : " ");
    return cudaSuccess;
  }
};

Runtime runtime;

}  // namespace

void launch_blocker(TimerSignals* signals, const Blocking& /*blocking*/, cudaStream_t /*stream*/) {
  runtime.is_blocking = true;
  signals->timed_out = runtime.blocker_times_out ? 1 : 0;
  runtime.note("block");
}

void launch_spin(std::int64_t /*cycles*/, cudaStream_t /*stream*/) { runtime.note("spin"); }

void launch_clock_probe(TimerSignals* signals, cudaStream_t /*stream*/) {
  signals->cycles_per_nanosecond = 1.5;
  runtime.note("clock");
}

// NOLINTBEGIN(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)
extern "C" {
cudaError_t cudaEventCreate(cudaEvent_t* /*event*/) { return cudaSuccess; }
cudaError_t cudaFreeHost(void* /*memory*/) { return cudaSuccess; }
cudaError_t cudaHostAlloc(void** memory, std::size_t /*bytes*/, unsigned /*flags*/) {
  *memory = &runtime.flags;
  return cudaSuccess;
}
cudaError_t cudaHostGetDevicePointer(void** device, void* host, unsigned /*flags*/) {
  *device = host;
  return cudaSuccess;
}
cudaError_t cudaStreamSynchronize(cudaStream_t /*stream*/) {
  runtime.note("sync");
  return runtime.wait_status;
}
cudaError_t cudaEventRecord(cudaEvent_t /*event*/, cudaStream_t /*stream*/) {
  return runtime.note("event");
}
cudaError_t cudaEventElapsedTime(float* milliseconds, cudaEvent_t /*start*/, cudaEvent_t /*end*/) {
  *milliseconds = runtime.calls.find("kernel") == std::string::npos ? 125 : 375;
  return cudaSuccess;
}
cudaError_t cudaGetLastError() { return cudaSuccess; }
}
// NOLINTEND(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)

namespace {

TEST(Tick, IsFoundThoughSomeReadingsLieBetweenTicks) {
  testing::Dice dice(5);
  for (int trial = 0; trial < 60; ++trial) {
    const std::int64_t tick = std::array{32, 1000, 1024}.at(trial % 3);
    const std::int64_t start = dice.between(1500, 4000);
    const std::int64_t apart = dice.between(240, 460);  // nanoseconds, from 2.5 down to 1.3 GHz
    std::vector<std::int64_t> readings;
    for (std::int64_t i = 0; i < 64; ++i) {
      const std::int64_t step = dice.between(0, 7) == 0 ? 32 : tick;
      readings.push_back((start + (i * apart) + dice.between(0, 60)) / step * step);
    }
    // A multiple of a fine tick only makes the samples longer.
    EXPECT_EQ(tick_of(readings) % tick, 0) << trial;
    EXPECT_LE(tick_of(readings), std::max<std::int64_t>(tick, 64)) << trial;
  }
}

class EventTiming : public ::testing::Test {
 protected:
  EventTiming() {
    EXPECT_TRUE(runtime.calls.starts_with("block spin clock sync "))
        << "kernels must be loaded without blocking";
    runtime.calls.clear();
  }
  ~EventTiming() override { runtime = {}; }

  EventTimer timer{nullptr};
  Kernel kernel = [] { runtime.note("kernel"); };
};

TEST_F(EventTiming, QueuesEverythingBeforeItLetsTheStreamGo) {
  const Timing timing = timer.stopwatch(kernel)(2, 0);
  EXPECT_EQ(runtime.calls, "sync block* event* kernel* kernel* event* clock sync ");
  EXPECT_EQ(timing.device_seconds, 0.25) << "without what the events themselves take";
  EXPECT_FALSE(timing.includes_host);
  EXPECT_EQ(timing.clock_hz, 1.5e9);
}

TEST_F(EventTiming, TimesLayersInTurnInGroupsThatFitTheQueue) {
  const std::vector<Timing> laps = timer.lap_timer(std::vector(34, kernel))(0);
  EXPECT_EQ(laps.size(), 34);
  EXPECT_TRUE(runtime.calls.ends_with(
      "event* clock sync sync block* event* kernel* event* kernel* event* clock sync "));
  EXPECT_FALSE(laps.back().includes_host);
}

TEST_F(EventTiming, EachNetworkRemembersItsOwnTimeOut) {
  const std::vector kernels(34, kernel);
  const std::vector networks{timer.lap_timer(kernels), timer.lap_timer(kernels)};
  runtime.blocker_times_out = true;
  for (const LapTimer& network : networks) {
    EXPECT_TRUE(network(0).front().includes_host);
    EXPECT_TRUE(runtime.calls.ends_with("sync sync event kernel event kernel event clock sync "));
  }

  runtime.blocker_times_out = false;
  EXPECT_FALSE(timer.lap_timer(kernels)(0).front().includes_host);
  for (const LapTimer& network : networks) EXPECT_TRUE(network(0).front().includes_host);
}

TEST_F(EventTiming, AfterATimeOutItDoesWithoutTheBlockerAndSaysSo) {
  runtime.blocker_times_out = true;
  const Stopwatch stopwatch = timer.stopwatch(kernel);
  EXPECT_TRUE(stopwatch(1, 0).includes_host);
  runtime.calls.clear();
  EXPECT_TRUE(stopwatch(1, 0).includes_host);
  EXPECT_EQ(runtime.calls, "sync event kernel event clock sync ");
}

TEST_F(EventTiming, ALaunchThatThrowsStillLetsTheStreamGo) {
  kernel = [] { throw std::runtime_error("no"); };
  EXPECT_THROW(timer.stopwatch(kernel)(1, 0), std::runtime_error);
  EXPECT_EQ(runtime.flags.released, 1);
}

TEST_F(EventTiming, AFaultOnTheGpuIsAnErrorAndNotATime) {
  runtime.wait_status = cudaErrorIllegalAddress;
  EXPECT_THROW(timer.stopwatch(kernel)(1, 0), std::runtime_error);
}

}  // namespace
}  // namespace layer_bench::cuda
