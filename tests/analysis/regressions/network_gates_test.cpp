#include <fmt/format.h>
#include <gtest/gtest.h>

#include "analysis/regressions/compare_runs.h"
#include "tests/support/checks.h"
#include "tests/support/json.h"
#include "tests/support/scratch.h"
#include "tests/support/scripted_runs.h"

namespace layer_bench::testing {
namespace {

constexpr auto kUsualConv = "name: a, op: conv, input: [1, 16, 28, 28], channels: 16, kernel: 3";
constexpr auto kRenamedAndLarger =
    "name: a2, op: conv, input: [1, 16, 28, 28], channels: 256, kernel: 5";

ScriptedRun network_with(const std::string& first) {
  ScriptedRun run(
      fmt::format("layers:\n  - {{{}}}\n  - {{name: b, op: relu, input: [1, 16, 28, 28]}}\n"
                  "  - {{name: c, op: dense, input: [8, 64], channels: 64}}",
                  first));
  run.processes = 3;
  return run;
}

class NetworkGate : public ::testing::Test {
 protected:
  Finished run(const std::string& arguments) const {
    scratch.write("old.json", before.json());
    scratch.write("new.json", after.json());
    return scratch.run("layer_bench " + arguments);
  }

  Value compared(const std::string& arguments, int status) const {
    const Finished finished = run("compare --format json " + arguments);
    EXPECT_EQ(finished.status, status) << finished.out << finished.err;
    return parse_json(finished.out);
  }

