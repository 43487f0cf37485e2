#include <map>

#include "results/io/baseline.h"
#include "tests/analysis/regressions/comparing.h"

namespace layer_bench::testing {
namespace {

MadeUpCase case_in(const List& variants, const std::string& name, double seconds) {
  return {name, seconds, {{"variants", variants}}};
}

TEST_F(Comparing, SumsALayerThatKeepsItsDtypeOnBothSides) {
  const std::string own = "cast/net/mask/int64/auto/b1";
  const MadeUpCase wide = case_in({"fp32"}, "conv/net/a/fp32/auto/b1", 2);
  const MadeUpCase narrow = case_in({"fp16"}, "conv/net/a/fp16/auto/b1", 1);
  rules.across = Across::parse({"dtype"});
  before.cases = {case_in({"fp32"}, own, 1), wide};
  after.cases = {case_in({"fp16"}, own, 1), narrow};
  const Comparison of_two_runs = compare();
  after.cases = {case_in({"fp32", "fp16"}, own, 1), wide, narrow};
  const Comparison with_a_sweep = compare();
  const Summary both = after.summary();
  const Comparison of_one_run = compare_runs(both, both, rules);
  EXPECT_EQ(of_two_runs.count(Verdict::kSame), 1);
  EXPECT_EQ(of_one_run.cases.size(), 1U);
  for (const Comparison* found : {&of_two_runs, &with_a_sweep, &of_one_run}) {
    EXPECT_EQ(found->count(Verdict::kImproved), 1);
    const std::vector<NetworkChange> sums = found->by_network();
    ASSERT_EQ(sums.size(), 1U);
    EXPECT_NEAR(sums[0].old_seconds / sums[0].new_seconds, 1.5, 0.05);
  }
}

TEST_F(Comparing, GoesAcrossASecondKeyPastALayerThatKeepsItsDtype) {
  before.cases = {{"cast/net/mask/int64/nchw/b1"}, {"conv/net/a/fp32/nchw/b1"}};
  after.cases = {{"cast/net/mask/int64/nhwc/b1"}, {"conv/net/a/fp16/nhwc/b1"}};
  rules.across = Across::parse({"dtype", "layout"});
  EXPECT_EQ(compare().count(Verdict::kAdded), 0);
  after.cases = before.cases;
  after.context = {{"device", Record{{"kind", "cuda"}, {"name", "A GPU"}}}};
  rules.across = Across::parse({"device", "dtype"});
  EXPECT_EQ(compare().by_network().size(), 2U);
}

TEST_F(Comparing, SetsAProfileBesideTheLayersAlonePastOneThatKeepsItsDtype) {
  before.cases = {{"cast/net/mask/int64/auto/b1"}, {"conv/net/a/fp32/auto/b1"}};
  after.cases = {{"cast/net/mask/int64/auto/b1/dtype:fp32/profile:warm"},
                 {"conv/net/a/fp32/auto/b1/profile:warm"}};
  EXPECT_TRUE(contains(refusal(), "; --across profile gives"));
  rules.across = Across::parse({"dtype", "profile"});
  EXPECT_EQ(compare().count(Verdict::kAdded), 0);
}

TEST_F(Comparing, HoldsAProfiledLayerThatKeepsItsDtypeAgainstItsOwnVariant) {
  const std::string own = "cast/net/mask/int64/auto/b1";
  before.cases = {{own + "/dtype:fp32/profile:cold"}, {own + "/dtype:fp16/profile:cold"}};
  after.cases = before.cases;
  rename_all("cold", "warm");
  rules.across = Across::parse({"profile"});
  const Comparison found = compare();
  ASSERT_EQ(found.cases.size(), 2U);
  for (const ComparedCase& each : found.cases) {
    EXPECT_EQ(each.old_name, replace_all(each.name, "warm", "cold"));
  }
  rules.across = Across::parse({"profile", "dtype=fp16"});
  after.cases = {{own + "/dtype:fp32/profile:warm"}};
  EXPECT_EQ(compare().cases.at(0).old_name, own + "/dtype:fp16/profile:cold");
  after.cases = {{own + "/fuse:true"}};
  rules.across = Across::parse({"profile", "fuse"});
  EXPECT_EQ(compare().count(Verdict::kRemoved), 0);
}

TEST_F(Comparing, SumsALayerThatOnlySomePointsShare) {
  const auto at = [](const List& points, const std::string& name, double seconds) {
    return MadeUpCase{name, seconds, {{"variants", points}, {"point", points.front()}}};
  };
  before.cases = {at({"wide", "narrow"}, "cast/net/mask/int64/auto/b1", 1),
                  at({"wide"}, "conv/net/a/fp32/auto/b1", 4),
                  at({"narrow"}, "conv/net/a/fp16/auto/b1", 2),
                  at({"large"}, "cast/net/mask/int64/auto/b1/size:2", 2),
                  at({"large"}, "conv/net/a/fp32/auto/b1/size:2", 8)};
  const Summary run = before.summary();
  const std::map<std::string, double> totals{{"wide", 5}, {"narrow", 3}, {"large", 10}};
  for (const auto& [point, total] : totals) {
    const std::vector<NetworkChange> sums =
        compare_runs(run, run, {.across = Across::parse({"point=" + point})}).by_network();
    EXPECT_EQ(sums.size(), 2U) << point;
    for (const NetworkChange& sum : sums) {
      EXPECT_NEAR(sum.old_seconds / total, 1, 0.05) << point;
      EXPECT_NEAR(sum.new_seconds / totals.at(sum.variant), 1, 0.05) << point;
    }
  }
}

Summary as_baseline(const Summary& run) { return read_baseline(baseline_text(run), "baseline"); }

TEST_F(Comparing, ReportsALayerThatAParameterTakesAwayInTheSumsThatLackIt) {
  for (const std::string two : {"net/fp32/auto/b1", "net/fp32/auto"}) {
    const std::string one = two + "/depth:1";
    const std::string three = two + "/depth:3";
    before.cases = {case_in({two}, "conv/net/a/fp32/auto/b1", 1),
                    case_in({two}, "conv/net/b/fp32/auto/b1", 1),
                    case_in({one}, "conv/net/a/fp32/auto/b1/depth:1", 1),
                    case_in({three}, "conv/net/a/fp32/auto/b1/depth:3", 1),
                    case_in({three}, "conv/net/b/fp32/auto/b1/depth:3", 1),
                    case_in({"other/fp32/auto/b1"}, "conv/other/a/fp32/auto/b1", 1)};
    const Summary run = before.summary();
    rules.across = Across::parse({"depth"});
    for (const Comparison& found :
         {compare_runs(run, run, rules), compare_runs(as_baseline(run), run, rules),
          compare_runs(run, as_baseline(run), rules)}) {
      EXPECT_EQ(found.count(Verdict::kRemoved), 1);
      std::map<std::string, int> left_out;
      for (const NetworkChange& sum : found.by_network()) left_out[sum.variant] = sum.left_out;
      EXPECT_EQ(left_out, (std::map<std::string, int>{{one, 1}, {three, 0}}));
    }
  }
}

TEST_F(Comparing, SumsAFusedLayerOnlyInItsOwnVariantPastOneThatKeepsItsDtype) {
  const std::string plain = "net/fp16/auto/b1";
  const std::string fused = plain + "/fuse:true";
  const std::string unmatched = "net/bf16/auto/b1/fuse:true";
  before.cases = {case_in({plain}, "conv/net/a/fp16/auto/b1", 1),
                  case_in({plain}, "relu/net/b/fp16/auto/b1", 1),
                  case_in({plain + "/cache:warm"}, "relu/net/b/fp16/auto/b1/cache:warm", 1),
                  case_in({plain}, "softmax/net/c/fp32/auto/b1", 1)};
  after.cases = {case_in({fused}, "conv/net/a/fp16/auto/b1/fuse:true", 1),
                 case_in({fused, unmatched}, "softmax/net/c/fp32/auto/b1/fuse:true", 1),
                 case_in({unmatched}, "conv/net/a/bf16/auto/b1/fuse:true", 1)};
  rules.across = Across::parse({"fuse"});
  const Summary baseline = as_baseline(before.summary());
  for (const Comparison& found : {compare(), compare_runs(baseline, after.summary(), rules)}) {
    EXPECT_EQ(found.count(Verdict::kRemoved), 1);
    const std::vector<NetworkChange> sums = found.by_network();
    ASSERT_EQ(sums.size(), 1U);
    EXPECT_NEAR(sums[0].old_seconds / sums[0].new_seconds, 1.5, 0.05);
  }
  EXPECT_EQ(compare_runs(baseline, as_baseline(after.summary()), rules).count(Verdict::kRemoved),
            1);
}

TEST_F(Comparing, ReportsTheEnginesOfAFusedLayerBesideRowsThatAreInATotal) {
  before.cases = {case_in({}, "relu/net/b/fp32/auto/b1/algo:jit", 1),
                  case_in({"net/fp32/auto/b1"}, "conv/net/a/fp32/auto/b1", 1)};
  after.cases = {case_in({"net/fp32/auto/b1/fuse:true"}, "conv/net/a/fp32/auto/b1/fuse:true", 1)};
  rules.across = Across::parse({"fuse"});
  EXPECT_EQ(compare().count(Verdict::kRemoved), 1);
}

TEST_F(Comparing, DoesNotSumTheEnginesOfOneLayer) {
  const std::string layer = "conv/net/a/fp32/auto/";
  before.cases = {case_in({}, layer + "b1/algo:gemm", 1), case_in({}, layer + "b1/algo:jit", 1),
                  case_in({}, layer + "b8/algo:gemm", 1)};
  const Summary run = before.summary();
  for (const char* key : {"algo", "batch"}) {
    const Comparison found = compare_runs(run, run, {.across = Across::parse({key})});
    EXPECT_EQ(found.cases.size(), 1U) << key;
    EXPECT_TRUE(found.by_network().empty()) << key;
  }
  EXPECT_TRUE(compare_runs(run, before.summary(), rules).by_network().empty());
}

TEST_F(Comparing, SumsALayerWhoseEngineWasChosenButNotItsOtherEngines) {
  const List total{"net/fp32/auto"};
  before.cases = {case_in(total, "conv/net/a/fp32/auto/b1/algo:jit", 3),
                  case_in({}, "conv/net/a/fp32/auto/b1/algo:gemm", 5),
                  case_in(total, "relu/net/b/fp32/auto/b1", 1)};
  after.cases = before.cases;
  const std::vector<NetworkChange> sums = compare().by_network();
  ASSERT_EQ(sums.size(), 1U);
  EXPECT_NEAR(sums[0].new_seconds, 4, 0.1);
  EXPECT_EQ(sums[0].left_out, 0);
}

TEST_F(Comparing, SumsAllRowsOfAnotherProgramWhateverItCallsItsArguments) {
  before.cases = {{"BM_a/network:1"}, {"BM_b/8"}};
  after.cases = before.cases;
  EXPECT_EQ(compare().by_network().at(0).cases, 2);
}

TEST_F(Comparing, SumsEachBatchOfABaselineByItself) {
  for (const std::string batch : {"b1", "b2", "b8"}) {
    after.cases.push_back(case_in({"big/fp32/auto/" + batch}, "conv/big/a/fp32/auto/" + batch, 1));
  }
  const Summary baseline = as_baseline(selected(after.summary(), Filter("big")));
  rules.across = Across::parse({"batch"});
  const std::vector<NetworkChange> sums = compare_runs(baseline, baseline, rules).by_network();
  ASSERT_EQ(sums.size(), 2U);
  EXPECT_EQ(sums[1].variant, "big/fp32/auto/b8");
  EXPECT_EQ(sums[1].cases, 1);
}

TEST_F(Comparing, ReportsARemovedLayerPastAKeyThatHasOneValue) {
  before.cases = {case_in({"net/fp32/auto/b1"}, "conv/net/a/fp32/auto/b1", 1),
                  case_in({"net/fp32/auto/b1"}, "conv/net/b/fp32/auto/b1", 1)};
  after.cases = {case_in({"net/fp32/auto/b1/depth:1"}, "conv/net/a/fp32/auto/b1/depth:1", 1)};
  for (const char* key : {"dtype", "batch"}) {
    rules.across = Across::parse({"depth", key});
    EXPECT_EQ(compare().count(Verdict::kRemoved), 1) << key;
  }
}

TEST_F(Comparing, ReportsALayerThatANetworkWithAFixedBatchLacks) {
  before.cases = {case_in({"net/fp32/auto/b1"}, "conv/net/b/fp32/auto/b1", 1),
                  case_in({"net/fp32/auto/b8"}, "conv/net/a/fp32/auto/b8", 1),
                  case_in({"net/fp32/auto/b8"}, "conv/net/b/fp32/auto/b8", 1)};
  after.cases = {case_in({"fixed/fp32/auto"}, "conv/fixed/a/fp32/auto/b8", 1)};
  rules.across = Across::parse({"network"});
  const Comparison found = compare();
  ASSERT_EQ(found.count(Verdict::kRemoved), 1);
  EXPECT_EQ(found.cases.back().name, "conv/net/b/fp32/auto/b8");
}

TEST_F(Comparing, GoesAcrossThePointsOfABaseline) {
  const auto at = [](const char* point, const std::string& name, double seconds) {
    return MadeUpCase{name, seconds, {{"point", point}}};
  };
  before.cases = {at("wide", "conv/net/a/fp32/auto/b1", 2),
                  at("narrow", "conv/net/a/fp16/auto/b1", 1)};
  const Summary baseline = as_baseline(before.summary());
  rules.across = Across::parse({"point=wide"});
  EXPECT_EQ(compare_runs(baseline, baseline, rules).count(Verdict::kImproved), 1);
}

TEST_F(Comparing, AcrossPointsPairsNoLayerWithAnotherNetworksOrAnotherSweptValue) {
  const auto at = [](const char* point, const std::string& name) {
    return MadeUpCase{name, 1, {{"point", point}}};
  };
  const std::string layer = "conv/net/a/fp32/auto/b1";
  before.cases = {at("p", layer + "/c:8"), at("p", layer + "/c:64"),
                  at("p", "conv/other/a/fp32/auto/b1/c:64")};
  after.cases = {at("q", layer + "/c:64/k:3")};
  rules.across = Across::parse({"point"});
  EXPECT_EQ(compare().cases.at(0).old_name, layer + "/c:64");
  std::swap(before, after);
  EXPECT_EQ(compare().count(Verdict::kAdded), 2);
}

TEST_F(Comparing, GoesAcrossAParameterOrAPointWithinOneRun) {
  const auto with = [](const char* suffix, double seconds, int size, const char* point) {
    return MadeUpCase{std::string("conv/net/a/fp32/auto/b1") + suffix,
                      seconds,
                      {{"set", Record{{"size", size}}}, {"point", point}}};
  };
  before.cases = {with("/size:32", 1, 32, "small"), with("", 4, 64, "usual"),
                  with("/size:128", 16, 128, "large")};
  const Summary run = before.summary();
  const auto ratios = [&](const std::string& across) {
    std::vector<double> found;
    for (const auto& each : compare_runs(run, run, {.across = Across::parse({across})}).cases) {
      found.push_back(std::round(4 * each.judgement.value_or(Judgement()).ratio) / 4);
    }
    return found;
  };
  EXPECT_EQ(ratios("size"), (std::vector{16.0, 4.0}));
  EXPECT_EQ(ratios("size=64"), (std::vector{4.0, 0.25}));
  EXPECT_EQ(ratios("point=usual"), (std::vector{4.0, 0.25}));
  EXPECT_TRUE(contains(input_error([&] { ratios("size=7"); }), "it has 128,32,64"));
  EXPECT_TRUE(contains(input_error([&] { ratios("dtype"); }), "only one value of dtype"));
}

}  // namespace
}  // namespace layer_bench::testing
