#include <fmt/format.h>

#include "importers/onnx/node_names.h"
#include "importers/onnx/refit.h"
#include "layers/ops/op_table.h"
#include "tests/importers/onnx_fixture.h"
#include "tests/support/checks.h"
#include "tests/support/dice.h"
#include "tests/support/json.h"
#include "tests/support/onnx_files.h"
#include "tests/support/reports.h"
#include "tests/support/scratch.h"

namespace layer_bench::testing {
namespace {

constexpr auto kClassifier = R"((float[1,3,32,32] x) => (y) <int64[2] flat = {1, 8}> {
    a = Conv<pads = [1,1,1,1], strides = [2,2]>(x, w)
    b = Relu(a)
    c = GlobalAveragePool(b)
    d = Reshape(c, flat)
    y = Gemm<transB = 1>(d, fc, bias)
  })";
const Strings& classifier_weights() {
  static const Strings all{"float[8,3,3,3] w", "float[10,8] fc", "float[10] bias"};
  return all;
}

constexpr auto kHeads = R"((float[batch_size,sequence,8] x) => (y)
    <int64[1] zero = {0}, int64[1] two = {2}, int64[2] heads = {2, 4}> {
    shape = Shape(x)
    outer = Slice(shape, zero, two)
    target = Concat<axis = 0>(outer, heads)
    a = MatMul(x, w)
    b = Reshape(a, target)
    q = Transpose<perm = [0,2,1,3]>(b)
    k = Transpose<perm = [0,2,3,1]>(b)
    scores = MatMul(q, k)
    y = Softmax(scores)
  })";

TEST_F(Onnx, AnOperatorThatAnOpNamesBecomesThatOp) {
  std::string nodes;
  Strings outputs;
  Strings ops;
  for (const OpKind& kind : op_kinds()) {
    if (kind.names.onnx.empty()) continue;
    ops.push_back(kind.name);
    outputs.push_back("of_" + kind.name);
    nodes += fmt::format("{} = {}({})\n", outputs.back(), parts_of(kind.names.onnx, ' ').front(),
                         kind.operands == OperandForm::kBinary ? "x, x" : "x");
  }
  write(fmt::format("(float[2,3] x) => ({}) {{ {} }}", join(outputs, ", "), nodes));
  EXPECT_EQ(column("op"), join(ops, " "));
}

TEST_F(Onnx, NeedsOnlyTheShapesOfItsWeights) {
  write(kClassifier, with_weights(classifier_weights()));
  EXPECT_EQ(column("op"), "conv relu avg_pool reshape dense");
  EXPECT_EQ(at(described(), "totals.macs"), (8 * 16 * 16 * 27) + 80);
  EXPECT_EQ(at(described(), "totals.params"), 216 + 90);
}

TEST_F(Onnx, TakesWeightsThatAreInputs) {
  write(
      "(float[1,4] x, float[4,6] w, float[1,6] other) => (y) { a = MatMul(x, w)  y = Add(a, other) "
      "}");
  EXPECT_EQ(column("input_shapes", "m.onnx --batch 3"), "[[3,4],[6,4]] [[3,6],[3,6]]");
}

TEST_F(Onnx, AnInputThatIsAlsoReadAsDataIsNoWeight) {
  write("(float[4,8] a, float[4,8] b) => (y, z) { y = Gemm<transB = 1>(a, b)  z = Relu(b) }");
  EXPECT_EQ(column("op"), "matmul relu");
}

TEST_F(Onnx, SortsItsNodesAndFoldsInTheirOwnPrecision) {
  write(
      R"((float[14] x) => (y) <float[1] ten = {10}, float[1] share = {0.7}, int64[1] rest = {-1}> {
      y = Reshape(x, target)
      part = Mul(ten, share)
      rows = Cast<to = 7>(part)
      target = Concat<axis = 0>(rows, rest)
    })");
  EXPECT_EQ(column("output_shapes"), "[[7,2]]");
}

