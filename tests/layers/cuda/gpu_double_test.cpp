#include "tests/support/gpu_double.h"

#include <set>

#include "support/text.h"
#include "tests/support/checks.h"
#include "tests/support/json.h"
#include "tests/support/sample_layers.h"

// The whole CUDA module, from a command line to rows.
namespace layer_bench::testing {
namespace {

constexpr auto kConv =
    "--counters off --layer '{op: conv, input: [2, 8, 9, 9], channels: 8, kernel: 3}' ";
constexpr auto kRelu = "--counters off --layer '{op: relu, input: [1000]}' ";

class OnTheDouble : public ::testing::TestWithParam<const char*> {};

TEST_P(OnTheDouble, EverySampleLayerIsRightInBothLayouts) {
  const std::string dtype = GetParam();
  const DoubleRun run = run_on_double("--counters off --layout nchw,nhwc --dtype " + dtype +
                                      " --network " + shell_command({sample_layers_file()}));
  ASSERT_EQ(run.status, 0) << run.err;
  const List rows = list_at(run.file, "benchmarks");
  EXPECT_EQ(rows.size(), 2 * listed_sample_layers().size());
  int by_cudnn = 0;
  for (const Value& row : rows) {
    const bool may_skip = dtype.ends_with('8') && at(row, "skipped") == true;
    EXPECT_TRUE(at(row, "layer.verified") == true || may_skip) << at(row, "name");
    by_cudnn += at(row, "layer.engine").text().starts_with("cudnn") ? 1 : 0;
  }
  EXPECT_GE(by_cudnn, dtype.ends_with('8') ? 4 : 32);
}

INSTANTIATE_TEST_SUITE_P(Usual, OnTheDouble, ::testing::Values("fp16"),
                         [](const auto& test) { return test.param; });
INSTANTIATE_TEST_SUITE_P(Slow, OnTheDouble,
                         ::testing::Values("fp32", "tf32", "bf16", "fp64", "int8", "fp8"),
                         [](const auto& test) { return test.param; });

void expect_verified_or_refused(const DoubleRun& run, std::size_t least_verified) {
  ASSERT_EQ(run.status, 0) << run.err;
  std::size_t verified = 0;
  for (const Value& row : list_at(run.file, "benchmarks")) {
    verified += at(row, "layer.verified") == true ? 1 : 0;
    const bool is_grouped_in_8_bits = at(row, "layer.dtype").text().ends_with('8') &&
                                      at(row, "layer.attributes.groups").as_number() > 1;
    EXPECT_TRUE(at(row, "layer.verified") == true || is_grouped_in_8_bits) << at(row, "name");
  }
  EXPECT_GE(verified, least_verified);
}

TEST(MainJob, RunsWithCountersOnEachKindOfGpu) {
  for (const char* capability : {"75", "80", "90", "100"}) {
    const DoubleRun run = time_on_double("--network mobilenet_v1_0.5 --benchmark_filter=conv",
                                         std::string("GPU_DOUBLE_SM=") + capability);
    expect_verified_or_refused(run, 27);
    EXPECT_EQ(at(run.row, "layer.sources.dram_read_bytes"), "measured") << capability;
    EXPECT_LT(number_at(run.row, "layer.noise"), 0.02) << capability;
  }
}

TEST(SlowMainJob, RunsInEveryPrecision) {
  expect_verified_or_refused(time_on_double("--network mobilenet_v1_0.5,bert_base --op conv,dense "
                                            "--dtype fp32,tf32,bf16,fp8,int8"),
                             400);
}

TEST(GpuDouble, NoticesAWrongStrideUidOrWorkspace) {
  EXPECT_EQ(run_on_double(kConv).status, 0);
  for (const char* mistake : {"wrong_strides", "wrong_uids", "short_workspace"}) {
    const DoubleRun run = run_on_double(kConv, mistake);
    EXPECT_EQ(run.status, 1) << mistake;
    EXPECT_EQ(at(run.row, "error_occurred"), true) << mistake;
  }
}

TEST(GpuRun, RecordsTheDeviceItsClockAndEachKernelsLaunch) {
  const DoubleRun run = run_on_double(kConv);
  EXPECT_EQ(at(run.file, "context.device.pci_bus_id"), "0000:3B:00.0");
  EXPECT_TRUE(contains(at(run.file, "context.cudnn_library").text(), "libcudnn.so"));
  EXPECT_NEAR(number_at(run.row, "layer.sm_clock_hz"), 1.98e9, 1e7);
  EXPECT_EQ(at(run.row, "layer.throttled"), false);
  EXPECT_EQ(at(run.row, "layer.kernels.0.name"), "void cudnn::engine<float>()");
  EXPECT_EQ(at(run.row, "layer.kernels.0.block").text(), "[128,1,1]");
  EXPECT_EQ(number_at(run.row, "achieved_occupancy"), 37.5) << "6 blocks of 4 warps, of 64";
  EXPECT_EQ(at(run.row, "layer.sources.achieved_occupancy"), "modelled");
  EXPECT_TRUE(contains(at(run.row, "layer.command").text(), "--counters=off"));
  EXPECT_EQ(list_at(run.row, "layer.warnings"), List());
}

TEST(GpuRun, FlagsAThrottledClock) {
  const DoubleRun run = run_on_double(kRelu, "throttled");
  EXPECT_EQ(at(run.row, "layer.throttled"), true);
  EXPECT_TRUE(contains(run.err, "under 90% of its full clock"));
  const Finished repeated = Scratch().run(
      with_gpu_double("throttled") + "layer_bench --device cuda --benchmark_format=json " + kRelu +
      "--benchmark_repetitions=2 --benchmark_report_aggregates_only");
  const Value mean = at(parse_json(repeated.out), "benchmarks.0.layer");
  EXPECT_EQ(at(mean, "throttled"), true);
  EXPECT_NEAR(number_at(mean, "sm_clock_hz"), 1.25e9, 1e7);
}

TEST(GpuRun, KeepsItsTimeWhenLaunchesWaitOrCannotBeCaptured) {
  for (const auto& [fault, warning] :
       {std::pair("synchronous_launches", "includes the host's"),
        std::pair("no_capture", "theoretical_occupancy is absent")}) {
    const DoubleRun run = run_on_double(kRelu, fault);
    EXPECT_EQ(run.status, 0) << run.err;
    EXPECT_TRUE(contains(run.err, warning));
  }
}

TEST(GpuRun, NamesEachOfCublasLtsEnginesApartAndOnce) {
  const DoubleRun run = run_on_double(
      "--counters off --algo all --layer '{op: dense, input: [2, 1024], channels: 4}'");
  ASSERT_EQ(run.status, 0) << run.err;
  ASSERT_EQ(list_at(run.file, "benchmarks").size(), 2);
  EXPECT_EQ(at(run.row, "layer.engine"), "cublasLt:algo0_tile0");
  EXPECT_EQ(at(run.file, "benchmarks.1.layer.engine"), "cublasLt:algo0_tile0_splits4_reduction2");
}

TEST(GpuRun, PassesOverAnEngineThatAddsAResidualOnlyInPlace) {
  const Scratch scratch;
  const std::string network = scratch.write("residual.yaml", R"(layers:
  - {name: x, op: relu, input: [2, 1024]}
  - {name: product, op: dense, channels: 1024}
  - {name: sum, op: add, from: [product, x]})");
  const auto engine_with = [&](const std::string& fault) {
    const DoubleRun run = run_on_double(
        "--counters off --fuse --op dense --network " + shell_command({network}), fault);
    EXPECT_EQ(run.status, 0) << run.err;
    return at(run.row, "layer.engine");
  };
  EXPECT_EQ(engine_with(""), "cublasLt:algo0_tile0");
  EXPECT_EQ(engine_with("gemm_in_place"), "cublasLt:algo0_tile0_splits4_reduction2");
}

TEST(GpuRun, SkipsACaseWithNoMemoryOrNoEngineAndGoesOn) {
  for (const auto& [fault, reason] :
       {std::pair("out_of_memory", "out of memory"), std::pair("no_engine", "has no engine")}) {
    const DoubleRun run =
        run_on_double("--layer '{op: conv, input: [1, 8, 256, 256], channels: 8, kernel: 1}' " +
                          std::string(kRelu),
                      fault);
    EXPECT_EQ(run.status, 0) << run.err;
    EXPECT_TRUE(contains(at(run.row, "skip_message").text(), reason));
    EXPECT_EQ(at(run.file, "benchmarks.1.layer.verified"), true);
  }
}

TEST(GpuRun, AStickyErrorIsOneErrorRowAndAFreshProcessGoesOn) {
  const DoubleRun run = run_on_double(
      std::string(kRelu) + kConv + "--layer '{op: exp, input: [9]}'", "illegal_address");
  EXPECT_EQ(run.status, 1);
  EXPECT_EQ(at(run.row, "layer.verified"), true);
  EXPECT_TRUE(contains(at(run.file, "benchmarks.1.error_message").text(), "illegal memory access"));
  EXPECT_EQ(at(run.file, "benchmarks.2.layer.verified"), true);
}

TEST(GpuRun, SpreadsItsCasesOverSeveralGpus) {
  const DoubleRun run = run_on_double(std::string(kRelu) + kConv + "--device cuda:0,cuda:1");
  ASSERT_EQ(run.status, 0) << run.err;
  EXPECT_EQ(at(run.file, "context.devices.1.ordinal"), 1);
  std::set<std::string> devices;
  for (const Value& row : list_at(run.file, "benchmarks")) {
    const std::string device = at(row, "layer.device").text();
    devices.insert(device);
    EXPECT_TRUE(contains(at(row, "layer.command").text(), "--device=" + device));
  }
  EXPECT_EQ(devices, (std::set<std::string>{"cuda:0", "cuda:1"}));
}

TEST(GpuRun, RefusesAListOfDevicesThatCannotMakeOneRun) {
  const auto error = [](const std::string& devices, const std::string& fault = "") {
    const DoubleRun run = run_on_double(kRelu + ("--device " + devices), fault);
    EXPECT_EQ(run.status, 2);
    return run.err;
  };
  EXPECT_TRUE(contains(error("cuda,cuda:0"), "names cuda:0 twice"));
  EXPECT_TRUE(contains(error("cuda:0,cpu"), "a list only of GPUs"));
  EXPECT_TRUE(contains(error("cuda:0,cuda:2"), "cuda:2"));
  EXPECT_TRUE(contains(error("cuda:0,cuda:1", "unlike_gpus"), "are not alike"));
}

TEST(GpuRun, RefusesACudnnFolderWithoutCudnn) {
  const DoubleRun run = run_on_double(std::string(kRelu) + "--cudnn nowhere");
  EXPECT_EQ(run.status, 2);
  EXPECT_TRUE(contains(run.err, "--cudnn nowhere: there is no libcudnn.so.9"));
}

}  // namespace
}  // namespace layer_bench::testing
