#include <fmt/format.h>

#include <cmath>
#include <numbers>
#include <numeric>

#include "benchmarks/measure/seeded_inputs.h"
#include "tests/support/checks.h"
#include "tests/support/listed_values.h"
#include "tests/support/networks.h"

namespace layer_bench::testing {
namespace {

TEST(Elementwise, BroadcastsAsNumPyDoes) {
  EXPECT_EQ(output_of("op: add, input: [[2, 1], [3]]", {{10, 20}, {1, 2, 3}}),
            (Numbers{11, 12, 13, 21, 22, 23}));
  EXPECT_EQ(output_of("op: where, input: [[2, 1], [2], [1]]", {{1, 0}, {3, 4}, {9}}),
            (Numbers{3, 4, 9, 9}));
  EXPECT_TRUE(contains(op_error("op: mul, input: [[2, 3], [2]]"), "2x3 and 2 do not broadcast"));
  EXPECT_TRUE(contains(op_error("op: mul, input: [2]"), "reads 2 tensors, but is given 1"));
}

TEST(Elementwise, AScalarIsTheSecondOperand) {
  const auto with = [](const std::string& op) {
    return output_of("input: [2], scalar: 2, op: " + op, {{1, 4}});
  };
  EXPECT_EQ(with("sub"), (Numbers{-1, 2}));
  EXPECT_EQ(with("div"), (Numbers{0.5, 2}));
  EXPECT_EQ(with("pow"), (Numbers{1, 16}));
  EXPECT_EQ(with("greater"), (Numbers{0, 1}));
  EXPECT_EQ(with("less"), (Numbers{1, 0}));
  EXPECT_EQ(output_of("op: fill, input: [2], value: 7", {}), (Numbers{7, 7}));
  EXPECT_DOUBLE_EQ(output_of("op: sigmoid, input: [1]", {{std::numbers::ln2}}).at(0), 2.0 / 3);
  EXPECT_TRUE(contains(op_error("op: div, input: [2], scalar: 0"), "divides by zero"));
}

TEST(Elementwise, GetsNoDivisorNearZeroAndAMaskOfZerosAndOnes) {
  const SeededInputs quotient(*op_from("op: div, input: [[1000], [1000]]"));
  const SeededInputs choice(*op_from("op: where, input: [[1000], [1], [1]]"));
  double ones = 0;
  for (int i = 0; i < 1000; ++i) {
    EXPECT_GE(quotient.at(1, i), 0.5);
    EXPECT_TRUE(choice.at(0, i) == 0 || choice.at(0, i) == 1);
    ones += choice.at(0, i);
  }
  EXPECT_NEAR(ones, 500, 60);
}

TEST(Copies, TakeTheElementsThatTheirNamesSay) {
  const Numbers six{1, -2, 3, -4, 5, -6};
  EXPECT_EQ(output_of("op: slice, input: [6], axis: 0, begin: -5, end: 99, step: 2", {six}),
            (Numbers{-2, -4, -6}));
  EXPECT_EQ(output_of("op: slice, input: [[2, 3], [9, 2]], axis: 1", {six}),
            (Numbers{1, -2, -4, 5}));
  EXPECT_EQ(output_of("op: concat, input: [[2, 1], [2, 3]]", {{8, 9}, six}),
            (Numbers{8, 1, -2, 3, 9, -4, 5, -6}));
  EXPECT_EQ(output_of("op: split, input: [2, 3], parts: [1, 2]", {six}, 1),
            (Numbers{-2, 3, 5, -6}));
  EXPECT_EQ(output_of("op: upsample, input: [1, 1, 2, 1], scale: 2", {{1, 2}}),
            (Numbers{1, 1, 1, 1, 2, 2, 2, 2}));
}

TEST(Copies, CostOnlyWhatTheyRead) {
  EXPECT_EQ(op_from("op: slice, input: [1000, 6], axis: 0, end: 10")->cost().read_bytes, 240);
  EXPECT_EQ(op_from("op: fill, input: [1000]")->cost().read_bytes, 0);
}

TEST(Copies, SayWhatDoesNotFit) {
  EXPECT_TRUE(contains(op_error("op: slice, input: [6], axis: 0, begin: 6"), "nothing of axis 0"));
  EXPECT_TRUE(contains(op_error("op: slice, input: [6], axis: 1"), "last axis is 0"));
  EXPECT_TRUE(contains(op_error("op: concat, input: [[2, 3], [3, 3]]"), "only along axis 1"));
  EXPECT_TRUE(contains(op_error("op: split, input: [2, 7], parts: 2"), "must divide the size 7"));
  EXPECT_TRUE(contains(op_error("op: split, input: [2, 7], parts: [3, 3]"), "add up to 7"));
}

TEST(Normalize, WorksAlongOneAxis) {
  EXPECT_DOUBLE_EQ(output_of("op: softmax, input: [2, 2]", {{0, std::log(3.0), 5, 5}}).at(1), 0.75);
  EXPECT_EQ(output_of("op: l2_normalize, input: [1, 2, 2], epsilon: 7", {{3, 0, 0, 3}}),
            (Numbers{0.75, 0, 0, 0.75}));
}

TEST(Nms, KeepsTheBestOfEachClusterOfOneClass) {
  // clang-format off
  const Numbers boxes{1, 0.5,   0, 0, 10, 10,    // hidden by the next
                      1, 0.75,  1, 0, 11, 10,
                      2, 0.625, 0, 0, 10, 10,    // of another class
                      1, 0.5,   8, 0, 18, 10,    // overlaps too little
                      3, 0.25,  0, 0, 10, 10,    // fifth best
                      4, 0.125, 0, 0, 10, 10};   // at the threshold
  // clang-format on
  const auto scores = [&](const std::string& more) {
    const Numbers output = output_of("op: nms, input: [1, 6, 6], threshold: 0.125" + more, {boxes});
    return Numbers{output[1], output[7], output[13], output[19], output[25], output[31]};
  };
  EXPECT_EQ(scores(""), (Numbers{0.75, 0.625, 0.5, 0.25, -1, -1}));
  EXPECT_EQ(scores(", top_k: 3"), (Numbers{0.75, 0.625, -1, -1, -1, -1}));
}

TEST(Nms, GetsTheStatedShareOfValidBoxesAndManyThatOverlap) {
  const auto nms = op_from("op: nms, input: [1, 50000, 6], valid_share: 0.02");
  const SeededInputs inputs(*nms);
  int valid = 0;
  for (int box = 0; box < 50000; ++box) valid += inputs.at(0, (6 * box) + 1) > 0.01 ? 1 : 0;
  EXPECT_NEAR(valid, 1000, 100);
  const auto kept = std::ranges::count_if(nms->references(inputs, 0, {}), [](const auto& element) {
    return element.first % 6 == 1 && element.second.value > 0;
  });
  EXPECT_GT(kept, 40);
  EXPECT_LT(kept, 300) << "of the best 400";
}

TEST(ConvTranspose, CountsOverItsInputAndDividesByGroupsOnce) {
  const auto plain =
      op_from("op: conv_transpose, input: [1, 3, 2, 2], channels: 1, kernel: 2, stride: 2");
  EXPECT_EQ(plain->output().shape, (Shape{1, 1, 4, 4}));
  EXPECT_EQ(plain->cost().macs, 48);
  const auto grouped = op_from(
      "op: conv_transpose, input: [2, 4, 8, 8], channels: 4, kernel: 3, stride: 2, pad: 1, "
      "output_pad: 1, groups: 4");
  EXPECT_EQ(grouped->output().shape, (Shape{2, 4, 16, 16}));
  EXPECT_EQ(grouped->cost().macs, 4608);
}

// <conv(x), y> = <x, conv_transpose(y)> for the same weights.
TEST(ConvTranspose, IsTheAdjointOfRandomConvs) {
  Dice dice(12);
  const auto numbers = [&](std::int64_t count) {
    Numbers values(count);
    for (double& value : values) value = static_cast<double>(dice.between(-9, 9));
    return values;
  };
  for (int trial = 0; trial < 100; ++trial) {
    const std::int64_t stride = dice.between(1, 3);
    const std::string window = fmt::format(
        "kernel: {}, stride: {}, dilation: {}, pad: [[{}, {}]], groups: 2", dice.between(1, 4),
        stride, dice.between(1, 2), dice.between(0, 1), dice.between(0, 2));
    const std::string back =
        fmt::format("op: conv_transpose, input: [1, 6, 5], channels: 4, output_pad: {}, {}",
                    dice.between(0, stride - 1), window);
    const auto op = op_from(back);
    const std::string forth = fmt::format("op: conv, input: {}, channels: 6, {}",
                                          Value(op->output().shape).text(), window);
    const Numbers x = numbers(op->output().elements());
    const Numbers y = numbers(30);
    const Numbers weights = numbers(op->inputs()[1].elements());
    const Numbers forward = output_of(forth, {x, weights});
    ASSERT_EQ(forward.size(), y.size()) << back;
    EXPECT_EQ(std::inner_product(y.begin(), y.end(), forward.begin(), 0.0),
              std::inner_product(x.begin(), x.end(), output_of(back, {y, weights}).begin(), 0.0))
        << back;
  }
}

TEST(Quantised, AConvScalesItsSumBeforeTheBiasAndFillsTheRangeOfInt8) {
  const auto dense = op_from("op: dense, input: [1, 2], channels: 1, bias: true", DType::kInt8);
  EXPECT_EQ(dense->reference(ListedValues({{100, -50}, {2, 3}, {1}, {0.25}}), 0, {0, 0}).value,
            13.5);
  EXPECT_EQ(dense->cost().read_bytes, 2 + 2 + 4 + 4);

  const auto conv =
      op_from("op: conv, input: [1, 64, 3, 3], channels: 400, kernel: 3", DType::kInt8);
  double mean_square = 0;
  for (int i = 0; i < 400; ++i) {
    mean_square += std::pow(conv->reference(SeededInputs(*conv), 0, {0, i, 0, 0}).value, 2) / 400;
  }
  EXPECT_NEAR(std::sqrt(mean_square), 30, 5);
}

}  // namespace
}  // namespace layer_bench::testing
