#include "support/text.h"
#include "tests/support/checks.h"
#include "tests/support/gpu_double.h"
#include "tests/support/json.h"

// Which kernel a layer gets on a GPU, what takes its place, and what the row says of that.
namespace layer_bench::testing {
namespace {

std::string layer(const std::string& fields) { return " --layer '{" + fields + "}' "; }

constexpr auto kHalfConv = "op: conv, input: [2, 16, 9, 9], channels: 16, kernel: 3, dtype: fp16";
constexpr auto kDecode = "op: attention, input: [[2, 8, 1, 64], [2, 2, 96, 64], [2, 2, 96, 64]]";

// Its `layer`, once it has been verified.
Value verified(const std::string& options, const std::string& variables = "") {
  const DoubleRun run = time_on_double("--benchmark_dry_run --counters off " + options, variables);
  EXPECT_EQ(at(run.row, "layer.verified"), true) << options << run.out << run.err;
  return at(run.row, "layer");
}

TEST(FailedLaunch, LeadsToTheNextEngineAloneAndInANetwork) {
  const std::string favourite = verified(layer(kHalfConv))["engine"].text();
  for (const char* command : {"", "profile "}) {
    const DoubleRun run = time_on_double(command + layer(kHalfConv) + "--benchmark_dry_run",
                                         "GPU_DOUBLE_FAULT=first_engine_fails");
    ASSERT_EQ(run.status, 0) << run.err;
    EXPECT_NE(at(run.row, "layer.engine"), favourite);
    EXPECT_TRUE(contains(at(run.row, "layer.fallback").text(),
                         favourite + " could not run: cudnnBackendExecute"));
  }
}

TEST(FailedLaunch, OfEveryEngineIsAnError) {
  const DoubleRun run = run_on_double(layer(kHalfConv), "cudnn_fails");
  EXPECT_EQ(run.status, 1);
  EXPECT_TRUE(contains(at(run.row, "error_message").text(), "EXECUTION_FAILED"));
}

TEST(FailedLaunch, ThatBreaksTheDeviceCostsTheSearchOnlyThatEngine) {
  const DoubleRun run = run_on_double(layer(kHalfConv) + "--algo best", "second_engine_breaks");
  ASSERT_EQ(run.status, 0) << run.err;
  EXPECT_TRUE(contains(at(run.row, "layer.engines.1.message").text(), "illegal memory access"));
  EXPECT_GT(number_at(run.row, "layer.engines.2.seconds"), 0);
  EXPECT_TRUE(contains(run.err, "was passed over"));
}

TEST(LibraryFirst, NormsSoftmaxAndReductionsAreCudnnsAndElseOurs) {
  std::string options = "--counters off";
  for (const char* fields :
       {"op: layer_norm, input: [6, 40]", "op: rms_norm, input: [6, 40]",
        "op: group_norm, input: [2, 3, 5, 5], groups: 3", "op: softmax, input: [6, 40]",
        "op: reduce_mean, input: [6, 40], axis: 1"}) {
    options += layer(fields);
  }
  for (const bool fails : {false, true}) {
    const DoubleRun run = run_on_double(options, fails ? "cudnn_fails" : "");
    ASSERT_EQ(run.status, 0) << run.err;
    EXPECT_EQ(list_at(run.file, "benchmarks").size(), 5);
    for (const Value& row : list_at(run.file, "benchmarks")) {
      const Value found = row["layer"];
      EXPECT_TRUE(found["engine"].text().starts_with(fails ? "layer_bench:" : "cudnn:")) << found;
      EXPECT_EQ(found["own_kernel"], fails);
      EXPECT_EQ(found["fallback"].is_unknown(), !fails);
    }
  }
}

TEST(LibraryFirst, OurKernelIsTheLastCandidate) {
  const DoubleRun run =
      run_on_double("--counters off --algo all" + layer("op: softmax, input: [6, 40]"));
  ASSERT_EQ(list_at(run.file, "benchmarks").size(), 2) << run.err;
  EXPECT_EQ(at(run.file, "benchmarks.1.layer.own_kernel"), true);
  EXPECT_TRUE(at(run.file, "benchmarks.1.layer.fallback").is_unknown());
}

TEST(UnfusedAttention, NamesItsReason) {
  const auto reason = [](const std::string& dtype, const std::string& variables) {
    return verified(layer(kDecode) + "--dtype " + dtype, variables)["fallback"].text();
  };
  EXPECT_TRUE(verified(layer(kDecode) + "--dtype fp16")["fallback"].is_unknown());
  EXPECT_TRUE(contains(reason("tf32", ""), "only fp16 and bf16"));
  EXPECT_TRUE(contains(reason("fp16", "GPU_DOUBLE_SM=75"), "sm_80 or later"));
  EXPECT_TRUE(
      contains(reason("fp16", "GPU_DOUBLE_FAULT=cudnn_of_other_cuda"), "built for CUDA 11"));
}

TEST(UnfusedAttention, NamesItsReasonOnTheConsoleAndInAPlan) {
  const Scratch scratch;
  const Finished run =
      scratch.run(with_gpu_double() + "layer_bench --device cuda" + layer(kDecode));
  EXPECT_TRUE(
      contains(run.out, "\n  fallback: cuDNN's fused attention takes only fp16 and bf16\n"));
  const Finished plan =
      scratch.run(with_driver_double() + "layer_bench plan --target h100" + layer(kDecode));
  EXPECT_TRUE(contains(plan.out, "takes only fp16 and bf16"));
}

TEST(OwnKernel, IsAllowedTheCacheLinesOfASlice) {
  const auto is_marked = [](const std::string& layout, const std::string& cut) {
    const Finished run = Scratch().run(
        with_gpu_double() + "GPU_DOUBLE_KERNEL_NS=16000 layer_bench --device cuda --layout " +
        layout + layer("op: slice, input: [1, 80, 375, 80], end: 1, " + cut));
    EXPECT_EQ(run.status, 0) << run.err;
    return contains(run.out, " us* ");
  };
  EXPECT_FALSE(is_marked("nchw", "axis: 3"));
  EXPECT_TRUE(is_marked("nchw", "axis: 1")) << "as many elements, side by side";
  EXPECT_FALSE(is_marked("nhwc", "axis: 1"));
  EXPECT_TRUE(is_marked("nhwc", "axis: 3"));
}

TEST(OwnKernel, FarAboveItsFloorIsNamedByTheRowTheSummaryAndAdvise) {
  const Scratch scratch;
  const auto run = [&](int nanoseconds, const std::string& arguments) {
    return scratch.run(with_gpu_double() + "GPU_DOUBLE_KERNEL_NS=" + std::to_string(nanoseconds) +
                       " layer_bench --device cuda " + arguments + layer(kHalfConv) +
                       layer("name: ours, op: relu, input: [1000]"));
  };
  EXPECT_FALSE(contains(run(3000, "").out, "*"));
  const Finished slow = run(90000, "--benchmark_out=run.json");
  EXPECT_TRUE(contains(slow.out, " us* "));
  EXPECT_TRUE(contains(slow.out, "of that is in rows marked *"));
  const Value file = parse_json(scratch.read("run.json"));
  EXPECT_EQ(at(file, "benchmarks.0.layer.slow_own_kernel"), false) << "it is cuDNN's";
  EXPECT_EQ(at(file, "benchmarks.1.layer.slow_own_kernel"), true);
  EXPECT_TRUE(contains(scratch.run("layer_bench report run.json").out, "slow_own_kernel (1 row)"));
  const Value advice = parse_json(scratch.run("layer_bench advise run.json --format json").out);
  const List& rows = advice["rows"].items();
  const auto own =
      std::ranges::find(rows, Value("own_kernel"), [](const Value& row) { return row["kind"]; });
  ASSERT_NE(own, rows.end());
  EXPECT_EQ((*own)["layers"], List{"ours"});
}

// By layer: "cublasLt", "cudnn", or the reason why there is none.
Value libraries_of_products(const std::string& dtype, const std::string& variables) {
  const DoubleRun run =
      time_on_double("--benchmark_dry_run --counters off --dtype " + dtype + " --network " +
                         shell_command({source_file("scripts/gpu_checks/sample_products.yaml")}),
                     variables);
  EXPECT_EQ(run.status, 0) << run.err;
  Record libraries;
  for (const Value& row : list_at(run.file, "benchmarks")) {
    const Value found = row["layer"];
    const std::string library = split(found["engine"].text() + ":", ':').at(0);
    EXPECT_EQ(library == "cudnn" && found["op"] != "conv", !found["fallback"].is_unknown())
        << row["name"];
    libraries.emplace_back(found["name"].text(), library.empty() ? row["skip_message"] : library);
  }
  return libraries;
}

TEST(EightBitProducts, InFp8AreCublasLtsWhereItsManualSays) {
  const Value hopper = libraries_of_products("fp8", "");
  for (const char* name : {"usual", "one_row", "tensor", "to_fp16", "to_fp32", "row", "batched",
                           "relaid", "row_matmul"}) {
    EXPECT_EQ(hopper[name], "cublasLt") << name;
  }
  for (const char* name : {"odd", "channel"}) EXPECT_EQ(hopper[name], "cudnn") << name;
}

TEST(EightBitProducts, InInt8AreCublasLtsWhereItsManualSays) {
  const Value ampere = libraries_of_products("int8", "GPU_DOUBLE_SM=80");
  for (const char* name : {"one_row", "tensor", "sums", "batched", "relaid"}) {
    EXPECT_EQ(ampere[name], "cublasLt") << name;
  }
  for (const char* name : {"usual", "channel", "odd", "to_fp16", "to_fp32", "row", "row_matmul"}) {
    EXPECT_EQ(ampere[name], "cudnn") << name;
  }
}

TEST(SlowEightBitProducts, OnOtherGpusTakeOnlyWhatTheyHave) {
  const Value blackwell = libraries_of_products("fp8", "GPU_DOUBLE_SM=100");
  EXPECT_EQ(blackwell["usual"], "cublasLt");
  EXPECT_EQ(blackwell["row"], "cudnn");
  EXPECT_TRUE(contains(libraries_of_products("fp8", "GPU_DOUBLE_SM=80")["usual"].text(), "sm_89"));
  EXPECT_EQ(libraries_of_products("int8", "GPU_DOUBLE_SM=75")["one_row"], "cublasLt");
}

TEST(EightBitProducts, KeepTheConvolutionAsAFurtherCandidate) {
  const std::string dense = layer("op: dense, input: [4, 64], channels: 32, dtype: fp8");
  const Value second = verified(dense, "GPU_DOUBLE_FAULT=cublaslt_fails");
  EXPECT_TRUE(second["engine"].text().starts_with("cudnn:conv_scale:"));
  EXPECT_TRUE(contains(second["fallback"].text(), "could not run: cublasLtMatmul"));
}

TEST(EightBitProducts, RunInTheirNetworkWithTheirConversions) {
  const Scratch scratch;
  const std::string network = scratch.write("net.yaml", R"(inputs: {x: [2, 16, 32]}
layers:
  - {name: up, op: dense, channels: 32, bias: true}
  - {name: act, op: relu}
  - {name: mix, op: matmul, from: [act, act], transpose_a: true}
  - {name: out, op: dense, channels: 16, bias: true, output_dtype: fp32}
  - {name: back, op: relu})");
  const DoubleRun run = time_on_double(
      "profile --counters off --benchmark_dry_run --fuse=false,true "
      "--dtype int8,fp8 " +
      shell_command({network}));
  ASSERT_EQ(run.status, 0) << run.err;
  EXPECT_FALSE(contains(run.out, "skip_message"));
  EXPECT_TRUE(contains(run.out, "act.to_transposed"));
}

TEST(Products, OfMoreMatricesThanAGridHoldsTakeSeveralCalls) {
  const Value row = verified(layer("op: matmul, input: [[65537, 1, 2], [65537, 2, 1]]"));
  EXPECT_EQ(row["kernels"].items().size(), 2);
}

TEST(Products, GetTheSplitSumsThatPyTorchGetsAndTheirTolerance) {
  const Value row = verified(layer("op: dense, input: [1, 8192], channels: 256, dtype: fp16"));
  EXPECT_TRUE(contains(row["engine"].text(), "_splits128_reduction1"));
}

TEST(Products, AddTheirBiasApartWhereCublasLtRefusesIt) {
  const Value row = verified(layer("op: dense, input: [1, 16], channels: 8, bias: true"),
                             "GPU_DOUBLE_FAULT=no_bias_for_vectors");
  EXPECT_TRUE(row["engine"].text().ends_with("+layer_bench:bias"));
  EXPECT_TRUE(contains(row["fallback"].text(), "not fused"));
}

}  // namespace
}  // namespace layer_bench::testing
