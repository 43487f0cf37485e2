#include "support/text.h"
#include "tests/support/checks.h"
#include "tests/support/json.h"
#include "tests/support/scratch.h"

namespace layer_bench::testing {
namespace {

// Shapes that broke other tools must be right, or be skipped with a reason.
Value row_for(const std::string& layer, const std::string& dtype) {
  const Finished run =
      Scratch().run("layer_bench --benchmark_dry_run --benchmark_format=json --dtype " + dtype +
                    " --layer '{" + layer + "}'");
  return at(parse_json(run.out), "benchmarks.0");
}

void expect_right_or_skipped(const std::string& layer, const std::string& dtype) {
  const Value row = row_for(layer, dtype);
  const std::string reason = at(row, "skip_message").text();
  EXPECT_TRUE(at(row, "layer.verified") == true || contains(reason, "of memory") ||
              contains(reason, dtype))
      << row;
}

TEST(HardCases, ADilatedConvIsRightAndNoReferenceFallback) {
  const Value row =
      row_for("op: conv, input: [8, 16, 112, 112], channels: 32, kernel: 7, dilation: 2", "fp32");
  EXPECT_EQ(at(row, "layer.verified"), true);
  EXPECT_EQ(at(row, "layer.reference_kernel"), false);
}

TEST(HardCases, ABatchPast65535HasARealTime) {
  EXPECT_GT(number_at(row_for("op: batchnorm, input: [65536, 1, 1, 1]", "fp32"), "real_time"), 0);
}

TEST(HardCases, WhatCannotFitIsSkippedWithItsSizes) {
  EXPECT_TRUE(
      contains(at(row_for("op: relu, input: [1000000, 1000000]", "fp32"), "skip_message").text(),
               "needs 8.00 TB of memory (4.00 TB of inputs, 4.00 TB of outputs)"));
}

TEST(SlowHardCases, TheHugeOnesAreRightOrSkipped) {
  expect_right_or_skipped(
      "op: conv, input: [100, 2048, 14, 14], channels: 2048, kernel: 3, stride: 2, pad: 1, groups: "
      "32",
      "fp16");
  expect_right_or_skipped(
      "op: conv, input: [64, 128, 513, 513], channels: 128, kernel: 3, stride: 2", "bf16");
  expect_right_or_skipped(
      "op: conv, input: [1, 16, 124, 1282, 722], channels: 16, kernel: [1, 3, 3]", "bf16");
}

// The dtype and the layer. Each needs 8 GB, and is skipped with less.
class Past2To31 : public ::testing::TestWithParam<std::pair<const char*, const char*>> {};

TEST_P(Past2To31, TheFarEndIsRight) {
  const Value row = row_for(GetParam().second, GetParam().first);
  if (contains(at(row, "skip_message").text(), "of memory")) {
    GTEST_SKIP() << at(row, "skip_message");
  }
  EXPECT_EQ(at(row, "layer.verified"), true) << row;
}

INSTANTIATE_TEST_SUITE_P(
    Slow, Past2To31,
    ::testing::Values(
        std::pair("fp32",
                  "op: conv, input: [1, 16, 37, 1282, 722], channels: 16, kernel: [1, 3, 3]"),
        std::pair("int8", "op: add, input: [[3, 800000000], [3, 1]]"),
        std::pair("int8", "op: slice, input: [3, 800000001], axis: 1, begin: 1"),
        std::pair("int8", "op: concat, input: [[3, 1], [3, 800000000]]")));

}  // namespace
}  // namespace layer_bench::testing
