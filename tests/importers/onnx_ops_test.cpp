#include "tests/importers/onnx_fixture.h"

namespace layer_bench::testing {
namespace {

class OnnxOps : public Onnx {
 protected:
  // "conv:int8 relu:fp32"
  std::string typed_ops() const {
    Strings kinds;
    for (const std::string& name :
         split(scratch.run("layer_bench --network m.onnx --benchmark_list_tests").out)) {
      kinds.push_back(split(name, '/').at(0) + ":" + split(name, '/').at(3));
    }
    return join(kinds, " ");
  }

  // Runs the graph on those tensors, as one of ONNX's own tests.
  std::string verdict_on(const std::string& graph, const Strings& inputs, const std::string& output,
                         int opset = 21) const {
    std::filesystem::remove_all(scratch.path() / "t");
    scratch.write("t/model.onnx", onnx_model(graph, {.opset = opset}));
    for (std::size_t i = 0; i < inputs.size(); ++i) {
      scratch.write("t/test_data_set_0/input_" + std::to_string(i) + ".pb", onnx_tensor(inputs[i]));
    }
    scratch.write("t/test_data_set_0/output_0.pb", onnx_tensor(output));
    const Value row = at(
        parse_json(scratch.run("layer_bench verify t --device cpu --format json").out), "rows.0");
    return row["status"].text() + row["message"].text();
  }
};

TEST_F(OnnxOps, TheRuntimesFusedOpsAreFusedLayers) {
  write(R"((float[1,4,8,8] x, float[1,6,8,8] z) => (y) {
      a = com.microsoft.FusedConv<activation = "LeakyRelu", activation_params = [0.25]>(x, w, , z)
      b = Flatten(a)
      y = com.microsoft.FusedGemm<activation = "Relu">(b, fc)
    })",
        with_weights({"float[6,4,1,1] w", "float[384,5] fc"}));
  EXPECT_EQ(column("name"), "a b y");
  EXPECT_EQ(at(described(), "totals.macs"), (6 * 64 * 4) + (384 * 5));
  EXPECT_TRUE(contains(at(described(), "rows.0.attributes").text(), "leaky_relu"));
  EXPECT_TRUE(contains(at(described(), "rows.2.attributes").text(), "relu"));
  EXPECT_EQ(scratch.run("layer_bench verify --network m.onnx --device cpu").status, 0);
}

TEST_F(OnnxOps, TheRuntimesTransformerOpsAreOurs) {
  write(R"((float[2,5,8] x, int32[2,5] mask) => (y) {
      a = com.microsoft.Attention<num_heads = 2>(x, qkv, qkv_bias, mask)
      b = com.microsoft.SkipLayerNormalization(a, x, gain, shift)
      c = com.microsoft.BiasGelu(b, shift)
      y = com.microsoft.FusedMatMul<transB = 1>(c, c)
    })",
        with_weights({"float[8,24] qkv", "float[24] qkv_bias", "float[8] gain", "float[8] shift"}));
  EXPECT_EQ(at(described(), "totals.macs"), (10 * 8 * 24) + (2 * 2 * 25 * 8) + (2 * 25 * 8));
  EXPECT_TRUE(
      column("op").ends_with("attention transpose reshape add layer_norm bias_gelu matmul"));
  EXPECT_EQ(scratch.run("layer_bench verify --network m.onnx --device cpu").status, 0);
}

TEST_F(OnnxOps, QuantisedProductsWriteTheirTrueTypes) {
  write(R"((int8[1,4,8,8] x) => (y, z) <float s = {0.1}, int8 zero = {0}> {
      pooled = com.microsoft.QLinearAveragePool<kernel_shape = [2,2], strides = [2,2]>(x, s, zero, s, zero)
      flat = Flatten(pooled)
      sums = com.microsoft.QGemm(flat, s, zero, fc, s, zero)
      y = Relu(sums)
      whole = ConvInteger(x, w)
      z = Cast<to = 1>(whole)
    })",
        with_weights({"int8[64,16] fc", "int8[8,4,1,1] w"}));
  EXPECT_EQ(typed_ops(), "avg_pool:int8 dense:int8 relu:fp32 conv:int8 cast:int32");
  EXPECT_EQ(at(described(), "rows.2.attributes.output_dtype"), "fp32");
  EXPECT_EQ(at(described(), "rows.4.attributes.output_dtype"), "int32");
  EXPECT_EQ(scratch.run("layer_bench verify --network m.onnx --device cpu").status, 0);
}

