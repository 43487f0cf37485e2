#include "tests/support/checks.h"
#include "tests/support/listed_values.h"
#include "tests/support/networks.h"

namespace layer_bench::testing {
namespace {

TEST(Reference, ConvCorrelatesWithoutFlippingTheKernel) {
  EXPECT_EQ(output_of("op: conv, input: [1, 1, 2, 3], channels: 1, kernel: 2",
                      {{1, 2, 3, 4, 5, 6}, {1, 10, 100, 1000}}),
            (Numbers{5421, 6532}));
}

TEST(Reference, ConvWithUnevenPaddingDilationAndBias) {
  EXPECT_EQ(output_of("op: conv, input: [1, 1, 4], channels: 1, kernel: 2, dilation: 2, "
                      "pad: [[1, 0]], bias: true",
                      {{1, 2, 3, 4}, {1, 10}, {0.5}}),
            (Numbers{20.5, 31.5, 42.5}));
}

TEST(Reference, EachGroupOfAConvSeesOnlyItsOwnChannels) {
  EXPECT_EQ(output_of("op: conv, input: [1, 4, 1], channels: 2, kernel: 1, groups: 2",
                      {{1, 2, 3, 4}, {1, 10, 100, 1000}}),
            (Numbers{21, 4300}));
}

TEST(Reference, PaddingTakesNoPartInPooling) {
  const std::string window = "input: [1, 1, 4], kernel: 3, stride: 2, pad: 1";
  EXPECT_EQ(output_of("op: max_pool, " + window, {{-4, -2, -6, -1}}), (Numbers{-2, -1}));
  EXPECT_EQ(output_of("op: avg_pool, " + window, {{2, 6, 3, 9}}), (Numbers{4, 6}));
}

TEST(Reference, DenseTakesARowOfWeightsForEachChannel) {
  EXPECT_EQ(output_of("op: dense, input: [2, 2], channels: 2, bias: true",
                      {{1, 2, 3, 4}, {1, 10, 100, 1000}, {0.5, 0.25}}),
            (Numbers{21.5, 2100.25, 43.5, 4300.25}));
}

TEST(Reference, MatmulTransposesAndBroadcasts) {
  const Numbers first{1, 2, 3, 4};
  const Numbers second{1, 10, 100, 1000};
  const std::string square = "op: matmul, input: [[2, 2], [2, 2]]";
  EXPECT_EQ(output_of(square, {first, second}), (Numbers{201, 2010, 403, 4030}));
  EXPECT_EQ(output_of(square + ", transpose_a: true", {first, second}),
            (Numbers{301, 3010, 402, 4020}));
  EXPECT_EQ(output_of(square + ", transpose_b: true", {first, second}),
            (Numbers{21, 2100, 43, 4300}));
  EXPECT_EQ(output_of("op: matmul, input: [[2, 1, 1, 2], [2, 2, 1]]", {first, second}),
            (Numbers{21, 2100, 43, 4300}));
}

TEST(Reference, ChannelwiseOps) {
  EXPECT_EQ(output_of("op: bias, input: [1, 2, 2]", {{1, 2, 3, 4}, {10, 20}}),
            (Numbers{11, 12, 23, 24}));
  EXPECT_EQ(output_of("op: batchnorm, input: [1, 2], epsilon: 1",
                      {{5, 9}, {3, 2}, {10, 20}, {1, 1}, {3, 15}}),
            (Numbers{16, 24}));
}

TEST(Reference, Activations) {
  for (const auto& [op, at_minus_one, at_two] :
       {std::tuple("gelu", -0.158655254, 1.954499736),
        {"gelu_tanh", -0.158808009, 1.954597694},
        {"silu", -0.268941421, 1.761594156},
        {"tanh", -0.761594156, 0.964027580},
        {"erf", -0.842700793, 0.995322265},
        {"hard_swish", -1.0 / 3, 5.0 / 3},
        {"hard_sigmoid", 1.0 / 3, 5.0 / 6},
        {"hard_sigmoid, slope: 0.5, offset: 0.25", 0.0, 1.0},
        {"leaky_relu", -0.01, 2.0},
        {"clip, min: 0, max: 1.5", 0.0, 1.5},
        {"clip, max: 1", -1.0, 1.0}}) {
    const Numbers results = output_of(std::string("input: [2], op: ") + op, {{-1, 2}});
    EXPECT_NEAR(results.at(0), at_minus_one, 1e-7) << op;
    EXPECT_NEAR(results.at(1), at_two, 1e-7) << op;
  }
  EXPECT_FALSE(op_from("op: clip, input: [1], min: 1e39")->stays_in_range());
  EXPECT_EQ(output_of("op: sqrt, input: [1]", {{9}}), Numbers{3});
  EXPECT_TRUE(contains(input_error([] { op_from("op: clip, input: [1]"); }), "needs a 'min'"));
  EXPECT_TRUE(contains(input_error([] { op_from("op: clip, input: [1], min: 2, max: 1"); }),
                       "above 'max'"));
}

TEST(Reference, LayerAndRmsNormsTakeARowFromTheirAxisOn) {
  EXPECT_EQ(output_of("op: layer_norm, input: [2, 1, 2], axis: 1, epsilon: 3",
                      {{1, 3, 6, 4}, {2, 10}, {100, 200}}),
            (Numbers{99, 205, 101, 195}));
  EXPECT_FALSE(op_from("op: layer_norm, input: [4, 1], epsilon: 1e-50")->stays_in_range());
  EXPECT_EQ(output_of("op: rms_norm, input: [1, 2], epsilon: 11", {{1, 3}, {4, 8}}),
            (Numbers{1, 6}));
}

TEST(Reference, ReluTransposeAndReshape) {
  const Numbers six{1, -2, 3, -4, 5, -6};
  EXPECT_EQ(output_of("op: relu, input: [6]", {six}), (Numbers{1, 0, 3, 0, 5, 0}));
  EXPECT_EQ(output_of("op: transpose, input: [1, 2, 3], axes: [2, 0, 1]", {six}),
            (Numbers{1, -4, -2, 5, 3, -6}));
  EXPECT_EQ(output_of("op: reshape, input: [2, 3], shape: [-1, 2]", {six}), six);
}

}  // namespace
}  // namespace layer_bench::testing
