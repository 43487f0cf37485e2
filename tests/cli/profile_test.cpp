#include "support/text.h"
#include "tests/support/checks.h"
#include "tests/support/json.h"
#include "tests/support/reports.h"
#include "tests/support/sample_layers.h"

namespace layer_bench::testing {
namespace {

class Profiling : public ::testing::Test {
 protected:
  Profiling() { scratch.write("net.yaml", read_file(sample_network_file())); }

  Finished profile(const std::string& options) const {
    return scratch.run("layer_bench profile --device cpu --benchmark_min_time=3x " + options);
  }

  List rows(const std::string& options) const {
    const Finished run = profile("--benchmark_format=json " + options);
    EXPECT_EQ(run.status, 0) << run.err;
    return list_at(parse_json(run.out), "benchmarks");
  }

  Scratch scratch;
};

TEST_F(Profiling, WritesRowsThatAddUpToWhatItSetsBesideTheWholeNetwork) {
  const List all = rows("net.yaml --layout nhwc");
  EXPECT_EQ(all.at(0)["name"], "reorder/net/image.to_nhwc/fp32/nhwc/b1/profile:warm/manual_time");
  const Value whole = at(all[0], "layer.end_to_end");
  double in_context = 0;
  double alone = 0;
  for (const Value& row : all) {
    EXPECT_EQ(at(row, "layer.verified"), true);
    EXPECT_EQ(row["iterations"], 3);
    EXPECT_GT(number_at(row, "achieved_occupancy"), 0);
    EXPECT_GT(number_at(row, "layer.memory.allocator_bytes_in_use"),
              number_at(whole, "weight_bytes"));
    EXPECT_LE(number_at(row, "layer.memory.allocator_bytes_in_use"),
              number_at(whole, "memory_bytes"));
    in_context += number_at(row, "real_time") / 1e9;
    alone += number_at(row, "layer.alone_seconds");
  }
  EXPECT_NEAR(number_at(whole, "layers_seconds"), in_context, 1e-9);
  EXPECT_NEAR(number_at(whole, "alone_seconds"), alone, 1e-9);
  EXPECT_GT(number_at(whole, "seconds"), 0);
  EXPECT_TRUE(whole["graph_seconds"].is_unknown());
}

TEST_F(Profiling, SweepsAndARowsCommandGivesThatRowAgain) {
  const List some = rows(
      "net.yaml --fuse=false,true --batch 1,2 --cache cold --algo best --benchmark_filter=/stem/");
  ASSERT_EQ(some.size(), 4);
  EXPECT_EQ(at(some[3], "layer.case"),
            "conv/net/stem/fp32/auto/b2/algo:best/fuse:true/profile:cold");
  EXPECT_EQ(at(some[3], "layer.fused_layers").text(), "[stem,stem.bn,stem.act]");
  EXPECT_NE(at(some[3], "layer.end_to_end.variant"), at(some[2], "layer.end_to_end.variant"));
  const Finished again =
      scratch.run(at(some[3], "layer.command").text() + " --benchmark_list_tests");
  EXPECT_EQ(again.out, some[3]["name"].text() + "\n");
}

TEST_F(Profiling, RunsAConvAsAMatrixProductWhenAsked) {
  const Value engines =
      at(rows("net.yaml --fuse --algo best --benchmark_filter=/whole/").at(0), "layer.engines");
  const std::string gemm = engines.items().back()["name"].text();
  ASSERT_TRUE(gemm.starts_with("as_gemm:")) << engines;
  const Value row = rows("net.yaml --fuse --benchmark_filter=/whole/ --engine whole=" + gemm).at(0);
  EXPECT_EQ(at(row, "layer.engine"), gemm);
  EXPECT_EQ(at(row, "layer.verified"), true);
}

TEST_F(Profiling, GoesOnPastALayerThatCannotRunAndSaysSo) {
  scratch.write("gap.yaml",
                "inputs: {x: [1, 8]}\nlayers: [{op: relu}, {op: unsupported, type: Odd, output: "
                "[1, 4]}, {op: tanh}]");
  const List all = rows("gap.yaml");
  EXPECT_EQ(all.at(1)["skipped"], true);
  EXPECT_EQ(at(all.at(2), "layer.end_to_end.left_out"), 1);
  EXPECT_TRUE(contains(profile("gap.yaml").out, " without 1 layer\n"));
}

TEST_F(Profiling, ReportCompareAndHistoryReadItsRuns) {
  ASSERT_EQ(profile("net.yaml --runs 2 --benchmark_out=whole.json").status, 0);
  EXPECT_GT(number_at(report_rows(scratch, "whole.json --table end-to-end").at(0), "end_to_end"),
            0);
  EXPECT_EQ(
      at(report_rows(scratch, "whole.json --table layers").at(0), "sources.layer_allocated_bytes"),
      "measured");
  EXPECT_FALSE(contains(scratch.run("layer_bench report whole.json").out, "ran alone"));
  const Finished used = scratch.run(
      "set -e; layer_bench compare whole.json whole.json || [[ $? == 3 ]]; "
      "layer_bench history add whole.json "
      "--commit a; "
      "layer_bench --device cpu --network net.yaml --benchmark_min_time=3x "
      "--benchmark_out=alone.json; "
      "layer_bench compare alone.json whole.json --across profile --format csv");
  EXPECT_EQ(used.status, 0) << used.err;
  EXPECT_TRUE(contains(used.out, "conv/net/stem/fp32/auto/b1/profile:warm,"));
}

TEST_F(Profiling, ALayerWithItsOwnDtypeOrBatchHasARowInEachVariant) {
  scratch.write("own.yaml", R"(
layers:
  - {name: own, op: relu, input: [1, 8], dtype: int8}
  - {name: usual, op: relu, input: [$batch, 8]})");
  const List all = rows("own.yaml --dtype fp32,int8 --batch 1,2 --benchmark_out=run.json");
  ASSERT_EQ(all.size(), 8U);
  EXPECT_EQ(all[2]["run_name"],
            "relu/own/own/int8/auto/b1/batch:2/dtype:fp32/profile:warm/manual_time");
  scratch.run(
      "layer_bench --device cpu --network own.yaml --dtype fp32,int8 --batch 1,2 "
      "--benchmark_min_time=3x --benchmark_out=alone.json");
  for (const std::string sides : {"run.json --across dtype", "run.json --across batch",
                                  "alone.json run.json --across profile"}) {
    const Value found = parse_json(scratch.run("layer_bench compare --format json " + sides).out);
    EXPECT_EQ(at(found, "networks.0.cases"), 2) << sides;
    EXPECT_EQ(at(found, "counts.added"), 0) << sides;
  }
}

TEST_F(Profiling, ComparingAcrossFusionCountsTheLayersThatWereFusedAway) {
  ASSERT_EQ(profile("net.yaml --fuse=false,true --benchmark_out=run.json").status, 0);
  const List whole = report_rows(scratch, "run.json --table end-to-end");
  const Value sums =
      at(parse_json(scratch.run("layer_bench compare run.json --across fuse --format json").out),
         "networks.0");
  EXPECT_NEAR(number_at(sums, "old_time") / number_at(whole.at(0), "in_context"), 1, 1e-3);
  EXPECT_NEAR(number_at(sums, "new_time") / number_at(whole.at(1), "in_context"), 1, 1e-3);
}

TEST_F(Profiling, AllowsForRoundingWhereAFunctionOfRealValuesCancels) {
  scratch.write("far.yaml",
                "inputs: {x: [4096]}\nlayers: [{name: low, op: add, scalar: -6}, {op: gelu}, {op: "
                "gelu_tanh, from: low}, "
                "{op: add, from: x, scalar: 9}, {op: sigmoid}, {op: log, calls: 3}]");
  EXPECT_EQ(rows("far.yaml").size(), 6);
}

TEST_F(Profiling, EveryEngineIsRightForOneChannelAndForTheBackwardPasses) {
  const Finished run = scratch.run(
      "layer_bench --device cpu --benchmark_dry_run --algo all --layout nchw,nhwc --pass "
      "forward,backward_data,backward_weights "
      "--layer '{op: conv, input: [1, 1, 8, 8], channels: 8, kernel: 1}'");
  EXPECT_EQ(run.status, 0) << run.err;
  EXPECT_TRUE(contains(run.out, "as_gemm"));
}

TEST_F(Profiling, NamesWhatIsWrongWithACommand) {
  for (const auto& [options, cause] :
       {std::pair("", "needs a network"),
        {"net.yaml --algo all", "heuristic or best"},
        {"net.yaml --engine stem", "LAYER=ENGINE"},
        {"net.yaml --engine stme=x", "did you mean 'stem'"},
        {"net.yaml --engine stem=x", "stem has no engine 'x' here, but "},
        {"net.yaml --fuse=maybe", "'fuse' must be true or false"},
        {"net.yaml --batch 1,2 --save-tensors t", "one value of each"}}) {
    const Finished run = profile(options);
    EXPECT_EQ(run.status, 2) << options;
    EXPECT_TRUE(contains(run.err, cause));
  }
}

TEST_F(Profiling, AdviseWritesARunWhoseCommandsWork) {
  const Finished run = scratch.run(
      "layer_bench advise net.yaml --device cpu --format json --benchmark_out=run.json");
  ASSERT_EQ(run.status, 0) << run.err;
  const Value advice = parse_json(run.out);
  EXPECT_GT(number_at(advice, "measured_time"), 0);
  EXPECT_LT(number_at(advice, "error"), 1e-5);
  EXPECT_TRUE(contains(run.out, "--fuse")) << "advised or not, it was tried";
  for (const Value& row : advice["rows"].items()) {
    if (row["command"].is_unknown()) continue;
    EXPECT_GT(number_at(row, "saved_low_time"), 0);
    EXPECT_EQ(scratch.run(row["command"].text() + " --benchmark_dry_run").status, 0) << row;
  }
  EXPECT_EQ(parse_json(scratch.run("layer_bench advise run.json --format json").out), advice);
}

TEST_F(Profiling, TheFrozenRunOfFormat1KeepsItsAdviceAndItsWholeNetwork) {
  const std::string file = shell_command({fixture("advised_v1.json")});
  EXPECT_EQ(report_rows(scratch, file + " --table advice").at(0)["kind"], "fuse");
  const Value whole = report_rows(scratch, file + " --table end-to-end").at(0);
  for (const char* column : {"end_to_end", "host", "in_context", "alone", "memory_bytes"}) {
    EXPECT_GT(number_at(whole, column), 0);
  }
}

}  // namespace

}  // namespace layer_bench::testing