TEST_F(OnnxOps, QuantisedOpsWithNo8BitFormRunBetweenCasts) {
  write(R"((uint8[1,4,4,8] x) => (y) <float s = {0.1}, uint8 zero = {0}, float[4] by = {1,2,2,1}> {
      a = com.microsoft.QLinearSigmoid(x, s, zero, s, zero)
      y = Resize(a, , by)
    })");
  EXPECT_EQ(typed_ops(), "cast:int8 sigmoid:fp32 cast:fp32 upsample:int8");
  EXPECT_TRUE(column("output_shapes").ends_with("[[1,8,8,8]]"));
}

TEST_F(OnnxOps, AResizeMayHaveItsChannelsLast) {
  EXPECT_EQ(verdict_on("(float[1,1,1,2] x) => (float[1,2,1,2] y) <float[4] by = {1,2,1,1}> { y = "
                       "Resize(x, , by) }",
                       {"float[1,1,1,2] {3, 5}"}, "float[1,2,1,2] {3, 5, 3, 5}"),
            "passed");
}

TEST_F(OnnxOps, TheRuntimesAttentionKeepsItsCostWhenPackedOrCached) {
  write("(float[1,16,4,3,8] x) => (y) { y = com.microsoft.MultiHeadAttention<num_heads = 4>(x) }");
  EXPECT_EQ(at(described(), "totals.macs"), 2 * 4 * 16 * 16 * 8);
  write(R"((float[1,16,32] x, float[2,1,4,100,8] past) => (y) {
      y = com.microsoft.Attention<num_heads = 4>(x, w, b, , past)
    })",
        with_weights({"float[32,96] w", "float[96] b"}));
  EXPECT_EQ(at(described(), "totals.macs"), (16 * 32 * 96) + (2 * 4 * 16 * 116 * 8));
}

TEST_F(OnnxOps, TheRuntimesNamesLoseWhatItAdded) {
  OnnxExtras extras = with_weights({"float[8,4] w"});
  extras.node_names = {"fused /fc/Gemm"};
  write(R"((float[1,8] x) => (y) { y = com.microsoft.FusedGemm<activation = "Relu">(x, w) })",
        extras);
  EXPECT_EQ(column("name"), "fc.Gemm");
}

TEST_F(OnnxOps, NarrowWeightsCountWithTheirScalesEvenWithNoKernel) {
  const auto totals = [&] { return at(described(), "totals"); };
  const auto write_with_bits = [&](int bits) {
    write("(float[1,64] x) => (y) { y = com.microsoft.MatMulNBits<K = 64, N = 16, bits = " +
              std::to_string(bits) + ", block_size = 32>(x, w, s) }",
          with_weights({"uint8[16,2," + std::to_string(4 * bits) + "] w", "float[32] s"}));
  };
  write_with_bits(2);
  EXPECT_EQ(totals()["macs"], 1024);
  EXPECT_EQ(totals()["bytes"], 256 + 256 + 128 + 64);
  EXPECT_EQ(totals()["coverage"].as_number(), 0);
  write_with_bits(4);
  const Value packed = totals();
  EXPECT_EQ(packed["bytes"], 256 + 512 + 128 + 64);
  EXPECT_EQ(packed["coverage"].as_number(), 1);
  write(
      "(float[1,64] x) => (y) { d = DequantizeLinear<axis = 0, block_size = 32>(w, s)  y = "
      "MatMul(x, d) }",
      with_weights({"int4[64,16] w", "float[2,16] s"}));
  EXPECT_EQ(totals(), packed);
}

TEST_F(OnnxOps, ACacheComesBeforeTheNewKeys) {
  EXPECT_EQ(
      verdict_on(
          R"((float[1,1,2,1] q, float[1,1,2,1] new, float[1,1,1,1] past) => (float[1,1,2,1] y) {
                             y = Attention<is_causal = 1>(q, new, new, , past, past) })",
          {"float[1,1,2,1] {0, 0}", "float[1,1,2,1] {3, 8}", "float[1,1,1,1] {1}"},
          "float[1,1,2,1] {2, 4}", 23),
      "passed");
}

