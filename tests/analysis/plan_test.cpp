#include "support/text.h"
#include "tests/support/checks.h"
#include "tests/support/gpu_double.h"
#include "tests/support/json.h"
#include "tests/support/sample_layers.h"

namespace layer_bench::testing {
namespace {

constexpr auto kLargeConv =
    "--layer '{op: conv, input: [8, 256, 56, 56], channels: 256, kernel: 3}' ";

Value plan(const std::string& options) {
  const Finished run =
      Scratch().run(with_driver_double() + "layer_bench plan --format json " + options);
  EXPECT_EQ(run.status, 0) << run.err;
  return parse_json(run.out);
}

TEST(Plan, GivesEachLayersEngineAndRoofline) {
  const Value table = plan("vgg19 --target h100 --dtype fp16 --op conv");
  EXPECT_EQ(at(table, "complete"), true);
  ASSERT_EQ(list_at(table, "rows").size(), 19U);
  const Value fc6 = at(table, "rows.16");
  EXPECT_EQ(at(fc6, "name"), "fc6");
  EXPECT_TRUE(contains(at(fc6, "engine").text(), "cudnn:conv:eng"));
  EXPECT_GE(number_at(fc6, "workspace"), 0);
  EXPECT_EQ(at(fc6, "memory_bound"), 1);
  EXPECT_NEAR(number_at(fc6, "floor_time"), 205'579'264 / 3352.32e9, 1e-12);
  EXPECT_EQ(at(fc6, "source"), "modelled");
}

TEST(Plan, DependsOnTheTarget) {
  const Value t4 = at(plan(std::string(kLargeConv) + "--dtype fp16 --target t4"), "rows.0");
  const Value h100 = at(plan(std::string(kLargeConv) + "--dtype fp16 --target h100"), "rows.0");
  EXPECT_NE(at(t4, "engine"), at(h100, "engine"));
  EXPECT_EQ(at(t4, "memory_bound"), 0);
  EXPECT_NEAR(number_at(t4, "floor_time"), number_at(t4, "flops") / 65.1264e12, 1e-12);
}

TEST(Plan, SaysWhyALayerHasNoEngine) {
  const Value table = plan(std::string(kLargeConv) + "--dtype bf16 --target t4");
  EXPECT_TRUE(contains(at(table, "rows.0.reason").text(), "bf16 needs a GPU of sm_80"));
  EXPECT_TRUE(at(table, "rows.0.engine").is_unknown());
  EXPECT_TRUE(at(table, "totals.floor_time").is_unknown());
}

TEST(Plan, AV100HasARooflineEvenWhereItHasNoEngines) {
  const Value table = plan(std::string(kLargeConv) + "--target v100");
  EXPECT_GT(number_at(table, "rows.0.floor_time"), 0);
  if (!at(table, "versions.CUDA").text().starts_with("13")) return;
  EXPECT_EQ(at(table, "complete"), false);
  EXPECT_TRUE(contains(at(table, "shortfall").text(), "do not support sm_70"));
}

TEST(Plan, IsLabelledIncompleteForAnUnknownArchitecture) {
  const Scratch scratch;
  const auto file =
      scratch.write("gpu.yaml", replace_all(read_file(fixture("device_v1.yaml")), ": 89", ": 76"));
  const Value table = plan("--layer '{op: relu, input: [8]}' --target " + shell_command({file}));
  EXPECT_TRUE(contains(at(table, "shortfall").text(), "sm_76 is unknown"));
}

TEST(Plan, IsLabelledIncompleteWithoutALibcuda) {
  const Scratch scratch;
  scratch.write("broken/libcuda.so.1", "");
  const Finished run = scratch.run(
      std::string("LD_LIBRARY_PATH=broken layer_bench plan --target h100 ") + kLargeConv);
  EXPECT_EQ(run.status, 0);
  EXPECT_TRUE(contains(run.out, "figure is modelled.\nINCOMPLETE: cuDNN leaves out"));
  EXPECT_TRUE(contains(run.err, "warning: the plan is incomplete"));
}

TEST(Plan, NamesWhatIsWrongWithItsCommand) {
  for (const auto& [options, message] :
       {std::pair("vgg19", "needs --target"), std::pair("--target h100", "needs a network"),
        std::pair("vgg19 --target h10", "did you mean 'h100'"),
        std::pair("vgg19 --target h100 --benchmark_filter=lstm", "matches no layer"),
        std::pair("vgg19 --target h100 --op nms", "matches no layer")}) {
    const Finished run = Scratch().run(std::string("layer_bench plan ") + options);
    EXPECT_EQ(run.status, 2) << options;
    EXPECT_TRUE(contains(run.err, message));
  }
}

TEST(Plan, SaysWhetherALanguageModelFitsAndHowFastItCanBe) {
  const std::string model =
      shell_command({sample_model_file("qwen3.json")}) + " --set phase=decode ";
  const Value plans = plan(model + "--target l4,h100 --set length=2000000 --batch 8 --by module");
  const Value on_l4 = at(plans, "variants.0.totals");
  EXPECT_EQ(on_l4["fits"], false);
  EXPECT_EQ(at(plans, "variants.1.totals.fits"), true);
  EXPECT_EQ(on_l4["cache_bytes"], 3L * 2 * 8 * 2 * 2'000'001 * 64 * 2);
  EXPECT_NEAR(number_at(on_l4, "weight_bytes"), 2 * 558'336, 3000);  // norms' scales are in fp32
  EXPECT_DOUBLE_EQ(number_at(on_l4, "tokens_per_second"), 8 / number_at(on_l4, "predicted_time"));
  EXPECT_EQ(at(plans, "rows.2.module"), "attention");
  EXPECT_EQ(at(plans, "rows.2.calls"), 3);

  EXPECT_EQ(
      at(plan(model + "--target h100 --set length=16 --set page_size=16"), "totals.cache_bytes"),
      3 * 2 * 2 * 32 * 64 * 2);

  const Value part = plan(model + "--target h100 --benchmark_filter=mlp");
  EXPECT_EQ(list_at(part, "rows").size(), 4U);
  EXPECT_TRUE(at(part, "totals.tokens_per_second").is_unknown());
}

TEST(Plan, SetsChoicesSideBySideWithTheirPredictions) {
  const std::string options =
      "--layer '{op: dense, input: [$batch, 4096], channels: 4096, calls: 3}' --dtype bf16 "
      "--target a100_80gb,h100 --batch 1024,2048";
  const Value plans = plan(options);
  const auto seconds = [&](int variant) {
    return number_at(plans, "variants." + std::to_string(variant) + ".totals.predicted_time");
  };
  EXPECT_DOUBLE_EQ(seconds(0), 3 * number_at(plans, "rows.0.predicted_time"));
  EXPECT_NEAR(seconds(1) / seconds(0), 2, 0.3);
  EXPECT_NEAR(seconds(1) / seconds(3), 3, 0.7);
  const Finished run = Scratch().run(with_driver_double() + "layer_bench plan " + options);
  EXPECT_TRUE(contains(run.out, "predicted_high"));
  EXPECT_TRUE(contains(run.out, "every figure is modelled"));
}

TEST(Plan, HasNoPredictedTotalIfAMajorLayerHasNone) {
  const Value table = plan(
      "--layer '{op: relu, input: [8]}' --layer '{op: topk, input: [64, 9000], k: 5}' "
      "--target h100");
  EXPECT_GT(number_at(table, "rows.0.predicted_time"), 1e-6);
  EXPECT_TRUE(at(table, "rows.1.predicted_time").is_unknown());
  EXPECT_TRUE(at(table, "totals.predicted_time").is_unknown());
}

TEST(Plan, PointsOutACliff) {
  const Value plans = plan(
      "--layer '{op: dense, input: [4096, $k], channels: 4096}' --set k=4088,4095,4096 "
      "--dtype bf16 --target h100");
  ASSERT_EQ(list_at(plans, "cliffs").size(), 1);
  EXPECT_TRUE(contains(at(plans, "cliffs.0").text(), "4095 is not a multiple of 8"));
}

// The H100 took 1.23 ms, and no fit has seen that model.
TEST(Plan, PredictsTheCorpusViTWithinAFifth) {
  const char* corpus = std::getenv("LAYER_BENCH_CORPUS");
  if (corpus == nullptr) GTEST_SKIP() << "LAYER_BENCH_CORPUS is not set";
  const Value table =
      plan(shell_command({std::string(corpus) + "/corpus/torch_trace/vit_h100_bf16.json.gz"}) +
           " --target h100");
  EXPECT_NEAR(number_at(table, "totals.predicted_time") / 1.23e-3, 1, 0.2);
  EXPECT_GT(number_at(table, "totals.predicted_high"), 1.23e-3);
}

TEST(Plan, AMeasuredRunPointsOutALayerThatIsFarSlowerThanPredicted) {
  const std::string layer = "--layer '{name: act, op: relu, input: [4096]}' --counters off";
  const DoubleRun slow = time_on_double(layer, "GPU_DOUBLE_KERNEL_NS=60000");
  EXPECT_EQ(at(slow.row, "layer.slower_than_predicted"), true);
  EXPECT_FALSE(contains(slow.err, "the library may")) << "a ReLU is our own kernel";
  const DoubleRun librarys = time_on_double(
      "--layer '{op: dense, input: [8, 8], channels: 8}' --dtype fp16 --counters off",
      "GPU_DOUBLE_KERNEL_NS=60000");
  EXPECT_TRUE(contains(librarys.err, "far slower than predicted"));
  EXPECT_EQ(slow.status, 0);
  const DoubleRun usual = time_on_double(layer, "GPU_DOUBLE_KERNEL_NS=2500");
  EXPECT_EQ(at(usual.row, "layer.slower_than_predicted"), false);
  EXPECT_LT(number_at(usual.row, "layer.predicted_time"), 5e-6);
}

// Every kernel of the double takes 40 µs, which the fit must find as the launch's cost.
TEST(SlowFitTimes, FitsAUsersGpuFromOneSweep) {
  const Scratch scratch;
  scratch.write("mine.yaml", replace_all(read_file(source_file("configs/devices/h100.yaml")),
                                         "NVIDIA H100 80GB HBM3", "Test double"));
  const Finished run = scratch.run(
      "set -e; export GPU_DOUBLE_KERNEL_NS=40000\n" + with_gpu_double() +
      "layer_bench --layer '{op: relu, input: [$n, 64]}' --set n=1..24 --counters off "
      "--device cuda --benchmark_out=run.json >/dev/null\n" +
      shell_command({source_file("scripts/fit_times")}) + " run.json --device mine.yaml >&2\n" +
      with_driver_double() +
      "layer_bench plan --layer '{op: relu, input: [999]}' --target mine.yaml --format json");
  ASSERT_EQ(run.status, 0) << run.err;
  EXPECT_NEAR(number_at(parse_json(run.out), "rows.0.predicted_time"), 40e-6, 2e-6);
  EXPECT_TRUE(contains(scratch.read("mine.yaml"), "  product: {rows: "));
}

}  // namespace
}  // namespace layer_bench::testing
