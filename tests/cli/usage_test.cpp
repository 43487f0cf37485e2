#include "support/text.h"
#include "tests/support/checks.h"
#include "tests/support/json.h"
#include "tests/support/scratch.h"

namespace layer_bench::testing {
namespace {

void expect_bad_usage(const std::string& arguments, const std::string& cause) {
  const Finished run =
      Scratch().run(arguments.starts_with("BENCH") ? arguments : "layer_bench " + arguments);
  EXPECT_EQ(run.status, 2) << arguments;
  EXPECT_EQ(run.out, "") << arguments;
  EXPECT_TRUE(contains(run.err, cause)) << arguments;
}

Strings listed(const std::string& arguments) {
  return split(Scratch().run("layer_bench --benchmark_list_tests " + arguments).out);
}

TEST(Usage, UnknownWordsGetASuggestion) {
  expect_bad_usage("--benchmark_fliter=conv", "did you mean '--benchmark_filter'?");
  expect_bad_usage("descibe vgg19", "did you mean 'describe'?");
  expect_bad_usage("describe vgg19 --fromat json", "did you mean '--format'?");
  expect_bad_usage("--network vgg16", "did you mean 'vgg19'?");
  expect_bad_usage("--op cnov", "did you mean 'conv'?");
  expect_bad_usage("--layout nwhc", "did you mean 'nhwc'?");
  expect_bad_usage("--set szie=3", "did you mean 'size'?");
}

TEST(Usage, AFileInTheWrongPlaceOrFormIsExplained) {
  const Scratch scratch;
  scratch.write("model.pt", "PK\x03\x04 model/data.pkl");
  EXPECT_TRUE(contains(scratch.run("layer_bench model.pt").err, "--network model.pt"));
  const Finished run = scratch.run("layer_bench --network model.pt");
  EXPECT_EQ(run.status, 2);
  EXPECT_TRUE(contains(run.err, "torch.onnx.export"));
}

TEST(Usage, BadValues) {
  expect_bad_usage("--batch 0", "at least 1");
  expect_bad_usage("--threads 0", "--threads: 'threads' must be at least 1");
  expect_bad_usage("--set size", "PARAM=VALUE");
  expect_bad_usage("--set size=32,classes=5", "one PARAM=VALUE");
  expect_bad_usage("--set cache=4", "kept for an option");
  expect_bad_usage("--benchmark_min_warmup_time=nan", "number of seconds");
  expect_bad_usage("--device gpu", "auto, cpu, cuda or cuda:N");
  expect_bad_usage("--device cuda:99", "cannot use the GPU");
  expect_bad_usage("--network missing.yaml", "missing.yaml: cannot be read");
  expect_bad_usage("--layer '{op: relu, input: [1, 4]}' --batch 2", "nothing here uses $batch");
  expect_bad_usage("describe", "needs a network");
  expect_bad_usage("describe vgg19 --batch 1,2", "one value of each option");
  expect_bad_usage("--batch 2 describe vgg19", "go after it");
}

TEST(Usage, WhatGoogleBenchmarkWouldLetPass) {
  expect_bad_usage("--benchmark_filter=nothing", "matches no case");
  expect_bad_usage("'--benchmark_filter=conv('", "not a regular expression");
  expect_bad_usage("--benchmark_min_time=100ms", "0.5s");
  expect_bad_usage("--benchmark_min_time=0x", "100x");
  expect_bad_usage("--benchmark_format=xml", "--benchmark_format");
  expect_bad_usage("--benchmark_time_unit=min", "--benchmark_time_unit");
  expect_bad_usage("--benchmark_repetitions=0", "--benchmark_repetitions");
  expect_bad_usage("--benchmark_perf_counters=CYCLES", "would count the harness");
  expect_bad_usage("--benchmark_out=no/such/run.json", "cannot write no/such/run.json");
  expect_bad_usage("BENCHMARK_FORMAT=xml layer_bench", "--benchmark_format");
}

TEST(Usage, AMistakeInAFileGivesItsLine) {
  const Scratch scratch;
  scratch.write("my net.yaml",
                "layers:\n  - {op: max_pool, input: [1, 1, 4], kernel: 2, stride: 0}\n");
  const Finished run = scratch.run("layer_bench --network 'my net.yaml'");
  EXPECT_EQ(run.status, 2);
  EXPECT_EQ(run.err,
            "layer_bench: my net.yaml:2: layer 'max_pool0': 'stride' must be at least 1, not 0\n");
}

TEST(Usage, NeitherAnEmptySelectionNorAListingTouchesTheOutputFile) {
  const Scratch scratch;
  scratch.write("run.json", "precious");
  EXPECT_EQ(scratch.run("layer_bench --benchmark_out=run.json --benchmark_filter=nothing").status,
            2);
  EXPECT_EQ(scratch.run("layer_bench --benchmark_out=run.json --benchmark_list_tests").status, 0);
  EXPECT_EQ(scratch.read("run.json"), "precious");
}

TEST(Usage, ConvSelectsTheConvolutionsAndNothingElse) {
  EXPECT_EQ(listed("--benchmark_filter=conv").size(), 222U);
  EXPECT_EQ(listed("--benchmark_filter conv"), listed("--op conv --benchmark_filter="));
}

TEST(Usage, ListsSweep) {
  EXPECT_EQ(listed("--layer '{op: max_pool, input: [$batch, 1, 9, 9], kernel: $k}' --batch=1..2 "
                   "--set 'k=[1,7],3' --cache warm"),
            (Strings{"max_pool/layer/max_pool0/fp32/auto/b1/cache:warm/k:[1,7]/manual_time",
                     "max_pool/layer/max_pool0/fp32/auto/b1/cache:warm/k:3/manual_time",
                     "max_pool/layer/max_pool0/fp32/auto/b2/cache:warm/k:[1,7]/manual_time",
                     "max_pool/layer/max_pool0/fp32/auto/b2/cache:warm/k:3/manual_time"}));
}

TEST(Usage, DescribePrintsShapesAndCosts) {
  const Value table =
      parse_json(Scratch().run("layer_bench describe vgg19 --batch 2 --format json").out);
  EXPECT_EQ(list_at(table, "rows").size(), 62U);
  EXPECT_EQ(at(table, "rows.1.name"), "conv1_1");
  EXPECT_EQ(at(table, "rows.1.input_shapes").text(), "[[2,3,224,224],[64,3,3,3]]");
  EXPECT_EQ(at(table, "rows.1.macs"), 2 * 86'704'128);
}

TEST(Usage, AFullStandardOutputIsAFailure) {
  EXPECT_EQ(Scratch().run("layer_bench describe vgg19 >/dev/full").status, 1);
}

}  // namespace
}  // namespace layer_bench::testing
