#include "support/text.h"
#include "tests/support/checks.h"
#include "tests/support/gpu_double.h"
#include "tests/support/json.h"
#include "tests/support/sample_layers.h"

namespace layer_bench::testing {
namespace {

DoubleRun profile_on_double(const std::string& options, const std::string& fault = "") {
  DoubleRun run{Scratch().run(
      with_gpu_double(fault) +
      "layer_bench profile --device cuda --benchmark_dry_run --benchmark_format=json " +
      shell_command({sample_network_file()}) + " " + options)};
  run.file = parse_json(run.out);
  run.row = at(run.file, "benchmarks.0");
  return run;
}

class WholeOnTheDouble : public ::testing::TestWithParam<const char*> {};

TEST_P(WholeOnTheDouble, IsRightFusedOrNotAndAsAGraph) {
  const std::string dtype = GetParam();
  const DoubleRun run =
      profile_on_double("--counters off --fuse=false,true --layout nchw,nhwc --dtype " + dtype);
  ASSERT_EQ(run.status, 0) << run.err;
  std::string engines;
  for (const Value& row : list_at(run.file, "benchmarks")) {
    if (dtype == "int8" && row["skipped"] == true) continue;
    EXPECT_EQ(at(row, "layer.end_to_end.verified"), true) << row["name"];
    EXPECT_GT(number_at(row, "layer.end_to_end.graph_seconds"), 0);
    engines += at(row, "layer.engine").text() + " ";
  }
  EXPECT_TRUE(contains(engines, dtype == "int8" ? "_bias_relu:" : "cudnn:conv_add_bias_relu:"));
}

INSTANTIATE_TEST_SUITE_P(Usual, WholeOnTheDouble, ::testing::Values("fp32", "fp16"),
                         [](const auto& test) { return test.param; });
INSTANTIATE_TEST_SUITE_P(Slow, WholeOnTheDouble, ::testing::Values("tf32", "bf16", "int8"),
                         [](const auto& test) { return test.param; });

TEST(GpuProfile, CountsInPassesOfTheirOwn) {
  const DoubleRun run = profile_on_double("--benchmark_filter=/stem/");
  ASSERT_EQ(run.status, 0) << run.err;
  EXPECT_EQ(at(run.row, "layer.sources.dram_read_bytes"), "measured");
  EXPECT_GT(number_at(run.row, "layer.memory.device_persistent_mem_bytes"), 0);
}

TEST(GpuProfile, GivesNoTimeForAGraphThatComputesNothingOrCannotBeCaptured) {
  const DoubleRun idle = profile_on_double("--counters off", "idle_graph");
  EXPECT_EQ(idle.status, 1);
  EXPECT_TRUE(contains(idle.err, "than a layer at a time"));

  const DoubleRun uncaptured = profile_on_double("--counters off", "no_capture");
  EXPECT_EQ(uncaptured.status, 0);
  EXPECT_TRUE(at(uncaptured.row, "layer.end_to_end.graph_seconds").is_unknown());
  EXPECT_TRUE(contains(uncaptured.err, "cannot run as a CUDA graph"));
}

TEST(GpuProfile, EveryEngineOfAFusedConvThatIsAProductIsRight) {
  const DoubleRun run = run_on_double(
      "--counters off --fuse --batch 2 --layout nhwc --algo all --benchmark_filter=algo:as_gemm "
      "--network " +
      shell_command({sample_network_file()}));
  ASSERT_EQ(run.status, 0) << run.err;
  EXPECT_EQ(list_at(run.file, "benchmarks").size(), 4);
}

}  // namespace

}  // namespace layer_bench::testing
