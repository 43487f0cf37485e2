#include "support/text.h"
#include "tests/support/checks.h"
#include "tests/support/json.h"
#include "tests/support/scratch.h"

// Real kernels, in one process each time, so only what is measured is tested here, and no verdict.
namespace layer_bench::testing {
namespace {

class CheckCommand : public ::testing::Test {
 protected:
  CheckCommand() {
    scratch.write("net.yaml",
                  "layers: [{name: a, op: conv, input: [$batch, 2, 4, 4], channels: 2, kernel: 1}, "
                  "{name: b, op: relu}]");
  }

  Finished save(const std::string& options = "") const {
    return scratch.run(
        "layer_bench baseline save --max-time 1ms --device cpu --threads 1 --network net.yaml "
        "--batch 2 " +
        options);
  }

  Finished check(const std::string& options) const {
    return scratch.run("layer_bench check --max-time 1ms --format json --threshold 1000000% " +
                       options);
  }

  // Each with its `same_code`, in order.
  Strings checked(const std::string& options) const {
    const Finished run = check(options);
    EXPECT_TRUE(run.status == 0 || run.status == 3) << run.err;
    Strings names;
    for (const Value& row : list_at(parse_json(run.out), "rows")) {
      names.push_back(row["case"].text() + " " + row["same_code"].text());
    }
    std::ranges::sort(names);
    return names;
  }

  Scratch scratch;
  const std::string conv = "conv/net/a/fp32/auto/b2/threads:1 ";
  const std::string relu = "relu/net/b/fp32/auto/b2/threads:1 ";
};

TEST_F(CheckCommand, MeasuresTheCasesOfABaselineUnlessAnOptionNarrowsThem) {
  ASSERT_EQ(save().status, 0);
  EXPECT_EQ(checked("layer_bench.baseline"), (Strings{conv + "true", relu + "true"}));
  for (const std::string option : {"--op relu", "--filter /b/", "--benchmark_filter=/b/"}) {
    EXPECT_EQ(checked("layer_bench.baseline " + option), Strings{relu + "true"}) << option;
  }
  EXPECT_TRUE(contains(check("layer_bench.baseline --batch 3").err, "differ in batch"));
  EXPECT_TRUE(contains(check("layer_bench.baseline --filter /b/").err, "Only 1 of them is"));
  ASSERT_EQ(save("--filter /a/ -o part").status, 0);
  EXPECT_EQ(checked("part"), Strings{conv + "true"});
}

TEST_F(CheckCommand, ASaveReplacesABaselineAndAnAxisNarrowsACheck) {
  ASSERT_EQ(save().status, 0);
  ASSERT_EQ(save("--batch 1").status, 0);
  EXPECT_EQ(checked("layer_bench.baseline").size(), 4U);
  EXPECT_EQ(checked("layer_bench.baseline --batch 2 --fail-on removed"),
            (Strings{conv + "true", relu + "true"}));
  EXPECT_EQ(checked("layer_bench.baseline --network net.yaml --batch 2").size(), 2U)
      << "it keeps OLD's threads";
}

TEST_F(CheckCommand, MeasuresAllThatOldHoldsOrElseIsUndecided) {
  const std::string run = "layer_bench --device cpu --threads 1 --batch 2 ";
  save("--op conv");
  ASSERT_EQ(scratch
                .run("for i in 0 1; do " + run +
                     "--network net.yaml --shard $i/2 --benchmark_out=s$i.json; done && "
                     "layer_bench baseline update s0.json s1.json")
                .status,
            0);
  for (const char* old_side : {"layer_bench.baseline", "s0.json,s1.json"}) {
    EXPECT_EQ(checked(std::string("--fail-on removed ") + old_side), (Strings{conv, relu}));
  }
  scratch.run(run +
              "--layer '{op: relu, input: [$batch]}' --benchmark_out=more.json && layer_bench "
              "baseline update more.json");
  const Finished partial = check("layer_bench.baseline --format table");
  EXPECT_EQ(partial.status, 3);
  EXPECT_TRUE(contains(partial.out, "the stored command leaves out 1 case"));
}

TEST_F(CheckCommand, WritesARunForTheHistoryAndTheBaseline) {
  save();
  checked("layer_bench.baseline --benchmark_out run.json");
  EXPECT_EQ(scratch.run("layer_bench history add run.json && layer_bench baseline update run.json")
                .status,
            0);
  EXPECT_EQ(checked("run.json"), (Strings{conv + "true", relu + "true"}));
  EXPECT_TRUE(contains(check("run.json --benchmark_out run.json").err, "overwrite the input"));
}

TEST_F(CheckCommand, TakesAProfileButNeverWritesOrLoadsWhatTheStoredCommandDid) {
  ASSERT_EQ(scratch
                .run("layer_bench profile net.yaml --device cpu --threads 1 --save-tensors t "
                     "--html p.html --benchmark_out=run.json && rm -r t p.html")
                .status,
            0);
  scratch.write("run.json", replace_all(scratch.read("run.json"), R"("--threads",)",
                                        R"("--counter-plugin","missing.so","--threads",)"));
  EXPECT_TRUE(contains(checked("run.json").back(), "/profile:"));
  EXPECT_EQ(split(scratch.run("ls").out), (Strings{"net.yaml", "run.json"}));
}

TEST_F(CheckCommand, BadUsageIsToldBeforeAnythingIsMeasured) {
  save();
  scratch.write("other.json", R"({"benchmarks": [{"name": "a", "real_time": 1}]})");
  for (const auto& [finished, cause] :
       {std::pair{check(""), "needs a baseline or a run"},
        {check("other.json"), "does not say what it was made from"},
        {check("layer_bench.baseline --device cuda:0,cuda:1"), "takes one --device"},
        {save("other.json"), "either runs"},
        {scratch.run("layer_bench baseline save"), "either runs"},
        {save("-o other.json"), "is not a baseline"},
        {save("-o net.yaml --force"), "overwrite the input"},
        {save("-o new --filter nothing"), "matches no case"}}) {
    EXPECT_EQ(finished.status, 2) << cause;
    EXPECT_TRUE(contains(finished.err, cause));
  }
}

}  // namespace
}  // namespace layer_bench::testing
