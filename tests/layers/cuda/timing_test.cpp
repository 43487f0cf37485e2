#include "support/text.h"
#include "tests/support/checks.h"
#include "tests/support/gpu_double.h"
#include "tests/support/json.h"

// What a GPU's times are worth. The double's kernels take as long as it is told.
namespace layer_bench::testing {
namespace {

constexpr auto kShortConv = " --layer '{op: conv, input: [1, 8, 5, 5], channels: 8, kernel: 3}' ";

std::string with_coarse_ticks(int kernel_nanoseconds) {
  return "GPU_DOUBLE_TICK_NS=1024 GPU_DOUBLE_KERNEL_NS=" + std::to_string(kernel_nanoseconds);
}

TEST(ShortKernels, AreTimedWithinTheirNoiseOnAClockThatTicksEachMicrosecond) {
  for (const int nanoseconds : {2000, 5000, 5250, 40000}) {
    const DoubleRun run = time_on_double(std::string("--cache cold,warm") + kShortConv,
                                         with_coarse_ticks(nanoseconds));
    ASSERT_EQ(list_at(run.file, "benchmarks").size(), 2) << run.err;
    for (const Value& row : list_at(run.file, "benchmarks")) {
      const double noise = number_at(row, "layer.noise");
      EXPECT_GT(noise, 0);
      EXPECT_LT(noise, 0.0125);
      EXPECT_NEAR(number_at(row, "real_time"), nanoseconds, 0.0125 * nanoseconds);
    }
  }
}

TEST(Blocker, NeverWaitsForACallThatWaitsForIt) {
  const DoubleRun run = time_on_double(kShortConv);
  EXPECT_GT(number_at(run.row, "layer.visits.0.probes.memory"), 0);
  EXPECT_FALSE(contains(run.err, "a blocker is timing out"));
}

TEST(ShortKernels, ClaimNoMoreThanATickFromSingleLaunches) {
  const DoubleRun run =
      time_on_double(std::string("--benchmark_min_time=5x") + kShortConv, with_coarse_ticks(5120));
  EXPECT_EQ(at(run.row, "iterations"), 5);
  EXPECT_GT(number_at(run.row, "layer.noise"), 0.17);
  EXPECT_TRUE(contains(run.err, "ticks too seldom"));
}

TEST(ShortKernels, AreResolvedInTheirNetworkToo) {
  const DoubleRun run =
      time_on_double(std::string("profile --counters off --benchmark_min_time=160x") + kShortConv,
                     with_coarse_ticks(5250));
  EXPECT_NEAR(number_at(run.row, "real_time"), 5250, 52) << run.err;
  EXPECT_NEAR(number_at(run.row, "layer.noise"), 0.006, 0.002);
}

TEST(ShortKernels, AbCatchesTenPercentOfFiveMicroseconds) {
  const auto side = [](int nanoseconds) {
    return with_gpu_double() + with_coarse_ticks(nanoseconds) + " layer_bench --device cuda" +
           kShortConv;
  };
  for (const int before : {5000, 5150}) {
    const Finished run =
        Scratch().run(shell_command({"layer_bench", "ab", "--format=json", "--old", side(before),
                                     "--new", side(before * 11 / 10)}));
    EXPECT_EQ(run.status, 1) << run.err;
    const Value row = at(parse_json(run.out), "rows.0");
    EXPECT_EQ(at(row, "verdict"), "regressed");
    EXPECT_NEAR(number_at(row, "new_time") / number_at(row, "old_time"), 1.1, 0.015);
  }
}

TEST(Blocker, TimesOutOnceForALayerThatOverflowsTheQueue) {
  const DoubleRun run = time_on_double(
      "--counters off --benchmark_repetitions=3 --benchmark_min_time=5x "
      "--layer '{op: matmul, input: [[1100, 1, 1, 4], [1, 2, 4, 1]]}'");
  ASSERT_EQ(run.status, 0) << run.err;
  EXPECT_EQ(std::ranges::count(split(run.err), "GPU double: a blocker is timing out"), 1);
  EXPECT_TRUE(contains(run.err, "includes the host's"));
}

TEST(ColdCache, HoldsNoLinesThatALibraryMadePersist) {
  EXPECT_GT(number_at(run_on_double(kShortConv, "persisting_lines").row, "dram_read_bytes"), 0);
}

TEST(UnifiedMemory, CountsThePageCacheAsFree) {
  EXPECT_EQ(at(run_on_double(kShortConv, "full_page_cache").row, "layer.verified"), true);
}

TEST(WholeNetworks, AreTimedBeforeCuptiIsAttachedAndStillCounted) {
  const std::string fault = "GPU_DOUBLE_FAULT=slow_when_attached";
  const DoubleRun run =
      time_on_double(std::string("profile --dtype fp32,fp16 --benchmark_repetitions=2 "
                                 "--benchmark_min_time=5x --counters require") +
                         kShortConv,
                     fault);
  ASSERT_EQ(run.status, 0) << run.err;
  EXPECT_FALSE(contains(run.err, "GPU double"));
  for (const Value& row : list_at(run.file, "benchmarks")) {
    EXPECT_EQ(at(row, "layer.sources.dram_read_bytes"), "measured") << row["name"];
  }

  const Finished advice =
      Scratch().run(with_gpu_double() + fault + " layer_bench advise --device cuda" + kShortConv);
  EXPECT_EQ(advice.status, 0) << advice.err;
  EXPECT_FALSE(contains(advice.err, "GPU double"));
}

}  // namespace
}  // namespace layer_bench::testing