  ScriptedRun before = network_with(kUsualConv);
  ScriptedRun after = before;
  Scratch scratch;
};

TEST_F(NetworkGate, MoreCallsFailItThoughNoCaseIsSlower) {
  EXPECT_EQ(at(compared("old.json new.json", 0), "networks.0.verdict"), "same");
  after = network_with(kUsualConv + std::string(", calls: 50"));
  run("baseline save old.json -o base");
  for (const char* sides : {"old.json new.json --junit r.xml", "base new.json"}) {
    const Value found = compared(sides, 1);
    EXPECT_EQ(at(found, "counts.same"), 3);
    EXPECT_EQ(at(found, "networks.0.verdict"), "regressed");
    EXPECT_EQ(at(found, "networks.0.cause"), "calls of a: 1 -> 50");
    EXPECT_NEAR(number_at(found, "networks.0.new_time") - number_at(found, "networks.0.old_time"),
                49 * 102'656e-9, 1e-6);
  }
  EXPECT_TRUE(contains(scratch.read("r.xml"), "calls of a: 1 -&gt; 50</failure>"));
  EXPECT_EQ(at(compared("new.json old.json", 0), "networks.0.verdict"), "improved");

  run("baseline update base new.json --filter /b/");
  compared("base new.json", 1);
  run("baseline update base new.json --filter /a/");
  compared("base new.json", 0);
}

TEST_F(NetworkGate, ARenamedLayerCountsOnEachSideWithItsOwnTime) {
  after = network_with(kRenamedAndLarger);
  EXPECT_EQ(at(compared("old.json new.json", 1), "networks.0.cause"), "added: a2; removed: a");
  run("baseline save old.json -o base && layer_bench baseline update base new.json");
  EXPECT_EQ(at(compared("base new.json", 0), "networks.0.verdict"), "same");

  after = network_with(replace_all(kUsualConv, "name: a", "name: a2"));
  EXPECT_NEAR(number_at(compared("old.json new.json", 0), "networks.0.ratio"), 1, 1e-9);
}

TEST_F(NetworkGate, ALayerThatBeginsToRunIsNoRegression) {
  for (const char* name : {"a", "rnn"}) {
    before =
        network_with(fmt::format("name: {}, op: unsupported, type: LSTM, input: [1, 8]", name));
    const Value found = compared("old.json new.json", 0);
    EXPECT_NE(at(found, "networks.0.verdict"), "regressed") << name;
    EXPECT_LT(number_at(found, "networks.0.coverage"), 1) << name;
  }
}

TEST_F(NetworkGate, ANarrowerOldRunIsNoRegression) {
  before.filter = "relu";
  const Value found = compared("old.json new.json", 0);
  EXPECT_EQ(at(found, "networks.0.verdict"), "same");
  EXPECT_TRUE(contains(at(found, "networks.0.lacks").text(), "without 1 conv and 1 dense"));
}

TEST_F(NetworkGate, AProfileIsJudgedEndToEndToo) {
  before.end_to_end_seconds = 1e-3;
  after.end_to_end_seconds = 1.5e-3;
  run("baseline save old.json -o base");
  for (const char* sides : {"old.json new.json", "base new.json"}) {
    const Value found = compared(sides, 1);
    EXPECT_EQ(at(found, "networks.0.cause"), "end to end: +50.0%");
    EXPECT_NEAR(number_at(found, "networks.0.end_to_end.ratio"), 1.5, 1e-3);
  }
}

TEST_F(NetworkGate, AShardIsAPartAndCannotShrinkABaseline) {
  run("baseline save old.json -o base");
  const std::string saved = scratch.read("base");
  after.shard = "1/2";
  const Value found = compared("old.json new.json", 3);
  EXPECT_EQ(at(found, "gate"), "undecided");
  EXPECT_LT(number_at(found, "networks.0.coverage"), 0.95);
  EXPECT_TRUE(run("report new.json").out.starts_with("The total of net/fp32/auto is a part: "));
  EXPECT_EQ(run("baseline save new.json -o base").status, 2);
  EXPECT_EQ(run("baseline update base new.json --prune").status, 2);
  EXPECT_EQ(run("baseline update base new.json").status, 0);
  EXPECT_EQ(scratch.read("base"), saved);

  scratch.write("other.json", after.json());
  after.shard = "0/2";
  EXPECT_EQ(number_at(compared("old.json new.json,other.json", 0), "networks.0.coverage"), 1);
}

TEST_F(NetworkGate, TheHistoryFollowsTotalsAndNamesTheCalls) {
  for (int day = 1; day <= 12; ++day) {
    after = network_with(kUsualConv + std::string(day > 8 ? ", calls: 50" : ""));
    after.date = fmt::format("2026-01-{:02}T00:00:00Z", day);
    after.shard = day == 3 ? "1/2" : "";
    after.filter = day == 4 ? "relu" : "";
    ASSERT_EQ(run("history add new.json").status, 0);
    if (day == 2 || day == 8) {
      EXPECT_EQ(run("history check").status, day == 2 ? 3 : 0);
    }
  }
  const Finished check = run("history check --format json");
  EXPECT_EQ(check.status, 1);
  const List rows = list_at(parse_json(check.out), "rows");
  ASSERT_EQ(rows.size(), 1U);
  EXPECT_EQ(rows[0]["subject"], "network");
  EXPECT_EQ(rows[0]["cause"], "calls of conv/net/a/fp32/auto/b1: 1 -> 50");
}

TEST_F(NetworkGate, AnUpdateAcceptsNoLayerThatItsRunDidNotMeasure) {
  for (const std::string& changed :
       {kUsualConv + std::string(", calls: 50"), std::string(kRenamedAndLarger)}) {
    after = network_with(changed);
    after.filter = "relu";
    ASSERT_EQ(
        run("baseline save old.json -o base && layer_bench baseline update base new.json").status,
        0);
    after.filter = "";
    compared("base new.json", 1);
  }
}

TEST_F(NetworkGate, OnlyTheSameShardOrAllOfThemCanPass) {
  before.shard = "1/2";
  run("baseline save old.json -o base");
  for (const char* sides : {"old.json new.json", "base new.json", "new.json base"}) {
    compared(sides, 3);
  }
  after.shard = "1/2";
  compared("old.json new.json", 0);
  after.shard = "0/2";
  run("baseline update base new.json");
  after.shard = "0/3";
  compared("base old.json,new.json", 3);
  after.shard = "";
  compared("base new.json", 0);
}

TEST_F(NetworkGate, ALayerThatCeasesToRunUnderAnotherNameDoesNotPass) {
  after = network_with("name: a, op: softmax, input: [1, 1000], dtype: fp16");
  compared("old.json new.json", 3);
}

TEST_F(NetworkGate, RunsOfOneSideMustAgreeOnTheirCalls) {
  after = network_with(kUsualConv + std::string(", calls: 50"));
  EXPECT_TRUE(contains(run("compare old.json new.json,old.json").err, "cannot count as one"));
}

TEST_F(NetworkGate, RowsThatAScriptEditedCountAsTheyNowAre) {
  scratch.write("edited.json",
                replace_all(before.json(), R"("calls":1,"dtype")", R"("calls":2,"dtype")"));
  EXPECT_NEAR(number_at(compared("old.json edited.json", 1), "networks.0.ratio"), 2, 1e-9);
}

TEST_F(NetworkGate, TheHistoryDoesNotPassOnAShardOrPastANewSkippedLayer) {
  const auto add_days = [&](int first, int last) {
    for (int day = first; day <= last; ++day) {
      after.date = fmt::format("2026-01-{:02}T00:00:00Z", day);
      ASSERT_EQ(run("history add new.json").status, 0);
    }
  };
  add_days(1, 8);
  after.shard = "1/2";
  add_days(9, 9);
  EXPECT_EQ(run("history check").status, 3);
  after = network_with(kUsualConv +
                       std::string(", calls: 50}\n  - {op: unsupported, type: LSTM, input: [1]"));
  add_days(10, 13);
  scratch.write("t.yaml", "patterns: {^relu/: 9000%}");
  EXPECT_EQ(run("history check --thresholds t.yaml").status, 1);
}

TEST_F(NetworkGate, GivesTheRightVerdictsOnTheCorpus) {
  const char* corpus = std::getenv("LAYER_BENCH_CORPUS");
  if (corpus == nullptr) GTEST_SKIP() << "LAYER_BENCH_CORPUS is not set";
  const std::string folder = shell_command({corpus}) + "/cases/gates/";
  const auto against = [&](const std::string& name, int status) {
    return compared(fmt::format("{0}old.json.gz {0}{1}.json.gz", folder, name), status);
  };
  const Value calls = against("more_calls", 1);
  EXPECT_NEAR(number_at(calls, "networks.0.old_time"), 86.5e-6, 0.05e-6);
  EXPECT_NEAR(number_at(calls, "networks.0.new_time"), 2.13e-3, 0.005e-3);
  EXPECT_EQ(at(against("renamed_and_larger", 1), "networks.0.verdict"), "regressed");
  against("larger_under_load", 3);
  against("one_shard", 3);
  EXPECT_EQ(at(compared(fmt::format("{0}same_names/old {0}same_names/new", folder), 1),
               "counts.regressed"),
            2);
}

}  // namespace

}  // namespace layer_bench::testing
