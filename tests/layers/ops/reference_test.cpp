#include "tests/support/checks.h"
#include "tests/support/listed_values.h"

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

TEST(Reference, ReluTransposeAndReshape) {
  const Numbers six{1, -2, 3, -4, 5, -6};
  EXPECT_EQ(output_of("op: relu, input: [6]", {six}), (Numbers{1, 0, 3, 0, 5, 0}));
  EXPECT_EQ(output_of("op: transpose, input: [1, 2, 3], axes: [2, 0, 1]", {six}),
            (Numbers{1, -4, -2, 5, 3, -6}));
  EXPECT_EQ(output_of("op: reshape, input: [2, 3], shape: [-1, 2]", {six}), six);
}

}  // namespace
}  // namespace layer_bench::testing
