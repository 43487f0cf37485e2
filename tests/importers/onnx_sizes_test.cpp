#include "tests/importers/onnx_fixture.h"

namespace layer_bench::testing {
namespace {

using OnnxSizes = Onnx;

TEST_F(OnnxSizes, TheWeightsFixAChannelCountAndOnlyTheRestIsAssumed) {
  write("(float[N,C,H,W] x) => (y) { y = Conv(x, w) }", with_weights({"float[8,12,1,1] w"}));
  EXPECT_EQ(at(described(), "rows.0.input_shapes.0").text(), "[1,12,224,224]");
  EXPECT_EQ(at(described(), "assumed").text(), "[H = 224,W = 224]");
  EXPECT_EQ(at(described("m.onnx --set H=9"), "assumed").text(), "[W = 224]");
  EXPECT_EQ(column("op", "m.onnx --set C=5"), "unsupported") << "a size that is given stays";
  write("(float[N,C,H,W] x) => (y) { y = Conv(x, w) }", with_weights({"float[8,3,1,1] w"}));
  EXPECT_EQ(at(described(), "assumed").text(), "[H = 224,W = 224]");
}

TEST_F(OnnxSizes, ADenseLayerAfterAFlatteningFixesTheSides) {
  write("(float[N,2,H,W] x) => (y) { a = Flatten(x)  y = MatMul(a, w) }",
        with_weights({"float[1568,4] w"}));
  EXPECT_EQ(at(described(), "rows.0.input_shapes.0").text(), "[1,2,28,28]");
  write(R"((float[N,C,H,W] x) => (y) {
      a = Conv(x, w)  b = MaxPool<kernel_shape = [2,2], strides = [2,2]>(a)
      c = Flatten(b)  y = MatMul(c, fc)
    })",
        with_weights({"float[8,1,3,3] w", "float[1352,4] fc"}));
  EXPECT_EQ(at(described(), "rows.0.input_shapes.0").text(), "[1,1,28,28]");
}

TEST_F(OnnxSizes, ALastSizeOfThreeIsTheChannels) {
  write("(float[N,H,W,3] x) => (y) { y = Relu(x) }");
  EXPECT_EQ(column("output_shapes"), "[[1,224,224,3]]");
  write("(float[a,b,c,d] x) => (y) { y = Transpose<perm = [0,3,1,2]>(x) }");
  EXPECT_EQ(column("output_shapes"), "[[1,3,224,224]]");
}

TEST_F(OnnxSizes, ADecodersMaskCoversItsCacheAndItsTokens) {
  write(
      R"((float[batch,sequence] x, float[batch,total] attention_mask, float[batch,past] past_key) => (y) {
      keys = Concat<axis = 1>(past_key, x)
      y = Add(keys, attention_mask)
    })");
  const auto keys_with = [&](const std::string& options) {
    return at(described("m.onnx " + options), "rows.1.input_shapes").text();
  };
  EXPECT_EQ(keys_with(""), "[[1,256],[1,256]]");
  EXPECT_EQ(keys_with("--set sequence=16 --set past=0"), "[[1,16],[1,16]]");
  EXPECT_EQ(keys_with("--set sequence=1 --set total=40"), "[[1,40],[1,40]]");
  EXPECT_EQ(number_at(described("m.onnx --set total=64"), "totals.coverage"), 1);
  EXPECT_EQ(number_at(described("m.onnx --input past_key=1x0"), "totals.coverage"), 1);
  EXPECT_TRUE(contains(error_of("describe m.onnx --set total=4 --set sequence=9"),
                       "total is 4, but it must cover the 9 new tokens"));
  EXPECT_TRUE(contains(error_of("describe m.onnx --set sequence=0"), "'sequence' must be"));
  ASSERT_EQ(scratch.run("layer_bench import m.onnx -o m.yaml").status, 0);
  EXPECT_EQ(column("output_shapes", "m.yaml --set past=7 --set sequence=2"), "[[1,9]] [[1,9]]");
}

