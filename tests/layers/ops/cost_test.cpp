#include <fmt/format.h>

#include <set>

#include "tests/support/checks.h"
#include "tests/support/networks.h"

namespace layer_bench::testing {
namespace {

// Notes every element that the reference reads.
class ReadLog final : public InputValues {
 public:
  double at(std::size_t input, std::int64_t offset) const override {
    elements.emplace(input, offset);
    if (input == 0) ++data_reads;
    return 1;
  }

  mutable std::set<std::pair<std::size_t, std::int64_t>> elements;
  mutable std::int64_t data_reads = 0;
};

void expect_needs_only_what_the_reference_reads(const Op& op, std::int64_t flops_per_tap) {
  const ReadLog log;
  for (std::int64_t i = 0; i < op.output().elements(); ++i) {
    op.reference(log, 0, index_at(i, op.output().shape));
  }
  EXPECT_EQ(op.cost().needed_flops, flops_per_tap * log.data_reads);
  EXPECT_EQ(op.cost().needed_bytes, 4 * (std::ssize(log.elements) + op.output().elements()));
}

TEST(Cost, RandomConvsSlideAsFarAsTheyFitAndNeedOnlyWhatTheyTouch) {
  Dice dice(3);
  for (int trial = 0; trial < 300; ++trial) {
    const std::int64_t kernel = dice.between(1, 4);
    const std::int64_t stride = dice.between(1, 4);
    const std::int64_t dilation = dice.between(1, 3);
    const std::int64_t before = dice.between(0, 5);
    const std::int64_t after = dice.between(0, 5);
    const std::int64_t extent = ((kernel - 1) * dilation) + 1;
    const std::int64_t size = dice.between(std::max<std::int64_t>(1, extent - before - after), 14);
    const std::string fields = fmt::format(
        "op: conv, input: [2, 4, 3, {}], channels: 2, groups: 2, kernel: [2, {}], stride: [1, {}], "
        "dilation: [1, {}], pad: [1, [{}, {}]]",
        size, kernel, stride, dilation, before, after);
    SCOPED_TRACE(fields);
    std::int64_t windows = 0;
    while ((windows * stride) + extent <= before + size + after) ++windows;
    const auto conv = op_from(fields);
    ASSERT_EQ(conv->output().shape, (Shape{2, 2, 4, windows}));
    EXPECT_EQ(conv->cost().macs, conv->output().elements() * 2 * 2 * kernel);
    expect_needs_only_what_the_reference_reads(*conv, 2);
  }
}

TEST(Cost, RandomCeilPoolsCoverTheInputWithNoEmptyWindow) {
  Dice dice(4);
  for (int trial = 0; trial < 300; ++trial) {
    const std::int64_t kernel = dice.between(1, 5);
    const std::int64_t stride = dice.between(1, 5);
    const std::int64_t pad = dice.between(0, kernel / 2);
    const std::int64_t size = dice.between(kernel, 16);
    const std::string fields =
        fmt::format("op: max_pool, input: [1, 2, {}], kernel: {}, stride: {}, pad: {}, ceil: true",
                    size, kernel, stride, pad);
    SCOPED_TRACE(fields);
    const auto pool = op_from(fields);
    const std::int64_t last_start = ((pool->output().shape[2] - 1) * stride) - pad;
    EXPECT_LT(last_start, size);
    EXPECT_TRUE(last_start + kernel >= size + pad || last_start + stride >= size);
    expect_needs_only_what_the_reference_reads(*pool, 1);
  }
}

TEST(Cost, SamePaddingDividesTheSizeByTheStride) {
  Dice dice(5);
  for (int trial = 0; trial < 200; ++trial) {
    const std::int64_t size = dice.between(1, 40);
    const std::int64_t stride = dice.between(1, 4);
    const auto conv = op_from(fmt::format(
        "op: conv, input: [1, 1, {}], channels: 1, kernel: {}, stride: {}, dilation: {}, "
        "pad: same",
        size, dice.between(1, 7), stride, dice.between(1, 3)));
    EXPECT_EQ(conv->output().shape[2], divide_rounding_up(size, stride));
  }
}

TEST(Cost, FlopsAreTwoForEachMultiplyAddAndOneForEachBiasAdd) {
  const Cost cost =
      op_from("op: dense, input: [3, 5], channels: 7, bias: true", DType::kFp16)->cost();
  EXPECT_EQ(cost.macs, 105);
  EXPECT_EQ(cost.flops, 231);
  EXPECT_EQ(cost.params, 42);
  EXPECT_EQ(cost.read_bytes, 2 * (15 + 42));
  EXPECT_EQ(cost.write_bytes, 2 * 21);
}

TEST(Cost, BatchNormReadsItsStatisticsButDoesNotLearnThem) {
  const Cost cost = op_from("op: batchnorm, input: [1, 8, 5]", DType::kFp16)->cost();
  EXPECT_EQ(cost.params, 16);
  EXPECT_EQ(cost.flops, 80);
  EXPECT_EQ(cost.read_bytes, (2 * 40) + (4 * 4 * 8));
}

TEST(Cost, ShapesThatBrokeOtherTools) {
  const auto expect = [](const std::string& fields, const Shape& output, std::int64_t macs) {
    EXPECT_EQ(op_from(fields)->output().shape, output) << fields;
    EXPECT_EQ(op_from(fields)->cost().macs, macs) << fields;
  };
  expect("op: max_pool, input: [4, 4, 12, 12], kernel: 1, stride: 2, ceil: true", {4, 4, 6, 6}, 0);
  expect("op: conv, input: [8, 16, 112, 112], channels: 32, kernel: 7, dilation: 2",
         {8, 32, 100, 100}, 2'007'040'000);
  expect(
      "op: conv, input: [100, 2048, 14, 14], channels: 2048, kernel: 3, stride: 2, pad: 1, groups: "
      "32",
      {100, 2048, 7, 7}, 5'780'275'200);
  expect("op: conv, input: [64, 128, 513, 513], channels: 128, kernel: 3, stride: 2",
         {64, 128, 256, 256}, 618'475'290'624);
  expect("op: conv, input: [1, 16, 124, 1282, 722], channels: 16, kernel: [1, 3, 3]",
         {1, 16, 124, 1280, 720}, 263'297'433'600);
}

}  // namespace
}  // namespace layer_bench::testing
