#include <fmt/format.h>

#include "tests/support/checks.h"
#include "tests/support/gpu_double.h"
#include "tests/support/json.h"
#include "tests/support/onnx_files.h"
#include "tests/support/reports.h"
#include "tests/support/scratch.h"

namespace layer_bench::testing {
namespace {

class Verify : public ::testing::Test {
 protected:
  // The last of `tensors` is the output.
  void add(const std::string& name, const std::string& graph, const Strings& tensors,
           int opset = 21) const {
    scratch.write("all/" + name + "/model.onnx", onnx_model(graph, {.opset = opset}));
    for (std::size_t i = 0; i < tensors.size(); ++i) {
      const std::string file = i + 1 == tensors.size() ? "output_0" : fmt::format("input_{}", i);
      scratch.write(fmt::format("all/{}/test_data_set_0/{}.pb", name, file),
                    onnx_tensor(tensors[i]));
    }
  }

  Finished verify(const std::string& arguments) const {
    return scratch.run("layer_bench verify --device cpu --format json " + arguments);
  }

  Scratch scratch;
};

TEST_F(Verify, FailsIfItCheckedNothing) {
  const Finished run = verify("--network vgg19 --dtype tf32");
  EXPECT_EQ(run.status, 1);
  EXPECT_TRUE(contains(run.err, "nothing could be checked"));
}

// oneDNN's AVX2 kernel stores these through a mask that starts before the output.
TEST_F(Verify, PassesInt8PoolsOfFewChannels) {
  const Finished run = scratch.run(
      "ONEDNN_MAX_CPU_ISA=AVX2 layer_bench verify --device cpu --dtype int8 --set c=1..33 "
      "--layer '{op: max_pool, input: [1, $c, 8, 8], kernel: 2}' "
      "--layer '{op: avg_pool, input: [1, $c, 8, 8], kernel: 2}'");
  EXPECT_TRUE(contains(run.out, "66 passed, 0 failed"));
}

TEST_F(Verify, TellsRightFromWrongFromUnsupported) {
  const std::string relu = "(float[2] x) => (float[2] y) { y = Relu(x) }";
  add("a_right", relu, {"float[2] {-1, 2}", "float[2] {0, 2}"});
  add("b_wrong_value", relu, {"float[2] {-1, 2}", "float[2] {0, 2.01}"});
  add("c_wrong_shape", relu, {"float[2] {-1, 2}", "float[1,2] {0, 2}"});
  add("d_no_op", "(float[1] x) => (float[1] y) { y = Hardmax(x) }",
      {"float[1] {0}", "float[1] {1}"});
  add("e_no_input", relu, {"float[2] {0, 2}"});
  add("f_bad_index", "(float[2] x, int64[1] i) => (float[1] y) { y = Gather(x, i) }",
      {"float[2] {1, 2}", "int64[1] {2}", "float[1] {0}"});
  const Finished all = verify("all");
  EXPECT_EQ(all.status, 1);
  const List rows = list_at(parse_json(all.out), "rows");
  EXPECT_EQ(Value(column_of(rows, "status")).text(),
            "[passed,failed,failed,unsupported,failed,failed]");
  EXPECT_TRUE(contains(rows.at(1)["message"].text(), "'y' at [1] is 2, but should be 2.0"));

  const Finished some = verify("all/a_right/ all/d_no_op");
  EXPECT_EQ(some.status, 0);
  EXPECT_EQ(at(parse_json(some.out), "rows.0.name"), "a_right");
}

TEST_F(Verify, PassesOpsWhoseResultsAreWorkedOutHere) {
  add("attention",
      "(float[1,2,2] q, float[1,2,1] k, float[1,2,1] v) => (float[1,2,2] y) {"
      "y = Attention<q_num_heads = 2, kv_num_heads = 1, is_causal = 1>(q, k, v) }",
      {"float[1,2,2] {5, 5, 0, 1.0986123}", "float[1,2,1] {0, 1}", "float[1,2,1] {4, 8}",
       "float[1,2,2] {4, 4, 6, 7}"},
      23);
  add("cast", "(float[2] x) => (int32[2] y) { y = Cast<to = 6>(x) }",
      {"float[2] {-1.7, 2.5}", "int32[2] {-1, 2}"});
  add("chain",
      "(float[1,2] x) => (float[1,1] y) <float[2,1] w = {2, 3}, float[1] b = {1}> {"
      "a = Gemm<alpha = 2.0>(x, w, b)  y = Neg(a) }",
      {"float[1,2] {1, 10}", "float[1,1] {-65}"});
  add("depth", "(float[1,4,1,1] x) => (float[1,1,2,2] y) { y = DepthToSpace<blocksize = 2>(x) }",
      {"float[1,4,1,1] {1, 2, 3, 4}", "float[1,1,2,2] {1, 2, 3, 4}"});
  add("flags", "(int64[3] x, int64[1] z) => (bool[3] y) { y = GreaterOrEqual(x, z) }",
      {"int64[3] {1, 2, 3}", "int64[1] {2}", "bool[3] {0, 1, 1}"});
  add("instance_norm",
      "(float[1,2,2] x) => (float[1,2,2] y) <float[2] s = {1, 2}, float[2] b = {0, 5}> { y = "
      "InstanceNormalization(x, s, b) }",
      {"float[1,2,2] {1, 3, 30, 10}", "float[1,2,2] {-1, 1, 7, 3}"});
  add("lrn",
      "(float[1,3,1,1] x) => (float[1,3,1,1] y) { y = LRN<size = 3, alpha = 3.0, beta = 1.0>(x) }",
      {"float[1,3,1,1] {1, 0, 2}", "float[1,3,1,1] {0.5, 0, 0.4}"});
  add("old_softmax", "(float[1,2,2] x) => (float[1,2,2] y) { y = Softmax(x) }",
      {"float[1,2,2] {3, 3, 3, 3}", "float[1,2,2] {0.25, 0.25, 0.25, 0.25}"}, 11);
  add("reflect",
      "(float[3] x) => (float[6] y) <int64[2] p = {2, 1}> { y = Pad<mode = \"reflect\">(x, p) }",
      {"float[3] {1, 2, 3}", "float[6] {3, 2, 1, 2, 3, 2}"});
  add("resize",
      "(float[1,1,2] x) => (float[1,1,4] y) <float[3] s = {1, 1, 2}> { y = Resize<mode = "
      "\"linear\">(x, , s) }",
      {"float[1,1,2] {0, 4}", "float[1,1,4] {0, 1, 3, 4}"});
  const Finished done = verify("all");
  EXPECT_EQ(at(parse_json(done.out), "passed"), 10) << done.out;
}

TEST_F(Verify, ChecksANetworkAgainstTheReference) {
  const Finished done = verify("--layer '{op: relu, input: [9]}' --dtype fp32,tf32");
  EXPECT_EQ(done.status, 0);
  EXPECT_EQ(Value(column_of(list_at(parse_json(done.out), "rows"), "status")).text(),
            "[passed,unsupported]");
}

TEST_F(Verify, RefusesWhatIsNoTest) {
  scratch.write("empty/notes.txt", "");
  for (const auto& [arguments, cause] : {std::pair("empty", "holds no model.onnx"),
                                         {"absent", "is no folder"},
                                         {"empty --dtype fp16", "no options that choose layers"}}) {
    const Finished done = verify(arguments);
    EXPECT_EQ(done.status, 2);
    EXPECT_TRUE(contains(done.err, cause));
  }
}

class OnnxTests : public ::testing::TestWithParam<const char*> {};

TEST_P(OnnxTests, AllButOneOfTheCorpusPassAndNoneIsWrong) {
  const char* corpus = std::getenv("LAYER_BENCH_CORPUS");
  if (corpus == nullptr) GTEST_SKIP() << "LAYER_BENCH_CORPUS is not set";
  const bool is_cuda = std::string_view(GetParam()) == "cuda";
  if (is_cuda && !std::filesystem::exists(built_file("lib/liblayer_bench_cuda.so"))) {
    GTEST_SKIP() << "there is no CUDA backend";
  }
  const Finished done = Scratch().run(
      fmt::format("{}layer_bench verify --device {} --format json {}/corpus/onnx_tests",
                  is_cuda ? with_gpu_double("") : "", GetParam(), corpus));
  EXPECT_EQ(done.status, 0) << done.err;
  EXPECT_EQ(at(parse_json(done.out), "passed"), 226);
  EXPECT_EQ(at(parse_json(done.out), "unsupported"), 1);
}

INSTANTIATE_TEST_SUITE_P(Usual, OnnxTests, ::testing::Values("cpu", "cuda"));

}  // namespace
}  // namespace layer_bench::testing
