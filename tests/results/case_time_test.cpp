#include "results/case_time.h"

#include <cmath>

#include "tests/support/checks.h"
#include "tests/support/made_up_runs.h"

namespace layer_bench::testing {
namespace {

TEST(ProbeWeights, AreLearntFromSwingsDespiteOutliers) {
  Dice dice(1);
  for (const PerProbe truth : {PerProbe{1, 0, 0, 0}, {0, 0, 0.9, 0.1}, {0.3, 0.4, 0, 0.3}}) {
    std::vector<Swing> swings(400);
    for (Swing& swing : swings) {
      for (double& probe : swing.probes) probe = 0.3 * normal(dice);
      swing.layer = weighted_sum(truth, swing.probes) + (dice.between(0, 19) == 0 ? 3 : 0);
    }
    const PerProbe found = fit_probe_weights(swings);
    for (std::size_t i = 0; i < truth.size(); ++i) {
      EXPECT_NEAR(found[i], truth[i], 0.02) << i;
      EXPECT_GE(found[i], 0);
    }
  }
}

TEST(ProbeWeights, WithNothingToLearnFromFollowAMachineThatSlowsEvenly) {
  EXPECT_NEAR(weighted_sum(fit_probe_weights({}), {0.3, 0.3, 0.3, 0.3}), 0.3, 1e-9);
}

TEST(CaseTime, LeavesTheMachinesSwingsOutOfTheSpread) {
  std::vector<ProcessTime> processes;
  for (const double pace : {1.0, 1.5, 0.8, 1.2, 1.0}) {
    processes.push_back({{{.seconds = 2 * pace, .probes = PerProbe{pace, pace, pace, pace}}}});
  }
  const CaseTime time = combine(processes);
  EXPECT_NEAR(time.seconds, 2, 1e-3);
  EXPECT_LT(time.spread, 1e-3);
  for (ProcessTime& process : processes) process.visits.front().probes.reset();
  EXPECT_GT(combine(processes).spread, 0.2);
}

TEST(CaseTime, CountsCrowdedVisitsOnlyForWantOfOthers) {
  const ProcessTime crowded{{{.seconds = 9, .was_crowded = true}}};
  const ProcessTime mixed{{{.seconds = 9, .was_crowded = true}, {.seconds = 1}}};
  const CaseTime time = combine({crowded, mixed});
  EXPECT_EQ(time.seconds, 1);
  EXPECT_EQ(time.processes, 1);
  EXPECT_FALSE(time.was_crowded);
  EXPECT_TRUE(combine({crowded, crowded}).was_crowded);
}

TEST(CaseTime, AGpusVisitNeedsNoIntegerProbe) {
  const VisitFields fields = visit_fields({.seconds = 3, .probes = PerProbe{1, 0, 2, 4}}, 2);
  EXPECT_EQ(fields.probes.value_or(ProbeFields{.integer = 1}).integer, std::nullopt);
  const Visit visit = visit_from(fields, 4);
  EXPECT_EQ(visit.seconds, 6);
  EXPECT_EQ(visit.probes, (PerProbe{1, 1, 2, 4}));
}

}  // namespace
}  // namespace layer_bench::testing
