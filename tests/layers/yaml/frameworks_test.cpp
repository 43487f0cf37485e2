#include "tests/support/checks.h"
#include "tests/support/networks.h"

// The right values are the defaults of PyTorch 2.13, Keras 3.16, TensorFlow 2, NumPy and ONNX.
namespace layer_bench::testing {
namespace {

using Pairs = std::vector<std::pair<std::string, std::string>>;

void expect_meanings(const std::string& input, const Pairs& theirs_and_ours,
                     std::string our_input = "") {
  if (our_input.empty()) our_input = input;
  for (const auto& [theirs, ours] : theirs_and_ours) {
    EXPECT_EQ(op_from("op: " + theirs + ", input: " + input)->signature(),
              op_from("op: " + ours + ", input: " + our_input)->signature())
        << theirs;
  }
}

TEST(Frameworks, PyTorchsLayersHaveItsDefaults) {
  expect_meanings(
      "[2, 4, 8, 8]",
      {{"nn.Linear, out_features: 4", "dense, channels: 4, bias: true"},
       {"Linear, channels: 4", "dense, channels: 4, bias: true"},
       {"linear, out_features: 4", "dense, channels: 4, bias: true"},
       {"nn.Linear, out_features: 4, bias: false", "dense, channels: 4"},
       {"Conv2d, channels: 4, kernel: 3", "conv, channels: 4, kernel: 3, bias: true"},
       {"conv2d, out_channels: 4, kernel_size: 3", "conv, channels: 4, kernel: 3, bias: true"},
       {"F.conv2d, channels: 4, kernel: 3", "conv, channels: 4, kernel: 3"},
       {"torch.nn.ConvTranspose2d, channels: 4, kernel: 3",
        "conv_transpose, channels: 4, kernel: 3, bias: true"},
       {"AvgPool2d, kernel_size: 3, padding: 1", "avg_pool, kernel: 3, pad: 1, count_pad: true"},
       {"avg_pool2d, kernel_size: 3, padding: 1", "avg_pool, kernel: 3, pad: 1, count_pad: true"},
       {"MaxPool2d, kernel_size: 3", "max_pool, kernel: 3, stride: 3"},
       {"nn.Softmax", "softmax, axis: 1"},
       {"F.softmax, dim: -1", "softmax"},
       {"Softmax2d", "softmax, axis: 1"},
       {"nn.RMSNorm", "rms_norm, epsilon: 1.1920929e-7"},
       {"InstanceNorm2d, affine: true", "instance_norm"},
       {"torch.split, parts: 2", "split, parts: 2, axis: 0"}});
  expect_meanings("[2, 4, 8]", {{"nn.Softmax", "softmax, axis: 0"}});
  expect_meanings("[[2, 4], [2, 4]]", {{"torch.cat", "concat, axis: 0"},
                                       {"cat", "concat, axis: 0"},
                                       {"cat, dim: 1", "concat"},
                                       {"np.concatenate", "concat, axis: 0"}});
  EXPECT_EQ(op_from("op: nn.Linear, input: [1, 8], out_features: 4")->cost().params, 36);
}

TEST(Frameworks, OnnxsPoolsStepByOneAndCaffesLayersHaveABias) {
  EXPECT_EQ(op_from("op: MaxPool, input: [1, 3, 8, 8], kernel_shape: [3, 3]")->output().shape,
            (Shape{1, 3, 6, 6}));
  expect_meanings(
      "[1, 3, 8, 8]",
      {{"AveragePool, kernel: 3", "avg_pool, kernel: 3, stride: 1"},
       {"MaxPool, kernel_shape: 3, strides: 2", "max_pool, kernel: 3, stride: 2"},
       {"Conv, channels: 2, kernel_shape: 3", "conv, channels: 2, kernel: 3"},
       {"BatchNormalization", "batchnorm"},
       {"Convolution, num_output: 2, kernel_size: 3", "conv, channels: 2, kernel: 3, bias: true"}});
}

TEST(Frameworks, KerassShapesEndInChannels) {
  const std::string conv = "conv, channels: 8, kernel: 3, bias: true";
  expect_meanings("[1, 20, 24, 32]",
                  {{"keras.layers.Conv2D, filters: 8, kernel_size: 3", conv},
                   {"Conv2D, filters: 8, kernel: 3", conv},
                   {"Conv2DTranspose, filters: 8, kernel: 1, strides: 2",
                    "conv_transpose, channels: 8, kernel: 1, stride: 2, output_pad: 1, bias: true"},
                   {"Conv2DTranspose, filters: 8, kernel: 3",
                    "conv_transpose, channels: 8, kernel: 3, bias: true"},
                   {"tf.nn.conv2d, channels: 8, kernel: 3", "conv, channels: 8, kernel: 3"},
                   {"layers.MaxPooling2D", "max_pool, kernel: 2"},
                   {"layers.UpSampling2D", "upsample, scale: 2"},
                   {"layers.BatchNormalization", "batchnorm, epsilon: 1e-3"},
                   {"tf.keras.layers.GroupNormalization", "group_norm, groups: 32, epsilon: 1e-3"}},
                  "[1, 32, 20, 24]");
  expect_meanings("[1, 20, 20, 32]", {{"Conv2D, channels: 8, kernel: 3", conv}}, "[1, 32, 20, 20]");
  EXPECT_EQ(op_from("op: GroupNormalization, input_shape: [6, 6, 64]")->input().shape,
            (Shape{1, 64, 6, 6}));
  expect_meanings("[20, 24, 3]", {{"Conv2D, filters: 8, kernel_size: 3", conv}}, "[1, 3, 20, 24]");
  expect_meanings("[1, 3, 8, 8]",
                  {{"Conv2D, filters: 8, kernel_size: 3, data_format: channels_first", conv},
                   {"Dense, units: 4", "dense, channels: 4, bias: true"},
                   {"keras.layers.LeakyReLU", "leaky_relu, slope: 0.3"},
                   {"tf.nn.leaky_relu", "leaky_relu, slope: 0.2"},
                   {"tf.reduce_sum, axis: 1", "reduce_sum, axis: 1, keep: false"}});
}

TEST(Frameworks, KerassAxesCountInItsOwnOrderThroughAChain) {
  const Network network = network_from(R"(layers:
  - {name: a, op: Conv2D, input_shape: [10, 12, 3], filters: 8, kernel_size: 1}
  - {name: b, op: ReLU}
  - {name: both, op: Concatenate, from: [a, b]}
  - {name: taller, op: Concatenate, from: [both, both], axis: 1}
  - {op: MaxPooling2D}
  - {op: tf.reduce_mean, axis: [1, 2]}
  - {op: Dense, units: 5})",
                                       {.batch = 4});
  EXPECT_EQ(network.layers.at(3).op->output().shape, (Shape{4, 16, 20, 12}));
  EXPECT_EQ(network.layers.at(5).op->output().shape, (Shape{4, 16}));
  EXPECT_EQ(network.layers.back().batch, 4);
}

TEST(Frameworks, OurOwnNamesKeepTheirMeaningInAnyLetterCase) {
  expect_meanings("[2, 4, 8, 8]",
                  {{"Dense, channels: 4", "dense, channels: 4"},
                   {"CONV, out_channels: 4, kernel_size: 3", "conv, channels: 4, kernel: 3"},
                   {"dense, units: 4", "dense, channels: 4"},
                   {"MAX_POOL, kernel: 2, pads: 0", "max_pool, kernel: 2"},
                   {"MaxPool, kernel: 3", "max_pool, kernel: 3"},
                   {"AvgPool, kernel: 3, pad: 1", "avg_pool, kernel: 3, pad: 1"},
                   {"Softmax", "softmax"},
                   {"LeakyReLU", "leaky_relu"},
                   {"InstanceNorm", "instance_norm"},
                   {"Transpose, axes: [0, 2, 3, 1]", "transpose, axes: [0, 2, 3, 1]"}});
  expect_meanings("[[2, 4], [2, 4]]", {{"Concat", "concat"}, {"Gather", "gather"}});
}

TEST(Frameworks, AnotherOpOrAnUnclearOrderIsRefusedWithOurWord) {
  for (const auto& [layer, advice] :
       Pairs{{"torch.gather, input: [[4, 4], [4, 4]]", "write gather"},
             {"torch.transpose, input: [2, 3], dims: [0, 1]", "write transpose"},
             {"np.max, input: [2, 3]", "reduce_max"},
             {"nn.InstanceNorm2d, input: [1, 2, 3, 3]", "affine: true"},
             {"layers.Permute, input: [1, 2, 3], dims: [2, 1]", "write transpose"},
             {"Conv2D, input: [1, 64, 48, 80], channels: 4, kernel: 3",
              "data_format: channels_first"},
             {"layers.LayerNormalization, input: [1, 8, 16], axis: 1", "write layer_norm"},
             {"layers.Reshape, input: [2, 12], shape: [4, -1]", "write reshape"},
             {"concatenate, input: [[2], [2]]", "needs its 'axis'"},
             {"Conv2D, input: [1, 3, 32, 32], filters: 8, kernel_size: 3",
              "data_format: channels_first"},
             {"BatchNormalization, input: [1, 56, 56, 64]", "keras.layers.BatchNormalization"}}) {
    EXPECT_TRUE(contains(op_error("op: " + layer), advice));
  }
  const std::string conv = "{op: Conv2D, filters: 8, kernel_size: 3";
  EXPECT_TRUE(contains(
      input_error([&] { network_from("inputs: {x: [1, 32, 32, 3]}\nlayers: [" + conv + "}]"); }),
      "net.yaml:2: Conv2D takes its channels last"));
  EXPECT_TRUE(contains(
      input_error([&] {
        network_from("layers: [" + conv +
                     ", input: [8, 8, 3]}, {op: tf.reduce_mean, axis: 1}, {op: Dense, units: 2}]");
      }),
      "with transpose"));
}

}  // namespace
}  // namespace layer_bench::testing
