#include "analysis/regressions/compare_runs.h"

#include <algorithm>

#include "tests/analysis/regressions/comparing.h"
#include "tests/support/json.h"
#include "tests/support/scratch.h"

namespace layer_bench::testing {
namespace {

TEST_F(Comparing, SortsByTimeLostAndSumsTheNetwork) {
  after.cases[1].seconds *= 2;     // loses 2 ms
  after.cases[9].seconds *= 1.3;   // 3 ms
  after.cases[3].seconds *= 0.75;  // gains 1 ms
  const Comparison found = compare();
  EXPECT_EQ(found.cases[0].name, after.cases[9].name);
  EXPECT_EQ(found.cases[1].name, after.cases[1].name);
  EXPECT_EQ(found.cases.back().verdict, Verdict::kImproved);
  EXPECT_EQ(found.count(Verdict::kRegressed), 2);
  EXPECT_EQ(found.count(Verdict::kSame), 9);
  EXPECT_TRUE(found.fails());
  EXPECT_NEAR(found.networks.at(0).sum.new_seconds - found.networks.at(0).sum.old_seconds, 4e-3,
              4e-4);
}

TEST_F(Comparing, TellsASlowerMachineFromALibraryThatSlowedEveryLayerAlike) {
  for (const int processes : {5, 1}) {
    before.processes = processes;
    after = before;
    after.machine = 1.7;
    EXPECT_FALSE(compare().fails());
    EXPECT_EQ(first_cause(), "a slower machine: +70.0%");

    after.machine = 1;
    for (MadeUpCase& each : after.cases) each.seconds *= 1.7;
    EXPECT_EQ(compare().count(Verdict::kRegressed), 12);
  }
}

TEST_F(Comparing, AMachineThatSlowsLayersSomewhatMoreThanItsProbesIsNoRegression) {
  before.processes = after.processes = 25;
  after.machine = 1.25;
  for (MadeUpCase& each : after.cases) each.seconds *= 1.12;
  EXPECT_EQ(compare().count(Verdict::kInconclusive), 12);
  after.machine = 1;
  EXPECT_EQ(compare().count(Verdict::kRegressed), 12) << "a steady machine excuses nothing";
}

TEST_F(Comparing, AShiftThatAllCasesShareIsTheMachinesOnlyIfTheCodeIsTheSame) {
  before.processes = after.processes = 25;
  before.context = after.context = {{"library_checksum", "1"}};
  after.machine = 1.2;
  for (MadeUpCase& each : after.cases) each.seconds *= 1.06;
  after.cases[0].seconds *= 1.12;
  EXPECT_EQ(compare().count(Verdict::kSame), 11);
  EXPECT_EQ(compare().count(Verdict::kRegressed), 1);
  EXPECT_NEAR(compare().cases.back().machine_ratio.value_or(0), 1.2 * 1.06, 0.01);
  after.context = {{"library_checksum", "2"}};
  EXPECT_EQ(compare().count(Verdict::kInconclusive), 11);
  EXPECT_EQ(compare().count(Verdict::kRegressed), 1);
  EXPECT_TRUE(contains(join(compare().cases.back().causes, ""), "like layers moved by +"));
}

TEST_F(Comparing, ATotalIsNoSurerOfTheMachineThanItsCasesAre) {
  before = after = MadeUpRun::of(6);
  before.processes = after.processes = 25;
  after.machine = 1.2;
  const Comparison found = compare();
  EXPECT_EQ(found.count(Verdict::kInconclusive), 6);
  EXPECT_GT(found.networks.at(0).sum.high, 1.045);
}

TEST_F(Comparing, ATotalOfManyCasesIsSurerThanEachOfThem) {
  before = after = MadeUpRun::of(30);
  before.processes = after.processes = 25;
  before.noise = after.noise = 0.1;
  after.seed = before.seed + 1;
  EXPECT_EQ(compare().count(Verdict::kSame), 0);
  EXPECT_EQ(compare().networks.at(0).verdict, Verdict::kSame);
  EXPECT_EQ(compare().gate(), GateResult::kPassed);
  for (MadeUpCase& each : after.cases) each.layer = {{"shared_with", after.cases[0].name}};
  EXPECT_EQ(compare().networks.at(0).verdict, Verdict::kInconclusive) << "these err as one";
  EXPECT_GT(compare().networks.at(0).sum.high, 1.05);
}

TEST_F(Comparing, AChangeOfAPlainRunMustAlsoShowInItsQuietTime) {
  before.processes = after.processes = 1;
  before.cases[0].layer = after.cases[0].layer = {{"quiet_seconds", 1e-3}};
  after.cases[0].seconds *= 3;
  EXPECT_FALSE(compare().fails());
  EXPECT_EQ(first_cause(), "its quiet time is within the threshold");
  after.cases[0].layer = {{"quiet_seconds", 1.5e-3}};
  after.machine = 1.5;
  EXPECT_TRUE(compare().fails()) << "the quiet visits may have escaped the slower machine";
}

TEST_F(Comparing, WithoutProbesAShiftOfAllIsInconclusive) {
  before.processes = 1;
  before.has_probes = false;
  after = before;
  for (MadeUpCase& each : after.cases) each.seconds *= 1.45;
  EXPECT_EQ(compare().count(Verdict::kInconclusive), 12);
  EXPECT_TRUE(contains(first_cause(), "most cases moved alike"));
}

TEST_F(Comparing, OneProcessASideIsTooThinForSameAndNamesWhatWouldSettleIt) {
  before.processes = after.processes = 1;
  const Comparison found = compare();
  EXPECT_EQ(found.count(Verdict::kInconclusive), 12);
  EXPECT_FALSE(found.fails());
  EXPECT_TRUE(contains(found.to_settle.at(0), "ab --old 'layer_bench --seed 1' --new"));
  EXPECT_TRUE(contains(found.to_settle.at(1), "layer_bench --seed 2 --runs=25"));
  rules.failing.insert(Verdict::kInconclusive);
  EXPECT_TRUE(compare().fails());
}

TEST_F(Comparing, WhatWouldSettleItNeverReplacesARunOrSetsABuildAgainstItself) {
  before.processes = after.processes = 1;
  before.context = {{"command", "./lb '--benchmark_out=o n.json' --layer '{a: b}' --runs 1"}};
  after.context = {{"command", "./lb --benchmark_out new.json --layer '{a: b}'"}};
  rules.arguments = {"--threshold=2%"};
  EXPECT_EQ(
      compare().to_settle.at(1),
      "PATH_TO_OLD_BUILD/layer_bench --layer '{a: b}' --runs=25 --benchmark_out=old_runs.json && "
      "./lb --layer '{a: b}' --runs=25 --benchmark_out=new_runs.json && "
      "layer_bench compare old_runs.json new_runs.json --threshold=2%");
}

TEST_F(Comparing, SaysWhereTheVerySameCodeRan) {
  EXPECT_EQ(compare().cases[0].is_same_code, std::nullopt);
  before.context = after.context = {{"library_checksum", "1"}};
  after.cases[0].seconds *= 2;
  after.cases[1].layer = {{"engine", "other"}};
  EXPECT_TRUE(contains(join(compare().notes, ""), "11 of 12 cases ran the very same code"));
  EXPECT_EQ(first_cause(), "the very same code ran, so look to the machine");
  after.context = {{"library_checksum", "2"}};
  EXPECT_EQ(compare().cases[0].is_same_code, false);
  EXPECT_EQ(first_cause(), "other libraries were loaded, by checksum");
}

TEST_F(Comparing, NeverSaysThatAUsersKernelIsTheVerySameCode) {
  before.context = after.context = {{"library_checksum", "1"}};
  before.cases[0].layer = after.cases[0].layer = {{"kernel", "mine"}, {"command", "lb"}};
  after.cases[0].seconds *= 2;
  const Scratch scratch;
  scratch.write("old.json", before.json());
  scratch.write("new.json", after.json());
  const Value found =
      parse_json(scratch.run("layer_bench compare old.json new.json --format json").out);
  EXPECT_EQ(at(found, "rows.0.verdict"), "regressed");
  EXPECT_TRUE(found["rows"].items().at(0)["same_code"].is_unknown());
  EXPECT_EQ(at(found, "rows.1.same_code"), true);
}

TEST_F(Comparing, WithoutAVerdictOnlyTotalsThatAreBoundedPass) {
  const auto gate_at = [&](double change, double noise) {
    before.noise = noise;
    after = before;
    for (MadeUpCase& each : after.cases) each.seconds *= change;
    const Comparison found = compare();
    EXPECT_EQ(found.count(Verdict::kInconclusive), 12) << change;
    EXPECT_EQ(found.networks.at(0).verdict, Verdict::kInconclusive) << change;
    return found.gate();
  };
  EXPECT_EQ(gate_at(1.045, 0.005), GateResult::kPassed);
  Comparison with_stray_case = compare();
  with_stray_case.cases[0].variant = "in no total";
  EXPECT_EQ(with_stray_case.gate(), GateResult::kUndecided);
  EXPECT_EQ(gate_at(1.055, 0.005), GateResult::kUndecided) << "over the threshold";
  EXPECT_EQ(gate_at(1, 0.15), GateResult::kUndecided) << "too wide an interval";
}

TEST_F(Comparing, ManyRealChangesAreNotTakenForNoise) {
  before.processes = after.processes = 1;
  for (int i = 0; i < 6; ++i) after.cases[i].seconds *= 2;
  EXPECT_EQ(compare().count(Verdict::kRegressed), 6);
}

TEST_F(Comparing, ProcessesThatAgreeProveLittleIfLikeLayersHaveDriftedApart) {
  before = after = MadeUpRun::of(30);
  after.cases[0].seconds *= 1.13;
  EXPECT_TRUE(compare().fails());
  for (int i = 1; i < 30; ++i) after.cases[i].seconds *= 1 + (0.005 * (i - 15));
  EXPECT_FALSE(compare().fails());
}

TEST_F(Comparing, ProbesThatAnOpenMpSettingSlowedExcuseNothing) {
  after.machine = 2;
  after.context = {{"environment", Record{{"OMP_WAIT_POLICY", "passive"}}}};
  EXPECT_EQ(compare().count(Verdict::kRegressed), 12);
}

TEST_F(Comparing, FailsIfNoCaseRanOnBothSides) {
  for (MadeUpCase& each : before.cases) each.fields = {{"skipped", true}};
  EXPECT_EQ(compare().count(Verdict::kAdded), 12);
  EXPECT_TRUE(compare().fails());
}

TEST_F(Comparing, ACrowdedTimeCannotShowARegression) {
  for (MadeUpCase& each : after.cases) each.seconds *= 50;
  after.is_crowded = true;
  EXPECT_EQ(compare().count(Verdict::kInconclusive), 12);
  EXPECT_TRUE(contains(first_cause(), "kept its threads waiting"));
  EXPECT_EQ(compare().gate(), GateResult::kUndecided);
}

TEST_F(Comparing, OneCaseThatMayHaveDoubledLeavesTheGateUndecided) {
  EXPECT_EQ(compare().gate(), GateResult::kPassed);
  after.cases[0].seconds *= 1.05;
  EXPECT_EQ(compare().count(Verdict::kInconclusive), 1);
  EXPECT_EQ(compare().gate(), GateResult::kPassed);
  after.cases[0] = {after.cases[0].name, 5e-3, {{"visits", List()}, {"disturbed", true}}};
  EXPECT_EQ(compare().why_undecided(), after.cases[0].name + " may take twice as long");
}

TEST_F(Comparing, ProbesThatWaitedForACoreCorrectNothing) {
  before.is_crowded = true;
  before.machine = 5;
  for (MadeUpCase& each : before.cases) each.seconds /= 5;
  EXPECT_FALSE(compare().fails());
  EXPECT_FALSE(compare().cases.front().machine_ratio);
}

TEST_F(Comparing, NoiseAloneRarelyFailsTheGateEvenAtAThresholdOfZero) {
  rules.thresholds = Thresholds("0", "");
  before.noise = after.noise = 0.05;
  before.has_probes = after.has_probes = false;
  int alarms = 0;
  for (std::uint64_t trial = 0; trial < 60; ++trial) {
    before.seed = 2 * trial;
    after.seed = before.seed + 1;
    alarms += compare().fails() ? 1 : 0;
  }
  EXPECT_LE(alarms, 3);
}

TEST_F(Comparing, SharedRowsCountOnceInTheCorrection) {
  const auto width = [&] {
    return compare().cases.front().judgement.value_or(Judgement()).detectable;
  };
  rules.thresholds = Thresholds("0", "");
  before.noise = after.noise = 0;
  const double of_twelve = width();
  for (MadeUpRun* run : {&before, &after}) {
    for (int i = 0; i < 30; ++i) {
      run->cases.push_back(
          {.name = "copy" + std::to_string(i), .layer = {{"shared_with", run->cases[0].name}}});
    }
  }
  EXPECT_DOUBLE_EQ(width(), of_twelve);
  for (MadeUpCase& each : after.cases) each.layer.clear();
  EXPECT_GT(width(), of_twelve);
}

TEST_F(Comparing, GivesEachCauseThatTheRowsHold) {
  const auto cause_of = [&](const MadeUpCase& from, const MadeUpCase& to) {
    before.cases[0] = {"case", 1, from.layer, from.fields};
    after.cases[0] = {"case", 2, to.layer, to.fields};
    return first_cause();
  };
  const auto in_layer = [&](const char* field, const Value& from, const Value& to) {
    return cause_of({.layer = {{field, from}}}, {.layer = {{field, to}}});
  };
  const auto in_counter = [&](const char* name, double from, double to) {
    return cause_of({.fields = {{name, from}, {"dram_write_bytes", 0}}},
                    {.fields = {{name, to}, {"dram_write_bytes", 0}}});
  };
  const auto one = [](const Value& item) { return List(1, item); };
  EXPECT_EQ(in_layer("engine", "a", "b"), "another kernel: a -> b");
  EXPECT_EQ(in_layer("kernels", one(Record{{"name", "x"}}), one(Record{{"name", "y"}})),
            "another kernel: x -> y");
  EXPECT_EQ(in_layer("input_shapes", one(List{1, 8}), one(List{1, 9})),
            "changed shape: 1x8 -> 1x9");
  EXPECT_EQ(in_layer("attributes", Record{{"stride", 2}}, Record{{"stride", 1}}),
            "changed attribute: stride: 2 -> 1");
  EXPECT_EQ(in_layer("sm_clock_hz", 1.98e9, 1.2e9), "lower clock: 1.98 GHz -> 1.20 GHz");
  EXPECT_EQ(in_counter("dram_read_bytes", 1e6, 3e6), "more DRAM bytes: 1.00 MB -> 3.00 MB");
  EXPECT_EQ(in_counter("executed_flops", 1e9, 2e9), "more executed flops: 1.00 G -> 2.00 G");
  EXPECT_EQ(in_counter("achieved_occupancy", 80, 40), "lower occupancy: 80% -> 40%");
  EXPECT_EQ(in_counter("achieved_occupancy", 40, 80), "") << "that would not make it slower";
  after.context = {{"versions", Record{{"oneDNN", "3.2"}}},
                   {"environment", Record{{"OMP_X", "1"}}}};
  EXPECT_EQ(first_cause(), "version of oneDNN: 3.1 -> 3.2; OMP_X: unset -> 1");
}

TEST_F(Comparing, ReportsRowsThatCameWentFailedOrBecameUnsupported) {
  const Record skipped{{"skipped", true}, {"skip_message", "no kernel"}};
  before.cases[0].fields = after.cases[0].fields = skipped;
  after.cases.back().name = "relu/net/other/fp32/auto/b1";
  Comparison found = compare();
  EXPECT_EQ(found.count(Verdict::kAdded), 1);
  EXPECT_EQ(found.count(Verdict::kRemoved), 1);
  EXPECT_EQ(found.never_measured.size(), 1U);
  EXPECT_EQ(found.networks.at(0).left_out, 1);
  EXPECT_FALSE(found.fails());
  found.rules.failing.insert(Verdict::kRemoved);
  EXPECT_TRUE(found.fails());

  after.cases[1].fields = skipped;
  EXPECT_EQ(first_cause(), "became unsupported: no kernel");
  EXPECT_TRUE(compare().fails());
  after.cases[1].fields = {{"error_occurred", true}, {"error_message", "wrong output"}};
  EXPECT_EQ(first_cause(), "wrong output");
  EXPECT_TRUE(compare().fails());
}

TEST_F(Comparing, RefusesAnotherDeviceOrThreadCountUnlessAsked) {
  after.machine = 2;
  after.context = {{"threads", 1}};
  EXPECT_TRUE(contains(refusal(), "--across threads"));
  after.context = {{"device", Record{{"kind", "cuda"}, {"name", "A GPU"}}}};
  EXPECT_TRUE(contains(refusal(), "--across device"));
  rules.across = Across::parse({"device"});
  EXPECT_EQ(compare().count(Verdict::kRegressed), 12) << "the probes must not hide the difference";
  EXPECT_FALSE(compare().fails());
}

TEST_F(Comparing, RefusesAnotherSettingEvenIfAFewCasesKeepTheirNames) {
  rename_all("fp32", "fp16");
  after.cases[0] = {before.cases[0].name, 1e-3, {{"variants", List{"net/fp16/auto/b1"}}}};
  EXPECT_TRUE(contains(refusal(), "dtype (fp32 against fp16); --across dtype"));
  rules.across = Across::parse({"dtpye"});
  EXPECT_TRUE(contains(refusal(), "did you mean 'dtype'"));
  rules.across = Across::parse({"dtype"});
  EXPECT_EQ(compare().count(Verdict::kSame), 12);
  after = before;
  EXPECT_TRUE(contains(refusal(), "only one value of dtype"));
  rules.across = {};
  rename_all("/net/", "/other/");
  EXPECT_TRUE(contains(refusal(), "no case in common"));
}

}  // namespace
}  // namespace layer_bench::testing
