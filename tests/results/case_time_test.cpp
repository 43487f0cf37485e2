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

// Layers that follow the memory probe by 1.4, which each visit sees with much noise.
TEST(SharedSwings, RestoreTheWeightsThatNoisyProbesHide) {
  Dice dice(2);
  std::vector<double> paces(25);
  for (double& pace : paces) pace = 0.07 * normal(dice);
  const auto memory_weight = [&](int layers) {
    layer_bench::Run run;
    for (std::size_t i = 0; i < layers * paces.size(); ++i) {
      const std::size_t process = i % paces.size();
      Row& row = run.rows.emplace_back();
      row.name = row.layer.case_name = std::to_string(i / paces.size());
      row.real_time = 1e6 * std::exp(1.4 * paces[process]);
      row.counters = {{"arithmetic_intensity", 1}, {"roofline_ridge", 10}};
      row.layer.process = static_cast<int>(process);
      for (int visit = 0; visit < 8; ++visit) {
        const double probe = std::exp(paces[process] + (0.07 * normal(dice)));
        row.layer.visits.push_back(visit_fields({1, PerProbe{1, 1, probe, 1}}, 1));
      }
    }
    return summarize({&run, 1}).cases.front().time.weights[2];
  };
  EXPECT_LT(memory_weight(1), 1);
  EXPECT_NEAR(memory_weight(20), 1.4, 0.25);
}

TEST(ProbeWeights, OfTwoSidesComeFromTheOneThatSawTheProbeSwing) {
  const CaseTime first{.probes = {{1, 1, 1, 1}}, .weights = {1, 0, 0, 0}, .swings = {99, 0, 0, 0}};
  CaseTime second{.visits = 9, .weights = {0, 0, 1, 0}, .swings = {0, 0, 99, 0}};
  const auto compute_weight = [&](const PerProbe& probes) {
    second.probes = probes;
    const PerProbe weights = pooled_weights(first, second);
    EXPECT_NEAR(weighted_sum(weights, {1, 1, 1, 1}), 1, 1e-9);
    return weights[0];
  };
  EXPECT_NEAR(compute_weight({2, 1, 1, 1}), 1, 0.01);
  EXPECT_NEAR(compute_weight({1, 1, 2, 1}), 0, 0.01);
  EXPECT_NEAR(compute_weight({2, 2, 2, 2}), 0.5, 0.01);
  EXPECT_EQ(compute_weight({1, 1, 1, 1}), 0.5);
  second.swings = {};
  EXPECT_EQ(compute_weight({2, 1, 1, 1}), 0.5) << "a baseline of format 1 keeps its say";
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

TEST(Visits, AreCondensedToTheMediansOfNeighboursThatDidNotWait) {
  const std::vector<Visit> visits{{1},           {5},           {2},           {9, {}, true}, {3},
                                  {9, {}, true}, {7, {}, true}, {8, {}, true}, {9, {}, true}};
  const std::vector<Visit> three = condensed(visits, 3);
  ASSERT_EQ(three.size(), 3);
  EXPECT_EQ((std::array{three[0].seconds, three[1].seconds, three[2].seconds}),
            (std::array{2.0, 3.0, 8.0}));
  EXPECT_FALSE(three[1].was_crowded);
  EXPECT_TRUE(three[2].was_crowded);
  EXPECT_EQ(condensed(visits, 20).size(), visits.size());
}

QuietTime quiet_of(const std::vector<double>& seconds) {
  std::vector<Visit> visits{{.seconds = 0.1, .was_crowded = true}};
  for (const double each : seconds) visits.push_back({each});
  return quiet_time_of(visits).value_or(QuietTime());
}

TEST(QuietTime, IsTheLeastThatSeveralVisitsAgreeOn) {
  const QuietTime quiet = quiet_of({3, 2.01, 1, 3, 2, 3, 2.02, 3, 3, 3});
  EXPECT_EQ(quiet.seconds, 2);
  EXPECT_EQ(quiet.visits, 3);
  EXPECT_EQ(quiet.all_visits, 11);
  EXPECT_EQ(quiet_of({1, 2, 3, 4, 5}).seconds, 2) << "the lower quartile, where none agree";
  EXPECT_EQ(quiet_of({1, 2, 3, 5, 5}).seconds, 3) << "slow visits that agree are not quiet";
  EXPECT_EQ(quiet_of({1, 1}).all_visits, 0);
}

TEST(CaseTime, OfOneProcessHasThatProcesssQuietTime) {
  EXPECT_EQ(combine({{.visits = {{2}}, .quiet_seconds = 1.5}}).quiet_seconds, 1.5);
  EXPECT_EQ(combine({{.visits = {{2}}}}).quiet_seconds, std::nullopt);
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
