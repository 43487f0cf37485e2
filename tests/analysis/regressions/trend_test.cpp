#include "analysis/regressions/trend.h"

#include <cmath>
#include <functional>

#include "analysis/regressions/history_tables.h"
#include "tests/support/checks.h"
#include "tests/support/made_up_runs.h"

namespace layer_bench::testing {
namespace {

using Curve = std::function<double(int run)>;

// "step 30 regressed", for each shift.
Strings shifts_in(
    int runs, const Curve& layer, std::uint64_t seed = 1, double noise = 0.01,
    const Curve& machine = [](int) { return 1.0; }) {
  Dice dice(seed);
  std::vector<HistoryPoint> points;
  for (int run = 0; run < runs; ++run) {
    const double pace = machine(run);
    points.push_back({.seconds = layer(run) * pace * std::exp(noise * normal(dice)),
                      .probes = PerProbe{pace, pace, pace, pace}});
  }
  Strings found;
  for (const Shift& shift : Trend(points).shifts(
           {.usual_variance = noise * noise, .error_rate = kErrorRate / 40, .threshold = 0.05})) {
    const bool is_step = shift.kind == Shift::Kind::kStep;
    found.push_back((is_step ? "step " + std::to_string(shift.after - points.data()) : "creep") +
                    " " + name_of(shift.judgement.verdict) + (shift.stands ? "" : " undone"));
  }
  return found;
}

TEST(Trend, FindsTheRunOfAStepWhereverItIs) {
  Dice dice(1);
  for (std::uint64_t trial = 0; trial < 100; ++trial) {
    const int runs = static_cast<int>(dice.between(6, 200));
    const int at = static_cast<int>(dice.between(1, runs - 1));
    EXPECT_EQ(shifts_in(
                  runs, [&](int run) { return run < at ? 1 : 1.25; }, trial),
              Strings{"step " + std::to_string(at) + " regressed"})
        << runs << " runs";
  }
}

TEST(Trend, FindsNothingInNoiseOrLoneSpikes) {
  for (std::uint64_t trial = 0; trial < 100; ++trial) {
    EXPECT_EQ(
        shifts_in(100, [](int run) { return run % 17 == 0 ? 2 : 1; }, trial, 0.03), Strings{});
  }
}

TEST(Trend, FindsCreepThatNoSingleRunShows) {
  for (std::uint64_t trial = 0; trial < 30; ++trial) {
    for (const Curve& creep :
         {Curve([](int run) { return 1 + (0.002 * run); }),
          Curve([](int run) { return std::pow(1.01, run); }),
          Curve([](int run) { return 1 + (0.005 * std::max(0, run - 60)); })}) {
      EXPECT_EQ(shifts_in(100, creep, trial), Strings{"creep regressed"}) << trial;
    }
  }
}

TEST(Trend, AChangeUnderTheThresholdIsNone) {
  EXPECT_EQ(shifts_in(400, [](int run) { return run < 200 ? 1 : 1.03; }), Strings{});
  EXPECT_EQ(shifts_in(400, [](int run) { return 1 + (0.0001 * run); }), Strings{});
}

TEST(Trend, AStepThatWasUndoneNoLongerStands) {
  EXPECT_EQ(shifts_in(60, [](int run) { return run >= 20 && run < 30 ? 1.5 : 1; }),
            (Strings{"step 20 regressed undone", "step 30 improved"}));
  EXPECT_EQ(shifts_in(40, [](int run) { return run / 10 % 2 == 1 ? 1.5 : 1; }),
            (Strings{"step 10 regressed undone", "step 20 improved undone", "step 30 regressed"}));
}

TEST(Trend, TheLatestRunAloneIsDoubtedIfSuchRunsHaveComeAndGone) {
  EXPECT_EQ(shifts_in(30, [](int run) { return run == 29 || run == 10 ? 2 : 1; }),
            Strings{"step 29 inconclusive"});
}

TEST(Trend, ASlowerMachineIsNoStepAndHidesNone) {
  const Curve machine = [](int run) { return run < 20 ? 1 : 1.5; };
  EXPECT_EQ(shifts_in(60, [](int) { return 1.0; }, 1, 0.01, machine), Strings{});
  EXPECT_EQ(shifts_in(
                60, [](int run) { return run < 40 ? 1 : 1.3; }, 1, 0.01, machine),
            Strings{"step 40 regressed"});
}

TEST(Sparkline, IsFlatForASteadyLayerAndKeepsToItsWidth) {
  EXPECT_EQ(sparkline(std::vector{1.0, 1.01, 1.0}, 40), "▁▁▁");
  EXPECT_EQ(sparkline(std::vector{1.0, 1.0, 9.0, 2.0, 2.0, 2.0}, 2), "▁█");
}

}  // namespace
}  // namespace layer_bench::testing