TEST_F(Onnx, ReadsSymbolsAsFormulasOnlyOfOtherSymbols) {
  const auto shapes_for = [&](const std::string& sizes, const std::string& options) {
    write("(float[" + sizes + "] x) => (y) { y = Relu(x) }");
    return column("output_shapes", "m.onnx " + options);
  };
  EXPECT_EQ(shapes_for(R"(N, "past + 1", past)", "--set past=4"), "[[1,5,4]]");
  EXPECT_EQ(shapes_for("None, 3, None, None", "--batch 2 --set x_3=9"), "[[2,3,224,9]]");
  EXPECT_EQ(shapes_for(R"("batch-size", 3, "in-h", side)", "--batch 2 --set in_h=9"),
            "[[2,3,9,224]]");
  shapes_for("N, 3, side, side", "");
  EXPECT_TRUE(
      contains(error_of("describe m.onnx --input x=1x3x8x9"), "side cannot be both 8 and 9"));
}

TEST_F(Onnx, AResizeFollowsANewInputWhetherItsSizeIsFixedOrComputed) {
  write(R"((float[1,1,32] x) => (y, z) <int64[3] fixed = {1, 1, 32}> {
      small = MaxPool<kernel_shape = [4], strides = [4]>(x)
      whole = Shape(x)
      y = Resize(small, , , whole)
      z = Resize(small, , , fixed)
    })");
  EXPECT_EQ(column("output_shapes", "m.onnx --input x=1x1x50"), "[[1,1,12]] [[1,1,50]] [[1,1,48]]");
}

TEST_F(Onnx, AFixedExportTakesAnotherBatchOrInput) {
  write(kClassifier, with_weights(classifier_weights()));
  EXPECT_EQ(at(described("m.onnx --batch 5"), "rows.3.output_shapes").text(), "[[5,8]]");
  EXPECT_EQ(at(described("m.onnx --input x=2x3x64x48"), "rows.0.output_shapes").text(),
            "[[2,8,32,24]]");
  const Finished listed = scratch.run(
      "layer_bench --network m.onnx --input x=2x3x64x48 --op conv --benchmark_list_tests");
  EXPECT_EQ(listed.out, "conv/m/a/fp32/auto/b2/input:x=2x3x64x48/manual_time\n");

  EXPECT_TRUE(contains(error_of("describe m.onnx --input x=1x4x32x32"),
                       "m.onnx: Conv 'a': an input of 1x4x32x32 needs"));
  EXPECT_TRUE(contains(error_of("describe m.onnx --input xx=1x3x9x9"), "unknown input 'xx'"));
  EXPECT_TRUE(contains(error_of("describe m.onnx --input x=1x3x9"), "that input has 4 sizes"));
  EXPECT_TRUE(
      contains(error_of("describe m.onnx --input x=1x3x0x9"), "it must be a name and sizes"));
  EXPECT_TRUE(
      contains(error_of("describe vgg19 --input x=1x3x9x9"), "--input is for an ONNX model"));
}

TEST_F(Onnx, KeepsTheBatchOfItsExportAndLetsConstantsFollowAnother) {
  write("(float[4,5,8] x) => (y) { y = Concat<axis = 1>(token, x) }",
        with_weights({"float[4,1,8] token"}));
  EXPECT_EQ(column("output_shapes"), "[[4,6,8]]");
  EXPECT_EQ(column("output_shapes", "m.onnx --batch 1"), "[[1,6,8]]");
  ASSERT_EQ(scratch.run("layer_bench import m.onnx -o m.yaml").status, 0);
  EXPECT_EQ(column("output_shapes", "m.yaml"), "[[4,6,8]]");
  EXPECT_EQ(column("output_shapes", "m.yaml --batch 7"), "[[7,6,8]]");
}

TEST_F(Onnx, SaysWhatItAssumesOnceInARunOfSeveralProcesses) {
  write(kHeads, with_weights({"float[8,8] w"}));
  EXPECT_EQ(scratch
                .run("layer_bench --device cpu --network m.onnx --op softmax --runs 3 "
                     "--benchmark_min_time=1x 2>&1 | grep -c 'sequence is taken'")
                .out,
            "1\n");
}

