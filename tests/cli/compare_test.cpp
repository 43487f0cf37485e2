#include <cstdlib>

#include "support/text.h"
#include "tests/support/checks.h"
#include "tests/support/json.h"
#include "tests/support/made_up_runs.h"
#include "tests/support/scratch.h"

namespace layer_bench::testing {
namespace {

class Compare : public ::testing::Test {
 protected:
  Compare() {
    after.seed = 2;
    after.cases[2].seconds *= 2;
  }

  Finished run(const std::string& arguments) const {
    scratch.write("old.json", before.json());
    scratch.write("new.json", after.json());
    return scratch.run("layer_bench " + arguments);
  }
  Value report(const std::string& arguments) const {
    return parse_json(run("compare --format json " + arguments).out);
  }
  void expect_refusal(const std::string& arguments, const std::string& cause) const {
    const Finished finished = run(arguments);
    EXPECT_EQ(finished.status, 2) << arguments;
    EXPECT_TRUE(contains(finished.err, cause));
  }

  MadeUpRun before = MadeUpRun::of(4);
  MadeUpRun after = before;
  Scratch scratch;
};

TEST_F(Compare, ExitsWith1OnARegressionAndPrintsEveryFormat) {
  const Finished table = run("compare old.json new.json");
  EXPECT_EQ(table.status, 1);
  EXPECT_EQ(split(table.out).back(), "FAILED: 1 regressed, 3 same; 1 network regressed");
  EXPECT_EQ(run("compare new.json old.json").status, 0);
  EXPECT_TRUE(contains(run("compare old.json new.json --across device").out, " ms  0.50x  "));
  EXPECT_EQ(run("compare old.json new.json --filter=-layer2").status, 0);
  EXPECT_TRUE(
      run("compare old.json new.json --format csv")
          .out.starts_with("case,old_time,new_time,ratio,ratio_low,ratio_high,verdict,cause"));
  const Value json = report("old.json new.json");
  EXPECT_EQ(at(json, "gate"), "failed");
  EXPECT_NEAR(number_at(json, "rows.0.old_time"), 3e-3, 3e-5);
  EXPECT_NEAR(number_at(json, "networks.0.ratio"), 1.3, 0.01);
  EXPECT_GT(number_at(json, "detectable"), 0.05);
}

TEST_F(Compare, ThresholdsComeFromAFileByPattern) {
  scratch.write("t.yaml", "patterns: {layer2: 150%, typo: 1%}");
  const Value json = report("old.json new.json --thresholds t.yaml");
  EXPECT_EQ(at(json, "gate"), "passed");
  EXPECT_TRUE(contains(at(json, "notes").text(), "t.yaml:1: the pattern matches no case"));
  scratch.write("t.yaml", "format: 2");
  expect_refusal("compare old.json new.json --thresholds t.yaml", "the file has format 2");
}

TEST_F(Compare, NamesStayTextInMarkdownAndJunit) {
  before.cases[2].name = after.cases[2].name = "a|b<c>&\"d\"";
  after.cases.pop_back();
  run("compare old.json new.json --markdown r.md --junit r.xml");
  EXPECT_TRUE(contains(scratch.read("r.md"), R"(| a\|b\<c>\&"d" | 3.0)"));
  const std::string xml = scratch.read("r.xml");
  EXPECT_TRUE(contains(xml, R"(tests="4" failures="1" errors="0" skipped="1")"));
  EXPECT_TRUE(contains(xml, R"(name="a|b&lt;c&gt;&amp;&quot;d&quot;")"));
  EXPECT_TRUE(contains(xml, R"(<failure type="regressed")"));
}

TEST_F(Compare, MarkdownFitsInACommentHoweverManyCasesRegress) {
  before = after = MadeUpRun::of(700);
  before.processes = after.processes = 1;
  for (MadeUpCase& each : after.cases) each.seconds *= 3;
  const std::string text = run("compare old.json new.json --format markdown").out;
  EXPECT_LT(text.size(), 65536U);
  EXPECT_TRUE(contains(text, "And 600 more"));
}

TEST_F(Compare, TakesSeveralRunsASideAndCountsACopyOnce) {
  for (std::uint64_t seed = 1; seed <= 3; ++seed) {
    MadeUpRun one = before;
    one.processes = 1;
    one.seed = seed;
    scratch.write("runs/" + std::to_string(seed) + ".json", one.json());
  }
  scratch.run("cp runs/1.json copy.json");
  for (const char* sides : {"runs new.json", "runs/1.json,runs/2.json,runs/3.json new.json",
                            "--old runs/*.json copy.json --new new.json"}) {
    EXPECT_EQ(at(report(sides), "rows.0.processes"), 3) << sides;
  }
}

TEST_F(Compare, ARunThatWasCutOffFailsTheGateAndPrunesNothing) {
  const std::string text = before.json();
  scratch.write("cut.json", text.substr(0, text.size() / 2));
  const Value json = report("old.json cut.json");
  EXPECT_EQ(at(json, "gate"), "failed");
  EXPECT_EQ(at(json, "rows.3.cause"), "the new run was cut off");
  EXPECT_EQ(at(report("cut.json old.json"), "gate"), "undecided");
  run("baseline save old.json");
  expect_refusal("baseline update cut.json --prune", "since it was cut off");
}

TEST_F(Compare, RunsOfOneSideMustBeAlike) {
  after.context = {{"environment", Record{{"ONEDNN_MAX_CPU_ISA", "SSE41"}}}};
  expect_refusal("compare old.json old.json,new.json", "cannot count as one");
}

TEST_F(Compare, BadUsageLosesNothing) {
  expect_refusal("compare old.json", "compare takes OLD NEW");
  expect_refusal("compare old.json missing.json", "missing.json: cannot be read");
  expect_refusal("compare old.json new.json --markdown old.json", "would overwrite the input");
  expect_refusal("compare old.json new.json --filter nothing", "has no case");
  expect_refusal("compare old.json new.json --across device --fail-on removed", "no gate");
  scratch.write("run.csv", "name,real_time\n");
  expect_refusal("compare old.json run.csv", "run.csv: not a run, a plan or a baseline");
  expect_refusal("baseline save old.json -o new.json", "new.json is not a baseline");
  EXPECT_EQ(scratch.read("new.json"), after.json());
  expect_refusal("baseline", "needs one of save, update");
  expect_refusal("baseline update new.json", "`baseline save` makes one");
}

TEST_F(Compare, PlansShowWhichLayersMoveToAnotherEngine) {
  const auto plan = [&](const std::string& file, const std::string& version, const std::string& b,
                        const std::string& c) {
    scratch.write(file,
                  R"({"format_version": 1, "target": "H100", "network": "net", "dtype": "fp16",
        "versions": {"cuDNN": ")" +
                      version + R"("}, "rows": [{"name": "a", "op": "conv", "engine": "one"},
        {"name": "view", "op": "reshape", "bytes": 0}, {"name": "b", "op": "conv", "engine": ")" +
                      b + R"("}, {"name": "c", "op": "conv", )" + c + "}]}");
  };
  plan("p.json", "9.1", "one", R"("engine": "one")");
  plan("q.json", "9.2", "two", R"("reason": "no engine")");
  const Value json = report("p.json q.json --junit plans.xml");
  EXPECT_TRUE(contains(scratch.read("plans.xml"), R"(classname="net/fp16/auto")"));
  EXPECT_EQ(at(json, "rows.0.cause"), "became unsupported: no engine");
  EXPECT_EQ(at(json, "rows.1.case"), "conv/net/b/fp16/auto/b1");
  EXPECT_EQ(at(json, "rows.1.cause"), "another kernel: one -> two");
  EXPECT_TRUE(at(json, "rows.1.ratio").is_unknown());
  EXPECT_EQ(at(json, "rows.2.verdict"), "same");
  EXPECT_EQ(at(json, "differences.0"), "cuDNN: 9.1 -> 9.2");
  expect_refusal("compare old.json q.json", "q.json is a plan");
}

TEST_F(Compare, ReadsAPlanOfVersion1AndRefusesALaterOne) {
  const std::string frozen = read_file(fixture("plan_v1.json"));
  scratch.write("p.json", frozen);
  scratch.write("q.json", replace_all(frozen, "cudnn:conv:", "cudnn:conv:other_"));
  const Value json = report("p.json q.json");
  EXPECT_EQ(at(json, "rows.0.case"), "conv/layer/a/fp32/auto/b1");
  EXPECT_EQ(at(json, "rows.0.verdict"), "inconclusive");
  scratch.write("q.json", replace_all(frozen, R"(_version": 1)", R"(_version": 2)"));
  expect_refusal("compare p.json q.json", "q.json: the plan has format 2");
}

TEST_F(Compare, ABaselineIsASortedLineACaseAndJudgesAsItsRunDoes) {
  std::swap(before.cases[0], before.cases[3]);
  ASSERT_EQ(run("baseline save old.json").status, 0);
  const Strings lines = split(scratch.read("layer_bench.baseline"));
  EXPECT_EQ(lines.size(), 6U);
  EXPECT_TRUE(lines.back().starts_with("variant net/fp32/auto/b1 {"));
  EXPECT_TRUE(std::ranges::is_sorted(lines));
  const Value direct = report("old.json new.json");
  const Value stored = report("layer_bench.baseline new.json");
  for (const char* field : {"rows.0.ratio", "rows.0.ratio_low", "rows.3.ratio_high"}) {
    EXPECT_NEAR(number_at(stored, field), number_at(direct, field), 2e-3) << field;
  }
}

TEST_F(Compare, AnUpdateAcceptsJustTheChangesThatItIsTold) {
  after.cases[0].seconds *= 2;
  after.cases.pop_back();
  run("baseline save old.json -o base");
  const Strings saved = split(scratch.read("base"));
  expect_refusal("baseline save new.json -o base --filter layer2", "would lose its other cases");
  ASSERT_EQ(run("baseline update base new.json --filter layer2").status, 0);
  const Strings updated = split(scratch.read("base"));
  ASSERT_EQ(updated.size(), saved.size());
  for (std::size_t i = 0; i < saved.size(); ++i) EXPECT_EQ(updated[i] != saved[i], i == 3) << i;
  EXPECT_EQ(at(report("base new.json"), "counts.regressed"), 1);

  after.cases[1].fields = {{"error_occurred", true}, {"error_message", "wrong"}};
  EXPECT_EQ(run("baseline update new.json -o base --prune").status, 1);
  EXPECT_EQ(split(scratch.read("base")).size(), 5U);
  EXPECT_EQ(split(scratch.read("base")).at(2), saved[2]) << "a failure is never accepted";
  after.context = {{"threads", 9}};
  expect_refusal("baseline update base new.json", "9 threads");
}

TEST_F(Compare, AnUpdateKeepsAVariantsPointAndTheVariantsThatTheRunsLeaveAlone) {
  for (MadeUpCase& each : before.cases) each.layer = {{"point", "p"}};
  before.cases.push_back({"conv/net/layer0/fp16/auto/b1"});
  run("baseline save old.json -o base");
  run("baseline update base new.json");
  EXPECT_TRUE(
      contains(scratch.read("base"), R"(variant net/fp32/auto/b1 {"network":"net","point":"p",)"));
  EXPECT_TRUE(contains(scratch.read("base"), "variant net/fp16"));
  run("baseline update base new.json --prune");
  EXPECT_FALSE(contains(scratch.read("base"), "fp16"));
}

TEST_F(Compare, ADamagedBaselineNamesItsLine) {
  run("baseline save old.json -o base");
  for (const auto& [edit, cause] : {std::pair{"3i<<<<<<< HEAD", "bad:3: a merge conflict"},
                                    {"2p", "bad:3: a second line for"},
                                    {"4s/seconds/secs/", "bad:4: \"seconds\" must be"},
                                    {"1s/:2,/:1,/", "bad:2: \"variants\" must be"},
                                    {"6s/fp32\"/fp33\"/", "bad:6: unknown dtype"},
                                    {"1s/:2,/:3,/", "bad:1: the baseline has format 3"}}) {
    scratch.run(shell_command({"sed", edit, "base"}) + " > bad");
    expect_refusal("compare bad new.json", cause);
  }
}

TEST_F(Compare, ReadsTheFrozenBaselineOfFormat1AndTheRunsThatItWasMadeOf) {
  const Value json = report(shell_command({fixture("baseline_v1.txt"), fixture("runs_v1.json")}));
  ASSERT_EQ(list_at(json, "rows").size(), 3U);
  for (const Value& row : list_at(json, "rows")) {
    EXPECT_NEAR(number_at(row, "ratio"), 1, 0.03);
    EXPECT_NEAR(number_at(row, "machine_ratio"), 1, 1e-3);
    EXPECT_EQ(at(row, "processes"), 2);
  }
  EXPECT_EQ(at(json, "never_measured").fields().size(), 3U);
  const Value reversed =
      report(shell_command({fixture("runs_v1.json"), fixture("baseline_v1.txt")}));
  EXPECT_EQ(at(list_at(reversed, "networks").at(0), "cases"), 3);
}

TEST_F(Compare, ReadsTheFrozenBaselineOfFormat2AndUpdatesOneOfFormat1) {
  const std::string runs = shell_command({fixture("runs_v1.json")});
  const Value json = report(shell_command({fixture("baseline_v2.txt")}) + " " + runs);
  EXPECT_EQ(at(json, "networks.0.cases"), 3);
  EXPECT_EQ(number_at(json, "networks.0.coverage"), 1);

  scratch.write("base", read_file(fixture("baseline_v1.txt")));
  ASSERT_EQ(run("baseline update base " + runs).status, 0);
  EXPECT_EQ(at(report("base " + runs), "networks"), at(json, "networks"));
}

TEST_F(Compare, ReadsOtherPeoplesRealFiles) {
  const char* corpus = std::getenv("LAYER_BENCH_CORPUS");
  if (corpus == nullptr) GTEST_SKIP() << "LAYER_BENCH_CORPUS is not set";
  const std::string folder = shell_command({corpus}) + "/corpus/gbench/";
  const Value upgrade = report(folder + "*cudnn7.5.0.json " + folder + "*cudnn7.6.1.json.gz");
  EXPECT_EQ(list_at(upgrade, "rows").size(), 361U - 108);
  EXPECT_EQ(at(upgrade, "never_measured").fields().size(), 108U);
  EXPECT_EQ(at(upgrade, "rows.0.verdict"), "regressed");
  EXPECT_EQ(at(upgrade, "rows.0.cause"), "version of cuDNN: 7.5.0 -> 7.6.1");
  const Value crashed = report(folder + "*truncated.json " + folder + "*truncated.json");
  EXPECT_TRUE(contains(at(crashed, "notes.0").text(), "cut off after 593 rows"));
  EXPECT_EQ(list_at(report(folder + "fib* " + folder + "fib*"), "rows").size(), 2U);
  expect_refusal("compare " + folder + "*k80* " + folder + "*7.5.0.json", "on Tesla K80");
}

}  // namespace
}  // namespace layer_bench::testing
