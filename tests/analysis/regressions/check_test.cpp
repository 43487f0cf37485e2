#include "analysis/regressions/check.h"

#include <gtest/gtest.h>

#include <cmath>
#include <map>

#include "analysis/regressions/compare_runs.h"
#include "results/io/baseline.h"
#include "tests/support/checks.h"
#include "tests/support/made_up_runs.h"

namespace layer_bench::testing {
namespace {

constexpr int kCheckedCases = 20;
constexpr double kAnHour = 3600;

std::string checked_case(int number) {
  return "conv/net/l" + std::to_string(number) + "/fp32/auto/b1";
}

// Each process has its own luck with each case, and the probes follow the machine.
struct MadeUpMachine final : Executor {
  std::vector<Measurement> rows(const RowsRequest& request) override {
    std::vector<Measurement> results;
    for (const std::string& name : request.cases) {
      ++visits[name];
      const double probe = 1e-4 * pace;
      const double unseen = unseen_pace.contains(process) ? unseen_pace[process] : 1;
      Measurement& result = results.emplace_back();
      result.launches = 1;
      result.seconds =
          1e-3 * pace * unseen * (1 + slowdowns[name]) * std::exp(noise * normal(dice));
      result.layer.case_name = name;
      result.layer.visits.assign(10, visit_fields({1, PerProbe{probe, probe, probe, probe}}, 1));
      if (name == failing) result.outcome = Outcome::kFailed;
    }
    return results;
  }
  std::string library_checksum() override { return "1"; }
  void stop() override { ++process; }

  GrowingRun start(double max_seconds = kAnHour) {
    Manifest manifest{.context = {{"device", Record{{"kind", "cpu"}, {"name", "Made Up"}}},
                                  {"arguments", List{"layer_bench"}}},
                      .variants = {{.name = "net", .network = "net"}},
                      .groups = {{}}};
    for (int i = 0; i < kCheckedCases; ++i) {
      manifest.variants[0].layers.push_back(
          {"l" + std::to_string(i), "conv", checked_case(i), 1, 1});
      manifest.cases.push_back({checked_case(i)});
      manifest.groups[0].cases.push_back(i);
    }
    visits.clear();
    process = 0;
    return {manifest, *this, [](const std::string& /*name*/) { return true; }, max_seconds};
  }

  double noise = 0.02;
  double pace = 1;
  std::map<int, double> unseen_pace;  // by process
  std::map<std::string, double> slowdowns;
  std::string failing;
  std::map<std::string, int> visits;
  int process = 0;
  Dice dice{1};
};

class Checking : public ::testing::Test {
 protected:
  Summary baseline(double max_seconds = kAnHour) {
    GrowingRun run = machine.start(max_seconds);
    return measure_baseline(run);
  }

  Comparison check(double max_seconds = kAnHour) {
    GrowingRun run = machine.start(max_seconds);
    return check_against(old_side, run, {});
  }

  MadeUpMachine machine;
  Summary old_side = baseline();
};

TEST_F(Checking, ABaselineIsMeasuredUntilItsTimesAreKnownWell) {
  EXPECT_GT(old_side.cases[0].time.processes, 25);
  machine.noise = 0.001;
  EXPECT_EQ(baseline().cases[0].time.processes, 25);
}

TEST_F(Checking, FindsUnchangedCasesTheSameOnASlowerMachine) {
  machine.pace = 1.1;
  const Comparison found = check();
  EXPECT_EQ(found.count(Verdict::kSame), kCheckedCases);
  EXPECT_EQ(found.networks.at(0).verdict, Verdict::kSame);
  EXPECT_EQ(found.gate(), GateResult::kPassed);
}

TEST_F(Checking, CatchesASlowdownOfEveryLayer) {
  for (int i = 0; i < kCheckedCases; ++i) machine.slowdowns[checked_case(i)] = 0.15;
  EXPECT_EQ(check().count(Verdict::kRegressed), kCheckedCases);
}

TEST_F(Checking, SpendsItsTimeOnWhatIsUndecidedAndOnAFewControls) {
  machine.slowdowns = {{checked_case(3), 0.15}, {checked_case(4), 0.05}};
  const Comparison found = check();
  EXPECT_EQ(found.cases[0].name, checked_case(3));
  EXPECT_EQ(found.count(Verdict::kRegressed), 1);
  EXPECT_GT(machine.visits[checked_case(4)], 0.9 * machine.process);
  EXPECT_LT(machine.visits[checked_case(9)], machine.process / 2);
  EXPECT_GT(machine.visits[checked_case(9)], 8);
}

TEST_F(Checking, ASpellThatSlowsTheControlsTooDoesNotCount) {
  machine.slowdowns = {{checked_case(4), 0.065}};
  for (int process = 9; process < 21; ++process) machine.unseen_pace[process] = 1.3;
  const Comparison found = check();
  EXPECT_FALSE(found.fails());
  EXPECT_TRUE(contains(join(found.notes, ""), "In 12 of them the unchanged cases moved too"));
}

TEST_F(Checking, ACaseThatIsAsFastAsEverInSomeProcessesHasNotRegressed) {
  for (const bool has_quiet_ones : {false, true}) {
    GrowingRun run = machine.start();
    while (machine.process < 40) {
      machine.slowdowns[checked_case(0)] = has_quiet_ones && machine.process % 6 == 0 ? 0 : 0.2;
      run.add_process([](const std::string& /*name*/) { return true; });
    }
    const auto measured = run.run();
    const Summary stored = read_baseline(baseline_text(old_side), "baseline");
    const ComparedCase worst = compare_runs(stored, summarize({&measured, 1}), {}).cases[0];
    EXPECT_EQ(worst.verdict, has_quiet_ones ? Verdict::kInconclusive : Verdict::kRegressed);
    EXPECT_EQ(join(worst.causes, "").starts_with("its quiet time"), has_quiet_ones);
  }
}

TEST_F(Checking, OutOfTimeStillMeasuresEachCaseAndNamesALongerTime) {
  machine.noise = 0.1;
  const Comparison found = check(1e-9);
  EXPECT_EQ(machine.process, 1);
  EXPECT_EQ(found.count(Verdict::kInconclusive), kCheckedCases);
  EXPECT_EQ(found.gate(), GateResult::kUndecided);
  EXPECT_TRUE(contains(join(found.notes, ""), "The time ran out; --max-time="));
}

TEST_F(Checking, GivesUpEarlyOnAnOldSideThatIsTooThin) {
  old_side = baseline(1e-9);
  EXPECT_TRUE(contains(join(check().notes, ""), "holds too few processes"));
  EXPECT_EQ(machine.process, 13);
}

TEST_F(Checking, ACaseThatFailsIsTriedOnceAndFailsTheGate) {
  machine.failing = checked_case(0);
  EXPECT_EQ(check().count(Verdict::kFailed), 1);
  EXPECT_EQ(machine.visits[checked_case(0)], 1);
}

TEST_F(Checking, RefusesAnotherDeviceBeforeItMeasures) {
  old_side.platform.device = "Another";
  EXPECT_TRUE(contains(input_error([&] { check(); }), "--across device"));
  EXPECT_TRUE(machine.visits.empty());
}

}  // namespace
}  // namespace layer_bench::testing