TEST_F(Onnx, FoldsShapeArithmeticAndMakesParametersOfSymbols) {
  write(kHeads, with_weights({"float[8,8] w"}));
  EXPECT_EQ(column("op"), "dense reshape transpose transpose matmul softmax");
  EXPECT_TRUE(contains(scratch.run("layer_bench describe m.onnx").err,
                       "sequence is taken to be 128; --set"));
  for (const char* batch : {"--batch 3", "--set batch_size=3"}) {
    EXPECT_EQ(
        at(described(fmt::format("m.onnx {} --set sequence=5", batch)), "rows.5.output_shapes")
            .text(),
        "[[3,2,5,5]]");
  }
  EXPECT_TRUE(contains(error_of("describe m.onnx --set sequenze=5"), "did you mean 'sequence'"));
  EXPECT_TRUE(
      contains(error_of("import m.onnx -o m.yaml --set sequenze=5"), "did you mean 'sequence'"));
}

TEST_F(Onnx, ItsYamlIsTheSameNetworkAtOtherSizesToo) {
  write(kHeads, with_weights({"float[8,8] w"}));
  ASSERT_EQ(scratch.run("layer_bench import m.onnx -o m.yaml").status, 0);
  EXPECT_TRUE(contains(scratch.read("m.yaml"), "shape: [$batch, $sequence, 2, 4]"));
  EXPECT_TRUE(contains(scratch.read("m.yaml"), "op: softmax, axis: -1, layout: nchw"))
      << "scores are no image";
  EXPECT_EQ(described("m.yaml --batch 3 --set sequence=7"),
            described("m.onnx --batch 3 --set sequence=7"));
}

TEST_F(Onnx, ASizeWithNoFormulaStaysFixedAndSaysSo) {
  write(
      "(float[N,side] x) => (y) { t = Transpose(x)  square = MatMul(t, x)  y = Flatten<axis = "
      "0>(square) }");
  const Finished done = scratch.run("layer_bench import m.onnx -o m.yaml --set side=6");
  EXPECT_TRUE(contains(done.err, "side is fixed at 6"));
  EXPECT_EQ(at(described("m.yaml --batch 2"), "rows.2.output_shapes").text(), "[[1,36]]");
  EXPECT_EQ(at(described("m.onnx --set side=7"), "rows.2.output_shapes").text(), "[[1,49]]");
}

TEST_F(Onnx, EachLayerHasItsOwnDtypeAndQuantisedOnesAreInt8) {
  write(R"((float16[1,4,8,8] x) => (y) <float s = {0.1}, int8 z = {0}> {
      wide = Cast<to = 1>(x)
      q = QuantizeLinear(wide, s, z)
      a = DequantizeLinear(q, s, z)
      weights = DequantizeLinear(w, s, z)
      b = Conv(a, weights)
      c = Relu(b)
      qc = QuantizeLinear(c, s, z)
      d = DequantizeLinear(qc, s, z)
      y = Sigmoid(d)
    })",
        with_weights({"int8[4,4,1,1] w"}));
  Strings kinds;
  for (const std::string& name :
       split(scratch.run("layer_bench --network m.onnx --benchmark_list_tests").out)) {
    kinds.push_back(split(name, '/').at(0) + ":" + split(name, '/').at(3));
  }
  EXPECT_EQ(join(kinds, " "), "cast:fp16 cast:fp32 conv:int8 relu:int8 cast:int8 sigmoid:fp32");
}

TEST_F(Onnx, AnOpThatWeLackIsASkippedRowAndStopsNoOther) {
  write(R"((float[2,8] x) => (y, z) {
      a = Hardmax(x)
      b = Relu(a)
      c = acme.Mystery(b)
      y = Relu(c)
      z = Tanh(b)
    })");
  EXPECT_EQ(column("op"), "unsupported relu unsupported relu tanh");
  EXPECT_EQ(at(described(), "totals.left_out"), 2);
  EXPECT_EQ(at(described(), "assumed").text(), "[the shape of c = [2,8]]");
  EXPECT_TRUE(at(described(), "rows.0.flops").is_unknown());
  EXPECT_TRUE(
      contains(scratch.run("layer_bench describe m.onnx").out, "leaves out 2 unsupported layers"));
  ASSERT_EQ(scratch.run("layer_bench import m.onnx -o m.yaml").status, 0);
  EXPECT_EQ(described("m.yaml"), described());

  const Finished run = scratch.run("layer_bench --network m.onnx --device cpu --benchmark_dry_run");
  EXPECT_EQ(run.status, 0) << run.err;
  EXPECT_TRUE(contains(run.out, "a part: without 1 Hardmax and 1 acme.Mystery"));
  EXPECT_TRUE(contains(run.out, "Hardmax: there is no such op"));
}

