#include "support/text.h"
#include "tests/support/checks.h"
#include "tests/support/gpu_double.h"
#include "tests/support/json.h"
#include "tests/support/reports.h"

// The figures here are those that tests/doubles/gpu/cupti_*.cpp make up.
namespace layer_bench::testing {
namespace {

// Two kernels: cuDNN's, of 128 threads a block, and then our bias, of 256.
constexpr auto kTwoKernels =
    "--layer '{op: conv_transpose, input: [1, 4, 4, 4], channels: 4, kernel: 2, bias: true}' ";
constexpr auto kTwoLayers = "--layer '{op: relu, input: [10]}' --layer '{op: exp, input: [10]}' ";

TEST(CuptiPlugin, TracesEachKernelInLaunchOrder) {
  const DoubleRun run = run_on_double(kTwoKernels);
  ASSERT_EQ(run.status, 0) << run.err;
  EXPECT_EQ(list_at(run.row, "layer.warnings"), List());
  ASSERT_EQ(list_at(run.row, "layer.kernels").size(), 2U);
  const Value first = at(run.row, "layer.kernels.0");
  EXPECT_EQ(at(first, "name"), "void cudnn::engine<float>()");
  EXPECT_EQ(at(first, "grid").text(), "[4,1,1]");
  EXPECT_EQ(at(first, "registers"), 40);
  EXPECT_EQ(at(first, "shared_bytes"), 512);
  EXPECT_DOUBLE_EQ(number_at(first, "gpu_seconds"), 1280e-9);
  EXPECT_DOUBLE_EQ(number_at(run.row, "gpu_seconds"), 3840e-9);
  EXPECT_GT(number_at(run.row, "host_seconds"), 0);
}

// A memset of 1 µs, two kernels of 1.28 µs of which one starts 0.1 µs later, and a copy of 1 µs.
TEST(CuptiPlugin, CountsOverlappingKernelsOnceAndCopiesToo) {
  const DoubleRun run = run_on_double(
      "--layer '{op: conv, input: [1, 4, 4, 4], channels: 4, kernel: 1}'", "side_streams");
  ASSERT_EQ(list_at(run.row, "layer.kernels").size(), 2U) << run.err;
  EXPECT_DOUBLE_EQ(number_at(run.row, "layer.kernels.1.gpu_seconds"), 1280e-9);
  EXPECT_DOUBLE_EQ(number_at(run.row, "gpu_seconds"), 3380e-9);
  EXPECT_EQ(at(run.row, "layer.sources.dram_read_bytes"), "measured");
}

// The second layer is not timed alone again, so nothing else waits for its first launch.
TEST(CuptiPlugin, CountsALayerThatItsNetworkRepeats) {
  const DoubleRun run = time_on_double(
      "profile --counters require --benchmark_dry_run --layer '{op: gelu, input: [1, 8], repeat: "
      "2}'");
  ASSERT_EQ(run.status, 0) << run.err;
  EXPECT_GT(number_at(run.file, "benchmarks.1.gpu_seconds"), 0);
}

// The double takes the place of the calls that need a GPU, as CUDA 13.0's, and the others go to the
// real host library. "" stands for the toolkit of this build, since conda-forge's 13.0 is not
// whole.
TEST(SlowCuptiVersions, APluginOfOneMinorVersionCountsWithTheOthersLibraries) {
  const Scratch scratch;
  const Finished built = scratch.run(shell_command(
      {source_file("tests/scripts/build_with_cupti.sh"), scratch.path(), "13.1", "13.2"}));
  ASSERT_EQ(built.status, 0) << built.err;
  for (const std::string headers : {"", "13.1", "13.2"}) {
    // 13.2's library overflows its stack on a machine with no real driver.
    for (const std::string library : {"", "13.1"}) {
      SCOPED_TRACE("built with '" + headers + "', run with '" + library + "'");
      const std::string folder = headers.empty() ? built_file(".") : scratch.path() / headers;
      // Preloaded, since the build's RPATH comes before LD_LIBRARY_PATH.
      const std::string cupti =
          library.empty() ? "" : (scratch.path() / library / "cupti/libcupti.so.13").string();
      const Finished run = scratch.run(
          shell_command({"env", "LD_PRELOAD=libgpu_double.so " + cupti,
                         "LD_LIBRARY_PATH=" + built_file("tests/doubles").string(), "LD_DEBUG=libs",
                         "LD_DEBUG_OUTPUT=loader", folder + "/bin/layer_bench"}) +
          " --device cuda --counters require --metric lts__t_bytes.sum --benchmark_dry_run "
          "--benchmark_format=json " +
          kTwoKernels);
      ASSERT_EQ(run.status, 0) << run.err;
      EXPECT_GT(number_at(parse_json(run.out)["benchmarks"].items().at(0), "executed_flops"), 0);

      const std::string loaded = scratch.run("grep -h 'calling init' loader.*; rm loader.*").out;
      EXPECT_TRUE(contains(
          loaded, library.empty() ? "/libnvperf_host.so" : library + "/cupti/libnvperf_host.so"));
      EXPECT_TRUE(contains(loaded, headers + "/lib/liblayer_bench_cupti.so") ||
                  contains(loaded, headers + "/bin/../lib/liblayer_bench_cupti.so"));
    }
  }
}

TEST(CuptiPlugin, FillsThePublishedTables) {
  const Scratch scratch;
  scratch.write("run.json", run_on_double(kTwoKernels).out);
  const List kernels = report_rows(scratch, "run.json --table kernels");
  EXPECT_EQ(column_of(kernels, "kernel_duration (us)"), (List{1.28, 2.56}));
  EXPECT_EQ(pick_fields(kernels.at(0).fields(), {"kernel_flops", "achieved_occupancy",
                                                 "dram_read_bytes", "layer_host_temp_mem_bytes"}),
            (List{6600, "0.16;0.16;0.16;0.16;0.16", "1000000;9000000;1250000;125000;750000", {}}));
  EXPECT_EQ(kernels[0]["sources"]["kernel_memory_bound"], "measured");

  const Value layer = report_rows(scratch, "run.json --table layer-kernels").at(0);
  EXPECT_EQ(layer["layer_flops"], 13200);
  EXPECT_NEAR(number_at(layer, "layer_arithmetic_throughput (GFlops)"), 13.2 / 3.84, 1e-9);
  EXPECT_NEAR(number_at(layer, "layer_duration (us)"),
              3.84 + number_at(layer, "layer_cpu_duration (us)"), 1e-6);
  EXPECT_EQ(column_of(report_rows(scratch, "run.json --table operators"), "Self CUDA"),
            (List{3.84, 2.56, 1.28}));
}

TEST(CuptiPlugin, WithoutItThePublishedTablesAreModelled) {
  const Scratch scratch;
  scratch.write("run.json", run_on_double(kTwoKernels + std::string("--counters off")).out);
  const Value layer = report_rows(scratch, "run.json --table layer-kernels").at(0);
  EXPECT_EQ(layer["sources"]["layer_flops"], "modelled");
  EXPECT_EQ(layer["layer_gpu_duration (us)"], layer["layer_duration (us)"]);
  EXPECT_EQ(column_of(report_rows(scratch, "run.json --table kernels"), "kernel_flops"), List(2));
}

TEST(CuptiPlugin, KeepsFiveSamplesAndSumsOrWeightsTheKernels) {
  const Value row = run_on_double(kTwoKernels).row;
  EXPECT_EQ(at(row, "layer.counter_samples.dram_read_bytes").text(),
            Value(std::vector{1e6, 9e6, 1.25e6, 0.125e6, 0.75e6}).text());
  EXPECT_EQ(number_at(row, "dram_read_bytes"), 1e6) << "only the first kernel finds L2 empty";
  EXPECT_EQ(number_at(row, "layer.kernels.1.dram_write_bytes"), 100);
  EXPECT_EQ(number_at(row, "dram_write_bytes"), 200);
  EXPECT_DOUBLE_EQ(number_at(row, "achieved_occupancy"), ((16.0 * 128) + (32 * 256)) / 384);
  EXPECT_DOUBLE_EQ(number_at(row, "theoretical_occupancy"), ((37.5 * 128) + (75 * 256)) / 384);
  EXPECT_EQ(number_at(row, "executed_fp16_flops"), 2 * 800);
  EXPECT_EQ(number_at(row, "executed_flops"), 2 * (400 + 800 + 400 + 5000));
  EXPECT_DOUBLE_EQ(number_at(row, "measured_intensity"), 13200 / (1e6 + 200));
  EXPECT_EQ(number_at(row, "measured_memory_bound"), 1);
  EXPECT_EQ(at(row, "layer.sources.dram_read_bytes"), "measured");
  EXPECT_EQ(at(row, "layer.sources.arithmetic_intensity"), "modelled");
}

TEST(CuptiPlugin, CountsAWarmCaseWithItsCacheLeftAlone) {
  EXPECT_EQ(
      number_at(run_on_double(std::string(kTwoLayers) + "--cache warm").row, "dram_read_bytes"), 0);
}

TEST(CuptiPlugin, AddsAnyOtherMetricWithItsUnit) {
  const DoubleRun run = run_on_double(std::string(kTwoKernels) +
                                      "--metric lts__t_bytes.sum,lts__t_sector_hit_rate.pct");
  ASSERT_EQ(list_at(run.row, "layer.warnings"), List());
  const Record& row = *run.row.as<Record>();
  EXPECT_EQ(*find_field(row, "lts__t_bytes.sum"), 200);
  EXPECT_EQ(*find_field(row, "lts__t_sector_hit_rate.pct"), 100) << "a rate does not add up";
  EXPECT_TRUE(contains(run.out, R"("lts__t_bytes.sum":"B","lts__t_sector_hit_rate.pct":"%")"));
}

TEST(CuptiPlugin, NamesAMistakeInAMetric) {
  for (const auto& [options, message] :
       {std::pair("lts__t_byte.sum", "did you mean 'lts__t_bytes'"),
        std::pair("lts__t_bytes", "needs a suffix, as in lts__t_bytes.sum"),
        std::pair("pcie__read_bytes.sum", "cannot be counted for single kernels"),
        std::pair("lts__t_bytes.summ", "did you mean '.sum'"),
        std::pair("lts__t_bytes.sum --counters off", "cannot go with --counters=off")}) {
    const DoubleRun run = run_on_double(std::string(kTwoLayers) + "--metric " + options);
    EXPECT_EQ(run.status, 2);
    EXPECT_TRUE(contains(run.err, message));
  }
}

struct Obstacle {
  const char* fault;
  const char* advice;
  bool leaves_trace;
  int status_if_required;  // 2 if it is met before any case runs
};

class CuptiObstacle : public ::testing::TestWithParam<Obstacle> {};

TEST_P(CuptiObstacle, KeepsTheTimeFallsBackToTheModelAndSaysSoOnce) {
  const DoubleRun run = run_on_double(kTwoLayers, GetParam().fault);
  ASSERT_EQ(run.status, 0) << run.err;
  EXPECT_GT(number_at(run.row, "real_time"), 0);
  EXPECT_EQ(number_at(run.row, "dram_read_bytes"), 40);
  EXPECT_EQ(at(run.row, "layer.sources.dram_read_bytes"), "modelled");
  EXPECT_EQ(number_at(run.row, "achieved_occupancy"),
            at(run.row, "layer.sources.achieved_occupancy") == "modelled" ? 75 : 32);
  EXPECT_TRUE(at(run.row, "measured_intensity").is_unknown());
  EXPECT_EQ(at(run.row, "gpu_seconds").is_unknown(), !GetParam().leaves_trace);
  EXPECT_TRUE(contains(run.err, GetParam().advice));
  EXPECT_EQ(run.err.find(GetParam().advice), run.err.rfind(GetParam().advice));
}

TEST_P(CuptiObstacle, IsAnErrorIfCountersAreRequired) {
  const DoubleRun run =
      run_on_double(std::string(kTwoLayers) + "--counters=require", GetParam().fault);
  EXPECT_EQ(run.status, GetParam().status_if_required);
  EXPECT_TRUE(contains(run.err, GetParam().advice));
}

INSTANTIATE_TEST_SUITE_P(
    Each, CuptiObstacle,
    ::testing::Values(Obstacle{"denied", "NVreg_RestrictProfilingToAdminUsers=0", true, 2},
                      Obstacle{"attached_profiler", "a profiler or a debugger", false, 2},
                      Obstacle{"vgpu", "enable_profiling=1", true, 2},
                      Obstacle{"mig", "MIG instance", true, 2},
                      Obstacle{"busy", "dcgmi profile --pause", true, 1},
                      Obstacle{"nan", "NaN for dram_read_bytes, dram_write_bytes", true, 1},
                      Obstacle{"no_dram_counters", "GA10B has no counters for DRAM", true, 1},
                      Obstacle{"dropped_records", "dropped records", false, 1},
                      Obstacle{"dropped_ranges", "do not cover", true, 1}),
    [](const auto& test) { return test.param.fault; });

TEST(CuptiPlugin, TheConsoleMarksOnlyWhatIsModelled) {
  const auto line = [](const std::string& fault) {
    return split(Scratch()
                     .run(with_gpu_double(fault) + "layer_bench --device cuda " + kTwoKernels)
                     .out)
        .at(2);
  };
  EXPECT_TRUE(contains(line(""), " 1.00 MB  27% "));
  EXPECT_TRUE(contains(line(""), " engine +1"));
  EXPECT_TRUE(contains(line("denied"), " ~928 B ~62% "));
}

}  // namespace
}  // namespace layer_bench::testing
