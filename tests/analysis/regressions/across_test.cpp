#include <gtest/gtest.h>

#include "analysis/regressions/compare_runs.h"
#include "results/io/baseline.h"
#include "tests/analysis/regressions/comparing.h"
#include "tests/support/scripted_runs.h"

namespace layer_bench::testing {
namespace {

constexpr auto kPinningNetwork = R"(
params: {depth: 2, size: 100}
layers:
  - {name: a, op: conv, input: [$batch, 4, $size, 10], channels: 4, kernel: 1}
  - {name: act, op: relu}
  - {name: more, op: relu, for: {i: 1..$depth}, input: [$batch, $i]}
  - {name: own, op: relu, input: [1, 1000], dtype: fp64})";

Comparison across(const std::string& keys, const Summary& before, const Summary& after) {
  return compare_runs(before, after, {.across = Across::parse(parts_of(keys, ','))});
}

Summary swept(std::vector<SweptValues> axes, std::vector<Point> points = {}) {
  ScriptedRun run(kPinningNetwork);
  run.selection.sweep.axes = std::move(axes);
  run.selection.sweep.points = std::move(points);
  return run.summary();
}

TEST(Across, ALayerThatPinsItsDtypeIsInBothTotals) {
  const Summary both = swept({{"dtype", {"fp32", "fp16"}}});
  const Comparison of_one_run = across("dtype", both, both);
  const Comparison of_two_runs = across("dtype", swept({}), swept({{"dtype", {"fp16"}}}));
  EXPECT_EQ(of_one_run.cases.size(), 4U);
  EXPECT_EQ(of_two_runs.cases.size(), 5U);
  for (const Comparison& found : {of_one_run, of_two_runs, across("dtype", swept({}), both)}) {
    ASSERT_EQ(found.networks.size(), 1U);
    EXPECT_NEAR(found.networks[0].sum.old_seconds, 64'088e-9 + 16e-6, 1e-12);
    EXPECT_NEAR(found.networks[0].sum.new_seconds, 32'044e-9 + 16e-6, 1e-12);
    EXPECT_EQ(found.networks[0].coverage, 1);
    EXPECT_EQ(found.gate(), GateResult::kNone);
  }
}

TEST(Across, LayersThatFusionOrAParameterTakesAwayCountInTheOldTotal) {
  const Summary run = swept({{"fuse", {false, true}}, {"depth", {2, 1}}});
  for (const auto& [keys, removed] : {std::pair{"fuse", 2}, {"depth", 2}, {"fuse,depth", 2}}) {
    const Comparison found = across(keys, run, run);
    EXPECT_EQ(found.count(Verdict::kRemoved), removed) << keys;
    for (const NetworkChange& each : found.networks) {
      EXPECT_EQ(each.left_out, 0) << keys;
      EXPECT_LT(each.sum.new_seconds, each.sum.old_seconds) << keys;
      EXPECT_TRUE(contains(join(each.causes, "; "), "removed: ")) << keys;
    }
  }
}

TEST(Across, TheFirstValueIsOldEvenInABaselineUnlessAnotherIsChosen) {
  const Summary run = read_baseline(baseline_text(swept({{"size", {400, 100, 200}}})), "baseline");
  EXPECT_EQ(across("size", run, run).networks.at(0).old_variant, "net/fp32/auto/b1/size:400");
  EXPECT_EQ(across("size=100", run, run).networks.at(0).old_variant, "net/fp32/auto/b1");
  EXPECT_TRUE(contains(input_error([&] { across("size=7", run, run); }), "it has 100,200,400"));
  EXPECT_TRUE(contains(input_error([&] { across("dtype", run, run); }), "only one value of dtype"));
}

TEST(Across, APointStandsForWhatItSetsButNotForWhatIsSweptAtIt) {
  const Summary run =
      swept({{"batch", {1, 2}}},
            {{"wide", {}}, {"narrow", {{"dtype", "fp16"}}}, {"large", {{"size", 200}}}});
  for (const char* point : {"point=wide", "point=narrow", "point=large"}) {
    const Comparison found = across(point, run, run);
    EXPECT_EQ(found.networks.size(), 4U) << point;
    for (const NetworkChange& each : found.networks) {
      EXPECT_EQ(contains(each.variant, "/b2"), contains(each.old_variant, "/b2")) << each.variant;
    }
  }
}

TEST(Across, AProfileIsSetBesideTheLayersAlone) {
  ScriptedRun profile(kPinningNetwork);
  profile.end_to_end_seconds = 1;
  profile.selection.sweep.set("cache", {"warm"});
  EXPECT_TRUE(contains(input_error([&] { compare_runs(swept({}), profile.summary(), {}); }),
                       "; --across profile gives"));
  const Comparison found = across("profile", swept({}), profile.summary());
  EXPECT_EQ(found.count(Verdict::kImproved), 5);
  EXPECT_NEAR(found.networks.at(0).sum.ratio, 0.5, 1e-9);
}

TEST(Across, ANetworkThatFixesItsBatchIsHeldAgainstOneThatDoesNot) {
  const ScriptedRun other("name: other\nlayers: [{name: act, op: relu, input: [1, 4000]}]");
  const Comparison found = across("network", swept({}), other.summary());
  EXPECT_EQ(found.count(Verdict::kRemoved), 4);
  EXPECT_EQ(found.networks.at(0).old_variant, "net/fp32/auto/b1");
}

TEST_F(Comparing, HoldsALayersEnginesAgainstEachOtherAndNeverSumsThem) {
  const auto engine = [](const std::string& rest, double seconds) {
    return MadeUpCase{"conv/net/a/fp32/auto/" + rest, seconds, {{"variants", List()}}};
  };
  before.cases = {engine("b1/algo:gemm", 2), engine("b1/algo:jit", 1), engine("b8/algo:gemm", 1)};
  const Summary run = before.summary();
  for (const char* key : {"algo", "algo=jit", "batch"}) {
    const Comparison found = across(key, run, run);
    EXPECT_EQ(
        std::ssize(found.cases) - found.count(Verdict::kAdded) - found.count(Verdict::kRemoved), 1)
        << key;
    EXPECT_TRUE(found.networks.empty()) << key;
  }
  EXPECT_EQ(across("algo", run, run).count(Verdict::kImproved), 1);
  EXPECT_EQ(across("algo=jit", run, run).count(Verdict::kRegressed), 1);
  EXPECT_TRUE(compare_runs(run, before.summary(), rules).networks.empty());
}

TEST_F(Comparing, GoesAcrossAnotherProgramsArguments) {
  before.cases = {{"BM_a/size:1", 1}, {"BM_a/size:2", 2}, {"BM_b/size:1", 1}, {"BM_b/size:2", 0.5}};
  const Summary run = before.summary();
  const Comparison found = across("size", run, run);
  ASSERT_EQ(found.cases.size(), 2U);
  EXPECT_EQ(found.cases[0].old_name, "BM_a/size:1");
  EXPECT_EQ(found.cases[1].verdict, Verdict::kImproved);
}

TEST_F(Comparing, GoesAcrossAParameterOrAPointOfTheFirstReleasesRun) {
  const auto with = [](const char* suffix, double seconds, int size, const char* point) {
    return MadeUpCase{std::string("conv/net/a/fp32/auto/b1") + suffix,
                      seconds,
                      {{"set", Record{{"size", size}}}, {"point", point}}};
  };
  before.cases = {with("/size:32", 1, 32, "small"), with("", 4, 64, "usual"),
                  with("/size:128", 16, 128, "large")};
  const Summary run = before.summary();
  const auto ratios = [&](const std::string& keys) {
    std::vector<double> found;
    for (const auto& each : across(keys, run, run).cases) {
      found.push_back(std::round(4 * each.judgement.value_or(Judgement()).ratio) / 4);
    }
    return found;
  };
  EXPECT_EQ(ratios("size"), (std::vector{16.0, 4.0}));
  EXPECT_EQ(ratios("size=64"), (std::vector{4.0, 0.25}));
  EXPECT_EQ(ratios("point=usual"), (std::vector{4.0, 0.25}));
}

}  // namespace

}  // namespace layer_bench::testing
