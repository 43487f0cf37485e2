#include <onnx/onnx_pb.h>

#include <cstring>

#include "tests/support/checks.h"
#include "tests/support/json.h"
#include "tests/support/onnx_files.h"
#include "tests/support/scratch.h"

namespace layer_bench::testing {
namespace {

std::vector<double> npy_values(const std::string& file) {
  constexpr std::size_t kHeader = 256;
  EXPECT_TRUE(file.starts_with("\x93NUMPY\x01"));
  std::vector<double> values((file.size() - kHeader) / sizeof(double));
  std::memcpy(values.data(), file.data() + kHeader, file.size() - kHeader);
  return values;
}

Value weights_used(const Finished& run) {
  return at(parse_json(run.out), "benchmarks.0.layer.end_to_end.weights");
}

constexpr auto kProfile =
    "layer_bench profile m.onnx --device cpu --benchmark_dry_run --benchmark_format=json ";

TEST(OnnxWeights, AreWhatAProfileComputesWithFusedOrNot) {
  const Scratch scratch;
  scratch.write(
      "m.onnx",
      onnx_model(
          "(float[1,2] x) => (float[1,2] y) <float[2,2] w = {1, 2, 3, 4}, float[2] b = {10, 20}, "
          "float[2] s = {2, 3}, float[2] t = {1, 0}, float[2] m = {4, 5}, float[2] v = {4, 9}> {"
          "p = MatMul(x, w)  q = Add(p, b)  r = BatchNormalization(q, s, t, m, v)  y = Relu(r) }"));
  for (const std::string options : {"", "--fuse"}) {
    const Finished run = scratch.run(kProfile + options + " --save-tensors t");
    ASSERT_EQ(run.status, 0) << run.err;
    EXPECT_EQ(weights_used(run), "stored");
    const std::vector<double> x = npy_values(scratch.read("t/input_0.npy"));
    const std::vector<double> y = npy_values(scratch.read("t/output_0.npy"));
    EXPECT_NEAR(y.at(0), x.at(0) + (3 * x.at(1)) + 7, 1e-4);
    EXPECT_NEAR(y.at(1), (2 * x[0]) + (4 * x[1]) + 15, 1e-4);
  }
  EXPECT_EQ(weights_used(scratch.run(std::string(kProfile) + "--generate-weights")), "generated");
}

// Weights of this size stay in the file until their layer is bound.
TEST(OnnxWeights, ThatAreLargeAreReadFromTheirPlaceInTheFileAndFolded) {
  constexpr int kRows = 150;
  constexpr int kColumns = 140;
  ::onnx::ModelProto model;
  ASSERT_TRUE(model.ParseFromString(
      onnx_model("(float[1,150] x) => (float[1,140] y) <float[150,140] w = {0}, float two = {2}> { "
                 "doubled = Mul(w, two)  y = MatMul(x, doubled) }")));
  std::vector<float> weights(std::size_t{kRows} * kColumns);
  for (int i = 0; float& weight : weights) weight = static_cast<float>(i++ % 17);
  ::onnx::TensorProto& stored = *model.mutable_graph()->mutable_initializer(0);
  stored.clear_float_data();
  stored.mutable_raw_data()->assign(reinterpret_cast<const char*>(weights.data()),
                                    weights.size() * sizeof(float));
  const Scratch scratch;
  const std::string file = model.SerializeAsString();
  scratch.write("m.onnx", file);
  const Finished run = scratch.run(std::string(kProfile) + "--save-tensors t");
  ASSERT_EQ(run.status, 0) << run.err;
  EXPECT_EQ(weights_used(run), "stored");
  const std::vector<double> x = npy_values(scratch.read("t/input_0.npy"));
  const std::vector<double> y = npy_values(scratch.read("t/output_0.npy"));
  for (int column = 0; column < kColumns; ++column) {
    double sum = 0;
    for (int row = 0; row < kRows; ++row) sum += 2 * x.at(row) * weights[(row * kColumns) + column];
    EXPECT_NEAR(y.at(column), sum, 1e-3);
  }
  scratch.write("m.onnx", file.substr(0, file.size() / 2));
  EXPECT_TRUE(contains(scratch.run(kProfile).err, "cut off or damaged"));
}

TEST(OnnxWeights, GiveAnOutputThatALaterLayerReadsTooEvenWhenFusing) {
  const Scratch scratch;
  scratch.write("m.onnx", onnx_model("(float[1,1] x) => (float[1,2] p, float[1,2] y) <float[1,2] w "
                                     "= {2, -2}> { p = MatMul(x, w)  y = Relu(p) }"));
  ASSERT_EQ(scratch.run(std::string(kProfile) + "--fuse --save-tensors t").status, 0);
  const double x = npy_values(scratch.read("t/input_0.npy")).at(0);
  EXPECT_EQ(npy_values(scratch.read("t/output_0.npy")), (std::vector{2 * x, -2 * x}));
  EXPECT_EQ(weights_used(scratch.run(std::string(kProfile) + "--dtype int8")), "generated");
}

TEST(OnnxWeights, IncludeTheIndicesOfAGatherOverSeveralAxes) {
  const Scratch scratch;
  scratch.write("m.onnx", onnx_model("(float[2,3] x) => (float[2] y) <int64[2,2] at = {1, -1, -2, "
                                     "1}> { y = GatherND(x, at) }"));
  ASSERT_EQ(scratch.run(std::string(kProfile) + "--save-tensors t").status, 0);
  const std::vector<double> x = npy_values(scratch.read("t/input_0.npy"));
  EXPECT_EQ(npy_values(scratch.read("t/output_0.npy")), (std::vector{x.at(5), x.at(1)}));
}

TEST(OnnxWeights, AreGeneratedWithANoteIfTheirFileIsAbsent) {
  const Scratch scratch;
  scratch.write("m.onnx", onnx_model("(float[1,8] x) => (y) { y = MatMul(x, w) }",
                                     {.external = {{"float[8,4] w", "gone.bin"}}}));
  const Finished run = scratch.run(kProfile);
  EXPECT_EQ(weights_used(run), "generated");
  EXPECT_TRUE(contains(run.err, "generated weights take the place of its own"));
}

}  // namespace

}  // namespace layer_bench::testing