TEST_F(OnnxSizes, AMaskAlsoCoversAFixedNumberOfTokens) {
  write(R"((float[b,1] x, float[b,total] attention_mask, float[b,past] past_key) => (y) {
      keys = Concat<axis = 1>(past_key, x)
      y = Add(keys, attention_mask)
    })");
  EXPECT_EQ(column("output_shapes", "m.onnx --set past=7"), "[[1,8]] [[1,8]]");
}

TEST_F(OnnxSizes, ARecurrentLayersInputHasItsBatchSecond) {
  write("(float[t,b,16] x) => (y) { y = LSTM<hidden_size = 8>(x, w, r) }",
        with_weights({"float[1,32,16] w", "float[1,32,8] r"}));
  EXPECT_EQ(at(described("m.onnx --batch 4"), "rows.0.input_shapes.0").text(), "[128,4,16]");
}

TEST_F(OnnxSizes, TheWeightsAfterAnUnknownOpGiveItsChannels) {
  write("(float[1,8,9,9] x) => (y) { a = com.microsoft.Widen(x)  b = Relu(a)  y = Conv(b, w) }",
        with_weights({"float[4,16,1,1] w"}));
  EXPECT_EQ(at(described(), "totals.macs"), 4 * 16 * 81);
  write("(int64[N,tokens] x) => (y) { a = com.microsoft.Embed(x)  y = MatMul(a, w) }",
        with_weights({"float[64,8] w"}));
  EXPECT_EQ(at(described(), "assumed").text(), "[tokens = 128,the shape of a = [1,128,64]]");
}

TEST_F(OnnxSizes, AnInputChoosesABranchThroughLogic) {
  write(R"((float[2,3] x, int64 mode) => (y) <int64 two = {2}> {
      is_two = Equal(mode, two)  other = Not(is_two)
      y = If(other) <then_branch = yes () => (p) { p = Tanh(x) }, else_branch = no () => (q) { q = Exp(x) }>
    })");
  EXPECT_EQ(column("op"), "tanh");
  EXPECT_EQ(column("op", "m.onnx --set mode=2"), "exp");
  ASSERT_EQ(scratch.run("layer_bench import m.onnx -o m.yaml").status, 0);
  EXPECT_TRUE(contains(scratch.read("m.yaml"), "importing with --set mode=N changes it"));
}

TEST_F(OnnxSizes, AnIfOnAnInputTakesTheBranchThatIsSet) {
  write(R"((float[2,3] x, bool[1] cached) => (y) {
      y = If(cached) <then_branch = yes () => (p) { p = Tanh(x) }, else_branch = no () => (q) { q = Exp(x) }>
    })");
  EXPECT_EQ(column("op"), "tanh");
  EXPECT_EQ(at(described(), "assumed").text(), "[cached = 1]");
  EXPECT_EQ(column("op", "m.onnx --set cached=0"), "exp");
  EXPECT_EQ(column("op", "m.onnx --set cached=false"), "exp");
  ASSERT_EQ(scratch.run("layer_bench import m.onnx -o m.yaml --set cached=0").status, 0);
  EXPECT_EQ(column("op", "m.yaml"), "exp");
}

TEST_F(OnnxSizes, ACountThatDependsOnTheDataIsAssumedAndCanBeSet) {
  write("(float[4,10] x) => (y) { places = NonZero(x)  y = Transpose(places) }");
  EXPECT_EQ(column("output_shapes"), "[[2,20]] [[20,2]]");
  EXPECT_EQ(column("output_shapes", "m.onnx --set places_count=3"), "[[2,3]] [[3,2]]");
}

TEST_F(OnnxSizes, WhatWasAssumedIsStoredAndShownWithTheTotals) {
  write("(float[N,tokens] x) => (y) { y = Relu(x) }");
  const Finished run = scratch.run(
      "layer_bench --network m.onnx --device cpu --benchmark_min_time=1x --benchmark_out=r.json");
  EXPECT_TRUE(contains(run.out, "Assumed: tokens = 128."));
  EXPECT_EQ(at(parse_json(scratch.read("r.json")), "variants.0.assumed.0"), "tokens = 128");
  EXPECT_TRUE(contains(scratch.run("layer_bench report r.json").out, "Assumed: tokens = 128."));
}

}  // namespace
}  // namespace layer_bench::testing