TEST_F(Onnx, AShapeThatOnlyARunWouldTellIsNotGuessed) {
  write("(float[6] x, int64[2] target) => (y) { a = Reshape(x, target)  y = Relu(a) }");
  EXPECT_EQ(at(described(), "rows.1.attributes.reason"),
            "the shape of its input is unknown after Reshape 'a'");
}

TEST_F(Onnx, ReadsAnExternalShapeOnlyFromTheModelsFolder) {
  const std::string three_by_two("\3\0\0\0\0\0\0\0\2\0\0\0\0\0\0\0", 16);
  scratch.write("outside.bin", three_by_two);
  scratch.write("in/inside.bin", three_by_two);
  std::filesystem::create_symlink("../outside.bin", scratch.path() / "in/link.bin");
  const auto op_with = [&](const std::string& location) {
    scratch.write("in/m.onnx", onnx_model("(float[6] x) => (y) { y = Reshape(x, s) }",
                                          {.external = {{"int64[2] s", location}}}));
    return column("op", "in/m.onnx");
  };
  EXPECT_EQ(op_with("inside.bin"), "reshape");
  for (const std::string& location :
       Strings{"../outside.bin", scratch.path() / "outside.bin", "link.bin"}) {
    EXPECT_EQ(op_with(location), "unsupported") << location;
    EXPECT_TRUE(
        contains(scratch.run("layer_bench describe in/m.onnx").err, "outside the model's folder"));
  }
}

TEST_F(Onnx, NeverLoadsExternalWeights) {
  scratch.write("m.onnx", onnx_model("(float[1,65536] x) => (y) { y = MatMul(x, w) }",
                                     {.external = {{"float[65536,65536] w", "w.bin"}}}));
  const Finished done = scratch.run(
      "truncate -s 16G w.bin && ulimit -v 1000000 && layer_bench import m.onnx -o m.yaml");
  EXPECT_EQ(done.status, 0) << done.err;
}

TEST_F(Onnx, TakesTheBranchOfAConstantConditionAndInlinesFunctions) {
  write(R"((float[2,3] x) => (y) <bool holds = {0}> {
      a = If(holds) <then_branch = yes () => (p) { p = Tanh(x) }, else_branch = no () => (q) { q = Exp(x) }>
      y = acme.Twice(a)
    }
    <domain: "acme", opset_import: ["" : 21]> Twice (v) => (r) { r = Add(v, v) })");
  EXPECT_EQ(column("op"), "exp add");
}

TEST_F(Onnx, NamesItsLayersAndModulesAfterItsNodes) {
  write("(float[2,3] x) => (y) { a = Relu(x)  b = Relu(a)  c = Relu(b)  y = Relu(c) }",
        {.node_names = {"/layer1/layer1.0/act/Relu", "/head/Relu", "/layer1/layer1.0/act/Relu",
                        "$odd*: [name"}});
  EXPECT_EQ(column("name"), "layer1.0.act.Relu head.Relu layer1.0.act.Relu#2 _odd_: [name");
  EXPECT_EQ(column("module", "m.onnx --by module"), "layer1.0 head _odd_: [name");

  const onnx::NodeName noted = onnx::name_node(
      {.name = "node_7",
       .type = "Gelu",
       .outputs = {"y"},
       .metadata = {{"pkg.torch.onnx.name_scopes",
                     "['', 'encoder', 'encoder.layer.5', 'encoder.layer.5.act', 'gelu']"},
                    {"pkg.torch.onnx.class_hierarchy",
                     "['a.Model', 'a.Encoder', 'a.Layer', 'a.Act', 'aten.gelu']"}}});
  EXPECT_EQ((Strings{noted.name, noted.module, noted.module_type}),
            (Strings{"encoder.layer.5.act.Gelu", "encoder.layer.5", "Layer"}));
}

