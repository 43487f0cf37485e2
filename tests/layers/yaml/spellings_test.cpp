#include "tests/support/checks.h"
#include "tests/support/networks.h"
#include "tests/support/scratch.h"

namespace layer_bench::testing {
namespace {

void expect_same(const std::string& written, const std::string& clean) {
  EXPECT_EQ(op_from(written)->signature(), op_from(clean)->signature()) << written;
}

TEST(Spellings, OfOtherFrameworksGiveTheSameLayer) {
  const std::string conv =
      "op: conv, input: [1, 3, 32, 32], channels: 8, kernel: 3, stride: 2, pad: same, bias: true";
  expect_same(
      "type: nn.Conv2d, input: 1x3x32x32, in_channels: 3, out_channels: 8, kernel_size: '(3, 3)', "
      "stride: 2, padding: same, bias: True",
      conv);
  expect_same(
      "OP: Conv2D, Input_Shape: [1, '32', \"32\", 3], filters: '08', kernelSize: 3X3, strides: [2, "
      "2], "
      "Padding: SAME, use_bias: yes",
      conv);
  expect_same(
      "op: Linear, input: 4\u00d716, in_features: 16, out_features: 2, dtype: torch.float16",
      "op: dense, input: [4, 16], channels: 2, bias: true, dtype: fp16");
  expect_same("op: MaxPool2d, input: [1, 1, 5, 5], kernel_size: 2, ceil_mode: 1",
              "op: max_pool, input: [1, 1, 5, 5], kernel: 2, ceil: true");
  expect_same("op: LayerNorm, input: [2, 8], eps: '1e-6', dim: -1",
              "op: layer_norm, input: [2, 8], epsilon: 1e-6");
  expect_same("op: interpolate, input: [1, 1, 4, 4], scale_factor: 2, mode: Bilinear",
              "op: resize, input: [1, 1, 4, 4], scale: 2, mode: linear");
  expect_same("op: bmm, input: [8x4, 4x2]", "op: matmul, input: [[8, 4], [4, 2]]");
  expect_same("op: cast, input: [4], to: half", "op: cast, input: [4], to: fp16");
}

TEST(Spellings, ReachBlocksAndLeaveNoTraceInNames) {
  const Network network = network_from(R"(
Blocks:
  Outer: {Layers: [{Block: Inner, out_channels: 4}]}
  Inner: {Params: {channels: ~}, Layers: [{op: Conv1d, channels: $channels, kernel: 1}]}
Layers: [{block: Outer, input: [1, 2, 3]}])");
  EXPECT_EQ(layer_names(network), Strings{"Outer0.Inner0.conv0"});
}

TEST(Spellings, ThatWouldChangeTheMeaningAreRefused) {
  const std::string conv = "op: Conv2d, channels: 1, kernel: 1, ";
  EXPECT_TRUE(contains(op_error(conv + "input: [3, 8, 8]"),
                       "2 spatial dimensions, but its input is 3x8x8"));
  EXPECT_TRUE(contains(op_error(conv + "input: [1, 8, 8, 3], in_channels: 3"),
                       "the input, 1x8x8x3, has 8"));
  EXPECT_TRUE(contains(op_error(conv + "input: [1, 3, 8, 8], padding: 1, pad: 0"),
                       "'padding' means 'pad', which is given already"));
  EXPECT_TRUE(
      contains(op_error(conv + "input: [1, 3, 8, 8], stride: (2, 2)"), "write a tuple as a list"));
  EXPECT_TRUE(
      contains(op_error("op: relu, input: [1], data_format: channels_last"), "unknown relu key"));
  EXPECT_TRUE(contains(op_error("op: AdaptiveAvgPool2d, input: [1]"), "global: true"));
  EXPECT_TRUE(contains(op_error(conv + "input: 1x3x"), "must be a list of numbers"));
}

TEST(Spellings, AnyEncodingPathAndLocaleGiveTheCleanFilesCases) {
  const Scratch scratch;
  scratch.write("clean.yaml",
                "name: réseau\nlayers:\n  - &a {op: batchnorm, input: [1, 4], epsilon: 0.5}\n  - "
                "{<<: *a, name: b}\n");
  const std::string describe = "layer_bench describe --format csv ";
  const std::string clean = scratch.run(describe + "clean.yaml").out;
  ASSERT_EQ(split(clean).size(), 3U);
  for (const std::string save :
       {R"((printf '\xef\xbb\xbf'; cat))", R"(sed 's/$/\r/')", "iconv -f UTF-8 -t UTF-16"}) {
    const Finished run =
        scratch.run(save + " <clean.yaml >'mon été.yaml'; LC_ALL=tr_TR.ISO-8859-9 " + describe +
                    "'mon été.yaml'");
    EXPECT_EQ(run.out, clean) << save << run.err;
  }
}

TEST(Spellings, ServeOnTheCommandLineAndInSweeps) {
  const Scratch scratch;
  scratch.write("sweep.yaml",
                "Network: vgg19\nOp: Conv2d\nPrecision: [Float32, half]\nLayout: NHWC\nExclude: "
                "[{dtype: float}]");
  const auto listed = [&](const std::string& options) {
    return scratch.run("layer_bench --benchmark_list_tests " + options).out;
  };
  const std::string clean = listed("--network vgg19 --op conv --dtype fp16 --layout nhwc");
  ASSERT_NE(clean, "");
  EXPECT_EQ(listed("--network vgg19 --op CONV --dtype float16 --layout channels_last"), clean);
  EXPECT_EQ(listed("--sweep sweep.yaml"), clean);
}

}  // namespace
}  // namespace layer_bench::testing