TEST_F(OnnxOps, TheRuntimesExpertsAreGroupedProducts) {
  write(R"((float[6,8] x, float[6,4] scores) => (y) {
      y = com.microsoft.MoE<k = 2, activation_type = "silu">(x, scores, gate, , down, , up)
    })",
        with_weights({"float[4,8,16] gate", "float[4,16,8] down", "float[4,8,16] up"}));
  EXPECT_TRUE(contains(column("op"), "grouped_dense gated grouped_dense"));
  EXPECT_EQ(at(described(), "totals.macs"), 6 * 2 * 3 * 8 * 16);
  EXPECT_EQ(at(described(), "totals.params"), 4 * 3 * 8 * 16);
  EXPECT_EQ(scratch.run("layer_bench verify --network m.onnx --device cpu").status, 0);
}

TEST_F(OnnxOps, ASequenceOfKnownLengthIsNoLayer) {
  write(R"((float[2,6] x) => (y) <int64 each = {4}, int64 last = {-1}> {
      parts = SplitToSequence<axis = 1>(x, each)
      rest = SequenceAt(parts, last)
      y = Relu(rest)
    })");
  EXPECT_EQ(column("output_shapes"), "[[2,4],[2,2]] [[2,2]]");
}

// With biases alone, each gate is a sigmoid or a tanh of its own: ONNX has them in the order input,
// output, forget and new.
TEST_F(OnnxOps, AnLstmsGatesAreInOnnxsOrder) {
  EXPECT_EQ(verdict_on(R"((float[2,1,1] x) => (float[1,1,1] h)
      <float[1,4,1] w = {0,0,0,0}, float[1,8] b = {0, 1, -1, 2, 0, 0, 0, 0}> {
      , h = LSTM<hidden_size = 1>(x, w, w, b)
    })",
                       {"float[2,1,1] {1, 1}"}, "float[1,1,1] {0.39864}"),
            "passed");
}

TEST_F(OnnxOps, EdgesOfItsDefinitionsHold) {
  EXPECT_EQ(verdict_on(
                "(float[2] a, float[2] b) => (bool[2] y) { n = Sqrt(a)  y = GreaterOrEqual(n, b) }",
                {"float[2] {-1, 4}", "float[2] {0, 2}"}, "bool[2] {0, 1}"),
            "passed");
  EXPECT_EQ(
      verdict_on("(float[2,2] x, float[2,1] by_row) => (float[2,2] y) { y = LayerNormalization(x, "
                 "by_row) }",
                 {"float[2,2] {0, 2, 4, 0}", "float[2,1] {2, 3}"}, "float[2,2] {-2, 2, 3, -3}"),
      "passed");
  constexpr auto kMasked =
      "(float[1,1,2,1] x, bool[2,1] mask) => (float[1,1,2,1] y) { y = Attention(x, x, x, mask) }";
  EXPECT_EQ(verdict_on(kMasked, {"float[1,1,2,1] {3, 5}", "bool[2,1] {1, 0}"},
                       "float[1,1,2,1] {3, 0}", 24),
            "passed")
      << "a short mask hides the later keys, and a query that sees none gives 0";
  EXPECT_EQ(verdict_on("(float[3] x) => (bool[3] y) { e = Exp(x)  y = IsInf(e) }",
                       {"float[3] {1, 200, -200}"}, "bool[3] {0, 1, 0}"),
            "passed");
}

TEST_F(OnnxOps, AdviceStartsFromNchw) {
  write("(float[1,8,56,56] x) => (y) { a = Conv(x, w)  b = Sigmoid(a)  y = Mul(a, b) }",
        with_weights({"float[64,8,1,1] w"}));
  const Finished done =
      scratch.run("layer_bench advise m.onnx --device cpu --format json --benchmark_out=run.json");
  ASSERT_EQ(done.status, 0) << done.err;
  EXPECT_EQ(at(parse_json(scratch.read("run.json")), "variants.0.name"),
            "m/fp32/nchw/b1/profile:warm");
  EXPECT_FALSE(contains(done.out, "--layout nchw:"));
}

TEST_F(OnnxOps, AdviceOnAQuantisedModelDoesNotStartFromNchw) {
  write("(int8[1,8,14,14] x) => (y) { y = ConvInteger(x, w) }", with_weights({"int8[8,8,1,1] w"}));
  const Finished done =
      scratch.run("layer_bench advise m.onnx --device cpu --benchmark_out=run.json");
  ASSERT_EQ(done.status, 0) << done.err;
  EXPECT_TRUE(
      contains(at(parse_json(scratch.read("run.json")), "variants.0.name").text(), "/auto/"));
}

}  // namespace
}  // namespace layer_bench::testing