TEST(OnnxNames, AConvWithAFoldedNormKeepsTheConvs) {
  const onnx::Node conv{
      .name = "node_Conv_3",
      .type = "Conv",
      .inputs = {"x", "stem.conv.weight"},
      .outputs = {"y"},
      .metadata = {{"pkg.torch.onnx.name_scopes", "['', 'stem', 'stem.bn', 'norm']"},
                   {"pkg.torch.onnx.class_hierarchy",
                    "['a.Model', 'a.Stem', 'nn.BatchNorm2d', 'aten.norm']"}}};
  EXPECT_EQ(onnx::name_node(conv).name, "stem.conv.Conv");
}

TEST_F(Onnx, ABrokenFileIsNamedAndLeavesTheOutputAlone) {
  const std::string whole = onnx_model(kClassifier, with_weights(classifier_weights()));
  scratch.write("m.yaml", "kept");
  for (const std::string& contents :
       Strings{"", "version https://git-lfs", whole.substr(0, whole.size() / 2)}) {
    scratch.write("m.onnx", contents);
    EXPECT_TRUE(contains(error_of("import m.onnx -o m.yaml"), "m.onnx: it is no ONNX model"));
  }
  write("(float[2] x) => (y) { y = Add(x, nowhere) }");
  EXPECT_TRUE(contains(error_of("import m.onnx -o m.yaml"), "Add 'y': it reads 'nowhere'"));
  EXPECT_TRUE(contains(error_of("import m.onnx -o m.json"), "no times"));
  EXPECT_EQ(scratch.read("m.yaml"), "kept");
}

TEST(Refit, FollowsTheBatchThroughTheReshapesOfAttention) {
  Dice dice(3);
  for (int trial = 0; trial < 200; ++trial) {
    const std::int64_t exported = dice.between(1, 2);
    const std::int64_t batch = dice.between(1, 70);
    const std::int64_t length = dice.between(3, 300);
    const auto chain = [](std::int64_t b, std::int64_t s) {
      return std::vector<Shape>{
          {s, b, 768}, {s, b * 12, 64}, {s, b, 12, 64}, {s * b, 768}, {s, b, 768}};
    };
    const std::vector<Shape> before = chain(exported, 197);
    const std::vector<Shape> now = chain(batch, trial % 2 == 0 ? 197 : length);
    for (std::size_t i = 0; i + 1 < before.size(); ++i) {
      EXPECT_EQ(onnx::refit_reshape(before[i], before[i + 1], now[i], 9, {exported, batch}),
                now[i + 1])
          << shape_text(before[i]) << " as " << shape_text(now[i]);
    }
  }
}

TEST(OnnxCorpus, ItsModelsHaveTheirMacsAndRunWithNoLayerSkipped) {
  const char* corpus = std::getenv("LAYER_BENCH_CORPUS");
  if (corpus == nullptr) GTEST_SKIP() << "LAYER_BENCH_CORPUS is not set";
  const Scratch scratch;
  const auto json_of = [&](const std::string& command, const std::string& model) {
    return parse_json(
        scratch
            .run(fmt::format("layer_bench {} --format json --network {}/corpus/onnx/{}.onnx",
                             command, corpus, model))
            .out);
  };
  for (const auto& [model, macs] :
       {std::pair<std::string, std::int64_t>{"light_resnet50", 4'087'136'256},
        {"light_bvlc_alexnet", 595'938'432},
        {"light_shufflenet", 124'120'528},
        {"light_inception_v1", 1'430'532'352}}) {
    EXPECT_EQ(at(json_of("describe --op conv", model), "totals.macs"), macs) << model;
    const Value checked = json_of("verify --device cpu", model);
    EXPECT_EQ(at(checked, "passed"), list_at(checked, "rows").size()) << model;
  }
  EXPECT_EQ(list_at(json_of("describe --op dense", "tiny_gpt2_fp32"), "rows").size(), 21U);
  EXPECT_EQ(at(json_of("describe", "tiny_gpt2_fp32"), "totals.left_out"), 0);
}

}  // namespace
}  // namespace layer_bench::testing
