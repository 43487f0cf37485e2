#include "tests/support/checks.h"
#include "tests/support/networks.h"
#include "tests/support/scratch.h"

namespace layer_bench::testing {
namespace {

Network frozen(const NetworkSettings& settings = {}) {
  return network_from(read_file(fixture("network_v1.yaml")), settings);
}

const Layer& layer_named(const Network& network, const std::string& name) {
  return network.layers.at(std::ranges::find(network.layers, name, &Layer::name) -
                           network.layers.begin());
}

TEST(NetworkReader, ReadsTheFrozenFileOfFormat1) {
  Strings lines;
  for (const Layer& layer : frozen({.batch = 2}).layers) {
    lines.push_back(join({layer.name, layer.op->name(), name_of(layer.op->dtype()),
                          shape_text(layer.op->output().shape), join(layer.from, "+")},
                         " "));
  }
  EXPECT_EQ(lines, (Strings{
                       "stem.conv conv fp16 2x8x32x32 image",
                       "stem.act relu fp16 2x8x32x32 stem.conv",
                       "body.0.cv1.conv conv fp16 2x16x32x32 stem.act",
                       "body.0.cv1.act relu fp16 2x16x32x32 body.0.cv1.conv",
                       "body.0.cv2.conv conv fp16 2x8x32x32 body.0.cv1.act",
                       "body.0.cv2.act relu fp16 2x8x32x32 body.0.cv2.conv",
                       "body.1.cv1.conv conv fp16 2x16x32x32 body.0.cv2.act",
                       "body.1.cv1.act relu fp16 2x16x32x32 body.1.cv1.conv",
                       "body.1.cv2.conv conv fp16 2x8x32x32 body.1.cv1.act",
                       "body.1.cv2.act relu fp16 2x8x32x32 body.1.cv2.conv",
                       "down1 conv fp16 2x8x16x16 body.1.cv2.act",
                       "down2 conv fp16 2x16x8x8 down1",
                       "shift bias fp32 2x16x8x8 down2",
                       "pool avg_pool fp16 2x16x1x1 shift",
                       "flat reshape fp16 2x16 pool",
                       "dense0 dense fp16 2x10 flat",
                       "side.0 max_pool fp16 2x8x16x16 body.1.cv2.act",
                       "side.1 max_pool fp16 2x8x11x11 body.1.cv2.act",
                       "turned transpose fp16 1x6x4 table",
                       "alone conv fp16 4x2x9x10 ",
                   }));
}

TEST(NetworkReader, SettingsReplaceDefaultsButNotAPinnedDType) {
  const Network network = frozen({.dtype = DType::kBf16, .params = {{"size", 64}, {"ks", 5}}});
  const Op& conv = *layer_named(network, "body.0.cv2.conv").op;
  EXPECT_EQ(conv.inputs()[1].shape, (Shape{8, 16, 5, 5}));
  EXPECT_EQ(conv.output().shape, (Shape{1, 8, 64, 64}));
  EXPECT_EQ(conv.dtype(), DType::kBf16);
  EXPECT_EQ(layer_named(network, "shift").op->dtype(), DType::kFp32);
}

TEST(NetworkReader, AFlagSwitchesLayersOnAndOff) {
  const Strings names = layer_names(frozen({.params = {{"fold_bn", false}}}));
  EXPECT_EQ(std::ranges::count(names, "stem.bn"), 1);
  EXPECT_EQ(std::ranges::count(names, "shift"), 0);
}

TEST(NetworkReader, ALayerKnowsItsModuleItsBatchAndItsSourceName) {
  const Network network = frozen({.batch = 8});
  EXPECT_EQ(layer_named(network, "body.1.cv2.act").module, "body.1");
  EXPECT_EQ(layer_named(network, "body.1.cv2.act").module_type, "Pair");
  EXPECT_EQ(layer_named(network, "pool").source_name, "model/pool");
  EXPECT_EQ(layer_named(network, "pool").batch, 8);
  EXPECT_EQ(layer_named(network, "alone").batch, 4);
}

TEST(NetworkReader, AFixedInputBesideABatchedOneHasTheRunsBatch) {
  const auto batch_beside = [](const std::string& image) {
    const std::string inputs = "inputs: {scales: [3], image: " + image + ", mask: [$image.1]}\n";
    return network_from(inputs + "layers: [{op: relu, from: scales}]").layers.at(0).batch;
  };
  EXPECT_EQ(batch_beside("[$batch, 8]"), 1);
  EXPECT_EQ(batch_beside("[2, 8]"), 3);
}

TEST(NetworkReader, APlainListOfShapesIsAFile) {
  const Network network = network_from(R"(
layers:
  - {name: stem, op: conv, input: [1, 3, 224, 224], channels: 64, kernel: 7, stride: 2, pad: 3}
  - {name: wide, op: conv, input: [$batch, 64, 56, 56], channels: 64, kernel: [1, 7], pad: same})");
  EXPECT_EQ(network.name, "net");
  EXPECT_EQ(network.layers.at(0).op->output().shape, (Shape{1, 64, 112, 112}));
  EXPECT_EQ(network.layers.at(1).op->output().shape, (Shape{1, 64, 56, 56}));
}

TEST(NetworkReader, ADottedNameGivesThatLayersShape) {
  const Network network = network_from(R"(
blocks: {B: {layers: [{name: fc, op: dense, channels: $in.1 + 1}], inputs: [in]}}
layers:
  - {name: body, block: B, input: [1, 4], repeat: 2}
  - {op: relu, input: [$body.1, $body.0.1, $body.0.fc.1]})");
  EXPECT_EQ(network.layers.back().op->input().shape, (Shape{6, 5, 5}));
}

TEST(NetworkReader, QuotesKeepTextThatWouldChangeAsANumber) {
  const Network network = network_from(R"(
params: {a: "01", b: "2-1", c: 2-1, size: "3"}
layers: [{name: $a/$b/$c, op: relu, input: [$size]}])");
  EXPECT_EQ(network.layers.at(0).name, "01/2-1/1");
}

TEST(NetworkReader, MergeKeysFillInWhatALayerLacks) {
  const Network network =
      network_from("layers: [&a {op: dense, input: [1, 4], channels: 2}, {<<: *a, channels: 3}]");
  EXPECT_EQ(network.layers.at(1).op->output().shape, (Shape{1, 3}));
}

TEST(NetworkReader, OutputsAreNumberedAndOnlyWeightsCountAsParams) {
  const Network network = network_from(R"(
constants: {fixed: [4]}
weights: {learned: [4]}
layers:
  - {name: half, op: split, input: [2, 8], parts: 2}
  - {op: concat, axis: 0}
  - {op: mul, from: [half.1, fixed]}
  - {op: mul, from: [half.0, learned]})");
  EXPECT_EQ(network.layers.at(1).from, (Strings{"half.0", "half.1"}));
  EXPECT_EQ(network.layers.at(1).op->output().shape, (Shape{4, 4}));
  EXPECT_EQ(network.layers.at(2).op->cost().params, 0);
  EXPECT_EQ(network.layers.at(3).op->cost().params, 4);
}

TEST(NetworkReader, ReadsTheFrozenFileThatImportWrote) {
  Strings lines;
  for (const Layer& layer : network_from(read_file(fixture("imported_network_v1.yaml"))).layers) {
    const Value row = describe_layer(layer);
    lines.push_back(join({layer.module, layer.module_type, name_of(layer.op->dtype()),
                          row["output_shapes"].text(), name_of(layer.layout), row["calls"].text()},
                         " "));
  }
  EXPECT_EQ(
      lines,
      (Strings{"embed Embedding fp16 [[4,16,8]] auto 1", "head module fp16 [[4,2,8,8]] auto 1",
               "head module fp16 [[4,2,8,8]] nchw 1",
               "head.Odd unsupported fp16 [[4,8],[4]] auto 1", "head.Cast cast int64 [[4]] auto 1",
               "lost unsupported fp16 [] auto 1", "conv0 conv fp16 [[4,8,3,3]] auto 12"}));
}

TEST(NetworkReader, ADamagedFileIsReadOrRefusedWithItsLine) {
  const std::string whole = read_file(fixture("network_v1.yaml"));
  const std::string noise = "{}[]:,$.*-0123456789 \nax";
  Dice dice(7);
  int refused = 0;
  for (int trial = 0; trial < 500; ++trial) {
    std::string text = whole;
    text.replace(dice.between(0, std::ssize(text) - 1), dice.between(0, 3), 1,
                 noise[dice.between(0, std::ssize(noise) - 1)]);
    const std::string error = input_error([&] { network_from(text); });
    if (error == "no error") continue;
    ++refused;
    EXPECT_TRUE(error.starts_with("net.yaml:")) << error;
  }
  EXPECT_GT(refused, 250);
}

constexpr auto kStack = R"(
params: {phase: short, depth: 3}
choices: {phase: {short: {rows: 1}, long: {rows: 9}}}
refuse: [{if: $depth / 10, text: $depth are too many}]
remarks: [{unless: $depth, text: It is empty.}]
tokens: $rows
inputs: {x: [$rows, 4]}
blocks:
  Step:
    cache: {kept: [5]}
    layers: [{name: fc, op: dense, channels: 4}]
layers:
  - {name: step, block: Step, calls: $depth}
  - {name: head, op: dense, channels: 4, tied: true})";

TEST(NetworkReader, ABlocksCallsAreCopiesOfItsLayersAndItsCache) {
  const Network network = network_from(kStack, {.params = {{"phase", "long"}}});
  EXPECT_EQ(network.tokens, 9);
  EXPECT_EQ(network.cache_bytes, 3 * 5 * 4);
  EXPECT_EQ(layer_named(network, "step.fc").calls, 3);
  EXPECT_EQ(layer_named(network, "step.fc").copies, 3);
  EXPECT_EQ(layer_named(network, "head").copies, 0);
  EXPECT_EQ(network.remarks, Strings());

  const Network empty = network_from(kStack, {.params = {{"depth", 0}}});
  EXPECT_EQ(layer_names(empty), Strings{"head"});
  EXPECT_EQ(empty.remarks, Strings{"It is empty."});
  EXPECT_TRUE(contains(input_error([] { network_from(kStack, {.params = {{"depth", 12}}}); }),
                       "12 are too many"));
}

}  // namespace
}  // namespace layer_bench::testing
