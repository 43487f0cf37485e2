#include "support/text.h"
#include "tests/support/checks.h"
#include "tests/support/json.h"
#include "tests/support/scratch.h"

namespace layer_bench::testing {
namespace {

// Real kernels, of which the one in the middle meets a fault inside oneDNN.
class Faults : public ::testing::Test {
 protected:
  Faults() {
    scratch.write(
        "net.yaml",
        "layers: [{op: conv, for: {c: [4, 5, 6]}, input: [1, 2, 3, 3], channels: $c, kernel: 1}]");
    std::filesystem::copy(built_file("lib/libplanted_slowdown.so"), scratch.path() / "slow.so");
  }

  Finished run(const std::string& fault, const std::string& options = "") const {
    return scratch.run("ulimit -c 0; LD_PRELOAD=./slow.so SLOW_OUTPUTS=1x5x3x3 " + fault +
                       " layer_bench --device cpu --network net.yaml --benchmark_format=json " +
                       options);
  }

  static void expect_one_error_row(const Finished& finished, const std::string& cause) {
    EXPECT_EQ(finished.status, 1);
    ASSERT_EQ(of_each_row(finished.out, "layer.verified"), (List{true, false, true}))
        << finished.err;
    EXPECT_TRUE(contains(of_each_row(finished.out, "error_message")[1].text(), cause));
    EXPECT_EQ(of_each_row(finished.out, "layer.output_shapes")[1].text(), "[[1,5,3,3]]");
    EXPECT_TRUE(contains(finished.err, "conv/net/conv0.1/"));
  }

  Scratch scratch;
};

TEST_F(Faults, ASegfault) { expect_one_error_row(run("SLOW_SIGNAL=11"), "Segmentation fault"); }

TEST_F(Faults, AKillForMemory) { expect_one_error_row(run("SLOW_SIGNAL=9"), "memory runs out"); }

TEST_F(Faults, AHang) {
  expect_one_error_row(run("SLOW_BY=1e12", "--case-timeout 3s"), "--case-timeout allows more");
}

TEST_F(Faults, AmongRevisitsOnlyTheCaseAtWorkIsBlamed) {
  expect_one_error_row(run("SLOW_SIGNAL=6", "--runs 1"), "Aborted");
}

TEST_F(Faults, ACaseThatAnotherHarmedIsMeasuredAlone) {
  const Finished finished = run("SLOW_SIGNAL=11 SLOW_HARMS_OTHERS=1");
  EXPECT_EQ(finished.status, 0) << finished.err;
  EXPECT_EQ(of_each_row(finished.out, "layer.verified"), (List{true, true, true}));
  EXPECT_TRUE(contains(finished.err, "a fresh one tries conv/net/conv0.2/"));
}

TEST_F(Faults, ARunThatMeasuredNothingKeepsTheOldFile) {
  scratch.write("run.json", kEarlierRun);
  const Finished failed =
      run("SLOW_SIGNAL=11", "--benchmark_filter=conv0.1 --benchmark_out=run.json");
  EXPECT_EQ(failed.status, 1);
  EXPECT_TRUE(contains(failed.err, "run.json is left as it was"));
  EXPECT_EQ(scratch.read("run.json"), kEarlierRun);
}

TEST_F(Faults, AFreshWorkerStillHasANetworkThatCameThroughAPipe) {
  expect_one_error_row(
      scratch.run("ulimit -c 0; sed '1i name: net' net.yaml | LD_PRELOAD=./slow.so "
                  "SLOW_OUTPUTS=1x5x3x3 SLOW_SIGNAL=11 layer_bench --device cpu "
                  "--network /dev/stdin --benchmark_format=json"),
      "Segmentation fault");
}

TEST_F(Faults, UnderVerifyFailOnlyTheirOwnCheck) {
  const Finished run = scratch.run(
      "ulimit -c 0; LD_PRELOAD=./slow.so SLOW_OUTPUTS=1x5x3x3 SLOW_SIGNAL=11 "
      "layer_bench verify --device cpu --network net.yaml --format json");
  EXPECT_EQ(run.status, 1);
  EXPECT_EQ(at(parse_json(run.out), "passed"), 2);
  EXPECT_TRUE(contains(at(parse_json(run.out), "rows.1.message").text(), "Segmentation fault"));
}

// Only the trial of padded channels has a convolution with that output.
TEST_F(Faults, UnderAdviseCostOnlyTheirOwnTrial) {
  const Finished run = scratch.run(
      "ulimit -c 0; ONEDNN_VERBOSE=1 LD_PRELOAD=./slow.so SLOW_OUTPUTS=1x64x30x30 SLOW_SIGNAL=11 "
      "layer_bench advise --device cpu --format json "
      "--layer '{op: conv, input: [1, 64, 32, 32], channels: 61, kernel: 3}' 2>/dev/null");
  EXPECT_EQ(run.status, 0);
  EXPECT_TRUE(
      contains(parse_json(run.out).text(), "Padded channels: its process was ended by signal 11"));
}

TEST_F(Faults, ALibrarysLogStaysOutOfStdout) {
  for (const char* words :
       {"verify --network net.yaml --device cpu --format json", "doctor --format json",
        "--network net.yaml --device cpu --algo all --benchmark_list_tests"}) {
    const Finished run = scratch.run(std::string("ONEDNN_VERBOSE=all layer_bench ") + words);
    EXPECT_EQ(run.status, 0) << words;
    EXPECT_NE(run.out, "");
    EXPECT_FALSE(contains(run.out, "onednn_verbose")) << words;
    EXPECT_TRUE(contains(run.err, "onednn_verbose")) << words;
  }
}

TEST_F(Faults, AWorkerHasEveryCoreThoughOpenMpHasBoundItsParent) {
  const auto threads = [&](const char* variables) {
    return at(parse_json(run(variables, "--benchmark_dry_run").out), "context.threads");
  };
  EXPECT_EQ(threads("OMP_PROC_BIND=true"), threads(""));
}

}  // namespace
}  // namespace layer_bench::testing
