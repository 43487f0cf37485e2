#include "support/text.h"
#include "tests/support/checks.h"
#include "tests/support/gpu_double.h"
#include "tests/support/json.h"

// The CUDA module under --runs, `ab` and `compare`. The double's times are made up.
namespace layer_bench::testing {
namespace {

constexpr auto kLayer = " --layer '{op: conv, input: [1, 8, 5, 5], channels: 8, kernel: 3}' ";

std::string on_double(const std::string& fault = "") {
  return with_gpu_double(fault) + "layer_bench --device cuda" + kLayer;
}

TEST(RegressionsOnAGpu, RunsCarryProbesAndCounters) {
  const Scratch scratch;
  const Finished run = scratch.run(on_double() + "--runs 2 --benchmark_format=json");
  ASSERT_EQ(run.status, 0) << run.err;
  const Value row = at(parse_json(run.out), "benchmarks.1");
  EXPECT_EQ(at(row, "layer.process"), 1);
  EXPECT_GT(number_at(row, "layer.sm_clock_hz"), 0);
  EXPECT_EQ(field_names(at(row, "layer.visits.0.probes").fields()),
            (Strings{"compute", "memory", "launch"}));
}

TEST(RegressionsOnAGpu, AFaultUnderRunsDoesNotKeepTheNextCaseFromRunning) {
  const Finished run =
      Scratch().run(on_double("illegal_address") +
                    "--layer '{op: relu, input: [9]}' --runs 1 --benchmark_format=json");
  EXPECT_EQ(run.status, 1);
  EXPECT_EQ(at(parse_json(run.out), "benchmarks.0.error_occurred"), true);
  EXPECT_FALSE(contains(run.out, "not run"));
}

TEST(RegressionsOnAGpu, AbFailsACaseThatTheNewSideGetsWrongOrCannotRun) {
  for (const char* fault : {"wrong_strides", "no_engine", "illegal_address"}) {
    const Finished run = Scratch().run(shell_command(
        {"layer_bench", "ab", "--format=json", "--old", on_double(), "--new", on_double(fault)}));
    EXPECT_EQ(run.status, 1) << run.err;
    EXPECT_TRUE(contains(run.err, std::string("GPU_DOUBLE_FAULT:  -> ") + fault));
    EXPECT_EQ(at(parse_json(run.out), "rows.0.verdict"), "failed") << fault;
  }
}

TEST(RegressionsOnAGpu, AbAlternatesTwoProcessesOnOneGpu) {
  const Finished run =
      Scratch().run(shell_command({"layer_bench", "ab", "--format=json", "--old", on_double(),
                                   "--new", on_double(), "--threshold=100000%", "--max-time=5m"}));
  EXPECT_EQ(run.status, 0) << run.err;
  EXPECT_TRUE(contains(run.err, "Nothing differs"));
  EXPECT_EQ(at(parse_json(run.out), "rows.0.verdict"), "same");
}

TEST(RegressionsOnAGpu, CheckMeasuresABaselinesCasesAndFailsOneThatWentWrong) {
  const Scratch scratch;
  const auto as = [](const std::string& run, const std::string& command) {
    const std::size_t program = run.find("layer_bench --");
    return run.substr(0, program) + "layer_bench " + command + " --max-time 1ms";
  };
  const std::string options = on_double().substr(on_double().find("layer_bench --") + 11);
  ASSERT_EQ(scratch.run(as(on_double(), "baseline save") + options).status, 0);
  const std::string check = "check layer_bench.baseline --format json";
  EXPECT_EQ(at(parse_json(scratch.run(as(on_double(), check)).out), "rows.0.same_code"), true);
  EXPECT_EQ(
      at(parse_json(scratch.run(as(on_double("wrong_strides"), check)).out), "rows.0.verdict"),
      "failed");
}

TEST(RegressionsOnAGpu, CompareReadsWhatPlanWrites) {
  const std::string plan =
      with_driver_double() + "layer_bench plan --format json --dtype fp16" + kLayer;
  const Scratch scratch;
  scratch.run(plan + "--target a100 > a.json; " + plan + "--target h100 > h.json");
  const Value same = parse_json(scratch.run("layer_bench compare a.json a.json --format json").out);
  EXPECT_EQ(at(same, "rows.0.verdict"), "same");
  EXPECT_TRUE(at(same, "rows.0.old_time").is_unknown());
  EXPECT_TRUE(contains(scratch.run("layer_bench compare a.json h.json").err, "--across device"));
}

}  // namespace
}  // namespace layer_bench::testing
