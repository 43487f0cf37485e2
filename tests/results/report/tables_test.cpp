#include "support/text.h"
#include "tests/support/checks.h"
#include "tests/support/json.h"
#include "tests/support/reports.h"

namespace layer_bench::testing {
namespace {

class ReportTables : public ::testing::Test {
 protected:
  List rows(const std::string& arguments) const {
    scratch.write("run.json", run.json());
    return report_rows(scratch, "run.json " + arguments);
  }
  Finished report(const std::string& arguments) const {
    scratch.write("run.json", run.json());
    return scratch.run("layer_bench report run.json " + arguments);
  }
  Value best_batch_of(const std::vector<std::pair<int, double>>& throughputs) {
    std::vector<MadeUpLayer> layers;
    for (const auto& [batch, throughput] : throughputs) {
      layers.push_back({.name = "only", .seconds = batch / throughput, .batch = batch});
    }
    run = run_of_layers(layers);
    return rows("--table model").at(0)["best_batch"];
  }

  Scratch scratch;
  MadeUpRun run = run_of_layers({{.name = "a.conv", .seconds = 1e-3},
                                 {.name = "a.relu", .op = "relu", .seconds = 2e-3, .flops = 1000},
                                 {.name = "b.conv", .seconds = 5e-3}});
};

TEST_F(ReportTables, HaveThePublishedColumnsFirst) {
  const auto header = [&](const std::string& table) {
    return split(report("--format csv --table " + table).out).at(0);
  };
  const Strings page = split(read_file(fixture("published/kernels.txt")));
  const std::string kernels = replace_all(page.at(6), "\t", ",");
  const std::string by_layer = split(read_file(fixture("published/layer_kernels.txt"))).at(6);
  EXPECT_TRUE(header("kernels").starts_with(kernels));
  EXPECT_TRUE(header("layers").starts_with(kernels.substr(0, kernels.find("kernel_name"))));
  EXPECT_TRUE(header("layer-kernels").starts_with(replace_all(by_layer, "\t", ",")));
  EXPECT_TRUE(header("modules").starts_with("time (%),time (ms),GFLOPs,params,module,"));
  EXPECT_TRUE(header("operators")
                  .starts_with("Name,Self CPU %,Self CPU,CPU total %,CPU total,CPU time avg,Self "
                               "CUDA,Self CUDA %,CUDA total,CUDA time avg,# of Calls,"));
}

TEST_F(ReportTables, MarkWhatIsModelledAndLeaveOutWhatIsUnknown) {
  const Value row = rows("--table layer-kernels").at(0);
  EXPECT_EQ(pick_fields(row.fields(),
                        {"layer_duration (us)", "layer_gpu_duration (us)",
                         "layer_cpu_duration (us)", "layer_flops", "layer_achieved_occupancy (%)",
                         "layer_arithmetic_throughput (GFlops)"}),
            (List{1000, {}, 1000, 4'000'000, {}, 4}));
  EXPECT_EQ(row["sources"]["layer_duration (us)"], "measured");
  EXPECT_EQ(row["sources"]["layer_memory_bound"], "modelled");
  EXPECT_TRUE(contains(report("--table layer-kernels").out, "~4,000,000"));
  EXPECT_TRUE(contains(report("--table layer-kernels").out, "Empty here: layer_gpu_duration (us)"));
  EXPECT_TRUE(contains(report("--table layer-kernels --format markdown").out, "| ~false |"));
  const Finished csv =
      report("--table layer-kernels --format csv --columns name,flops,gpu_duration");
  EXPECT_EQ(split(csv.out).at(1), "a.conv,4000000,");
  EXPECT_TRUE(contains(csv.err, "modelled, not measured: layer_flops"));
}

TEST_F(ReportTables, TakeTheHardwaresCountsWhereThereAreAny) {
  run.cases[0].fields.emplace_back("executed_flops", 5'000'000);
  run.cases[0].fields.emplace_back("gpu_seconds", 5e-4);
  const Value row = rows("--table layer-kernels").at(0);
  EXPECT_EQ(row["layer_flops"], 5'000'000);
  EXPECT_EQ(row["layer_arithmetic_throughput (GFlops)"], 10);
  EXPECT_EQ(row["sources"]["layer_flops"], "measured");
}

TEST_F(ReportTables, SumByTypeKernelModuleAndOperator) {
  EXPECT_EQ(column_of(rows("--table types"), "duration percentage (%)"), (List{75, 25}));
  EXPECT_EQ(column_of(rows("--table kernel-names"), "kernel_flops"), (List{8'000'000, 1000}));
  EXPECT_EQ(column_of(rows("--table modules"), "time (ms)"), (List{3, 5}));
  const List operators = rows("--table operators");
  EXPECT_EQ(column_of(operators, "Name"), (List{"conv", "conv_kernel", "relu", "relu_kernel"}));
  EXPECT_EQ(column_of(operators, "Self CPU %"), (List{75, {}, 25, {}}));
  EXPECT_EQ(column_of(operators, "CPU time avg"), (List{3000, 3000, 2000, 2000}));
  EXPECT_EQ(column_of(operators, "Self CUDA"), List(4));
}

TEST_F(ReportTables, SumsGoByTheRidgeOfTheirLayersOwnDtype) {
  const auto flags = [&] {
    return List{rows("--table kernel-names").at(0)["kernel_memory_bound"],
                rows("--table model").at(0)["model_memory_bound"]};
  };
  EXPECT_EQ(flags(), (List{false, false}));
  for (const int conv : {0, 2}) run.cases[conv].fields.emplace_back("roofline_ridge", 80);
  EXPECT_EQ(flags(), (List{true, true}));
}

TEST_F(ReportTables, AVariantKeepsItsPointBehindARowThatItShares) {
  const auto place = [&](int layer, const char* point, const List& variants) {
    Record& fields = run.cases[layer].layer;
    std::erase_if(fields, [](const auto& field) { return field.first == "variants"; });
    append(fields, {{"point", point}, {"variants", variants}});
  };
  place(0, "full", {"net/fp32/auto/b1", "net/fp16/auto/b1"});
  place(1, "full", {"net/fp32/auto/b1"});
  place(2, "half", {"net/fp16/auto/b1"});
  EXPECT_EQ(column_of(rows("--table modules"), "point"), (List{"full", "half", "half"}));
}

TEST_F(ReportTables, EverySumSaysWhatItLeavesOut) {
  run.cases[1].fields = {{"skipped", true}, {"skip_message", "no kernel"}};
  EXPECT_EQ(pick_fields(rows("--table model").at(0).fields(),
                        {"latency (ms)", "model_duration (us)", "layers", "left_out"}),
            (List{{}, 6000, 2, 1}));
  EXPECT_EQ(pick_fields(rows("--table types").at(1).fields(), {"duration (us)", "left_out"}),
            (List{{}, 1}));
  EXPECT_EQ(rows("--table modules").at(0)["left_out"], 1);
  EXPECT_EQ(rows("").at(0)["left_out"], 1);
  EXPECT_EQ(pick_fields(rows("--table cases").at(1).fields(), {"time", "flags", "message"}),
            (List{{}, "skipped", "no kernel"}));
}

TEST_F(ReportTables, ACaseCountsOnceByItsMedian) {
  run.cases.insert(run.cases.end(), {run.cases[0], run.cases[0]});
  run.cases[3].seconds = 9e-3;
  run.cases[4].seconds = 4e-3;
  EXPECT_EQ(column_of(rows("--table layers"), "layer_duration (us)"), (List{4000, 2000, 5000}));
}

TEST_F(ReportTables, TheBestBatchIsWhereDoublingGainsAtMostFivePercent) {
  EXPECT_EQ(best_batch_of({{1, 100}, {2, 180}, {4, 250}, {8, 260}, {16, 265}}), 4);
  EXPECT_EQ(best_batch_of({{1, 100}, {2, 101}, {4, 200}, {8, 190}}), 4);
  EXPECT_EQ(best_batch_of({{1, 100}, {16, 115}}), 1);
  EXPECT_EQ(best_batch_of({{8, 100}}), Value());
  EXPECT_EQ(best_batch_of({{1, 100}, {2, 200}}), 2);
  EXPECT_EQ(column_of(rows("--table model"), "throughput (input/s)"), (List{100, 200}));
  EXPECT_TRUE(contains(report("--table model").out, "a larger one may be better"));
}

TEST_F(ReportTables, SortTopFilterAndColumns) {
  const auto names = [&](const std::string& options) {
    return column_of(rows("--table layers " + options), "layer_name");
  };
  EXPECT_EQ(names("--top 2"), (List{"b.conv", "a.relu"}));
  EXPECT_EQ(names("--sort duration:asc --top 1"), List{"a.conv"});
  EXPECT_EQ(names("--sort layer_type"), (List{"a.conv", "b.conv", "a.relu"}));
  EXPECT_EQ(names("--filter '^a\\.'"), (List{"a.conv", "a.relu"}));
  EXPECT_EQ(names("--filter=-relu"), (List{"a.conv", "b.conv"}));
  EXPECT_EQ(report("--table layers --top 1 --format csv --columns 'duration,layer_name'").out,
            "layer_duration (us),layer_name\n5000,b.conv\n");
  EXPECT_EQ(rows("--table types --filter relu").at(0)["duration percentage (%)"], 25);
}

TEST_F(ReportTables, TheSummarySaysWhereTheTimeGoesAndWhatLimitsIt) {
  EXPECT_EQ(
      pick_fields(rows("").at(0).fields(), {"time", "compute_bound", "memory_bound", "by_type"}),
      (List{0.008, 75, 25, "conv 75%, relu 25%"}));
  EXPECT_EQ(rows("--filter conv").at(0)["time"], 0.006);
  EXPECT_TRUE(contains(report("").out, "b.conv  conv  5.00 ms  62.50%  ~compute"));

  std::vector<MadeUpLayer> layers;
  for (int i = 0; i < 300; ++i) {
    layers.push_back({.name = std::to_string(i), .batch = 1 + (i % 50)});
  }
  run = run_of_layers(layers);
  EXPECT_LE(split(report("").out).size(), 40U);
}

TEST_F(ReportTables, SeveralRunsStayApart) {
  scratch.write("other.json", run_of_layers({{.name = "a.conv", .seconds = 7e-3}}).json());
  const List model = rows("other.json --table model");
  EXPECT_EQ(column_of(model, "latency (ms)"), (List{8, 7}));
  EXPECT_EQ(model.at(1)["variant"], "other.json: net/fp32/auto/b1");
}

TEST_F(ReportTables, OddNamesStayText) {
  run = run_of_layers(
      {{.name = "=1+1"}, {.name = "a|b"}, {.name = "</script>\n\x1b[2J"}, {.name = "_a_ &amp;"}});
  EXPECT_EQ(report("--table layers --columns name --format csv").out,
            "layer_name\n'=1+1\na|b\n\"</script>\n\x1b[2J\"\n_a_ &amp;\n");
  EXPECT_EQ(report("--table layers --columns name --format markdown").out,
            "| layer_name |\n| --- |\n| =1+1 |\n| a\\|b |\n| \\</script>  \\[2J |\n| \\_a\\_ "
            "\\&amp; |\n");
  EXPECT_FALSE(contains(report("--table layers").out, "\x1b"));
  scratch.run("layer_bench compare run.json run.json --junit out.xml");
  EXPECT_TRUE(contains(scratch.read("out.xml"), "conv/net/&lt;/script&gt;  [2J/fp32"));
}

TEST_F(ReportTables, AnotherProgramsRowsAreListedButNotSummed) {
  scratch.write("theirs.json", R"({"benchmarks": [{"name": "sort/8", "real_time": 2000}]})");
  EXPECT_EQ(report_rows(scratch, "theirs.json --table cases").at(0)["time"], 2e-6);
  EXPECT_EQ(report_rows(scratch, "theirs.json"), List());
  scratch.write("theirs.json", R"({"benchmarks": [{"name": "sort_stddev", "real_time": 2}]})");
  EXPECT_EQ(scratch.run("layer_bench report theirs.json").status, 2);
}

TEST_F(ReportTables, TheFrozenRunsOpen) {
  for (const char* name : {"run_v1.json", "runs_v1.json"}) {
    EXPECT_GT(
        number_at(report_rows(scratch, shell_command({fixture(name), "--table", "kernels"})).at(0),
                  "kernel_duration (us)"),
        0);
  }
}

TEST_F(ReportTables, BadUsageNamesItsCause) {
  for (const auto& [arguments, message] :
       {std::pair{"--table layer", "unknown table 'layer'; did you mean 'layers'?"},
        {"--table layers --sort speed",
         "--sort: no column is named 'speed'; the table has layer_index"},
        {"--table modules --columns time", "'time' may be 'time (%)' or 'time (ms)'"},
        {"--table layers --filter nothing", "--filter matches no row"},
        {"--filter nothing", "matches no layer"},
        {"--sort time", "need a --table"},
        {"--x batch", "need --html"},
        {"--html p.html --x batch", "nothing is swept"},
        {"--html run.json", "would overwrite the input"},
        {"--target v100", "are for imported tables"},
        {"missing.json", "missing.json: cannot be read"}}) {
    const Finished result = report(arguments);
    EXPECT_EQ(result.status, 2) << arguments;
    EXPECT_TRUE(contains(result.err, message));
    EXPECT_EQ(result.out, "");
  }
  EXPECT_TRUE(contains(
      scratch.run("layer_bench report --table kernels " + published_fixture("pytorch.txt")).err,
      "nothing in it makes the table 'kernels'; it has cases, operators, modules"));
}

}  // namespace
}  // namespace layer_bench::testing
