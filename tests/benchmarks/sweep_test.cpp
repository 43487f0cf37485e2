#include "benchmarks/cases/filter.h"
#include "tests/support/checks.h"
#include "tests/support/networks.h"

namespace layer_bench::testing {
namespace {

constexpr auto kNet = R"(
params: {size: 8, unused: 1}
layers:
  - {name: a/b, op: relu, input: [$batch, $size]}
  - {name: fixed, op: relu, input: [4, 2], dtype: fp16})";

Strings names_of(const Sweep& sweep) {
  Strings names;
  for (const Case& each : cases_of(variants_of(sweep))) names.push_back(each.name);
  return names;
}

TEST(Sweep, NamesHoldWhatWasAskedForAndALayerThatAnOptionMissesComesOnce) {
  Sweep sweep = sweep_of(kNet);
  sweep.set("dtype", {"native", "fp32", "bf16"});
  sweep.set("batch", {1, 2});
  EXPECT_EQ(names_of(sweep), (Strings{"relu/net/a.b/fp32/auto/b1", "relu/net/fixed/fp16/auto/b4",
                                      "relu/net/a.b/fp32/auto/b2", "relu/net/a.b/bf16/auto/b1",
                                      "relu/net/a.b/bf16/auto/b2"}));
  EXPECT_EQ(
      cases_of(variants_of(sweep)).at(1).variant_names,
      (Strings{"net/fp32/auto/b1", "net/fp32/auto/b2", "net/bf16/auto/b1", "net/bf16/auto/b2"}));
}

TEST(Sweep, ALayerWhoseAttributeReadsTheBatchHasThatBatch) {
  Sweep sweep = sweep_of("layers: [{op: reshape, input: [8, 4], shape: [$batch, -1]}, {op: relu}]");
  sweep.set("batch", {1, 2});
  EXPECT_EQ(names_of(sweep).back(), "relu/net/relu0/fp32/auto/b2");
}

TEST(Sweep, OnlyValuesAwayFromTheirDefaultsAddToAName) {
  Sweep sweep = sweep_of(kNet);
  sweep.set("size", {8, 16});
  sweep.set("layout", {"nhwc"});
  sweep.set("cache", {"warm"});
  sweep.set("threads", {3});
  const Strings names = names_of(sweep);
  EXPECT_EQ(names.at(0), "relu/net/a.b/fp32/nhwc/b1/cache:warm/threads:3");
  EXPECT_EQ(names.at(2), "relu/net/a.b/fp32/nhwc/b1/cache:warm/size:16/threads:3");
}

TEST(Sweep, AnOptionThatNothingUsesIsAMistake) {
  const auto error = [](const Sweep& sweep) { return input_error([&] { variants_of(sweep); }); };
  Sweep sweep = sweep_of(kNet);
  sweep.axes = {{"sise", {1}}};
  EXPECT_EQ(error(sweep),
            "net.yaml:2: --set sise is given, but nothing here uses $sise; did you mean 'size'?");
  sweep.axes = {{"unused", {2}}};
  EXPECT_TRUE(contains(error(sweep), "nothing here uses $unused"));

  Sweep fixed = sweep_of("name: other\nlayers: [{op: relu, input: [1]}]");
  fixed.set("batch", {8});
  EXPECT_EQ(error(fixed), "net.yaml:2: --batch is given, but nothing here uses $batch");
  fixed.networks.push_back(sweep.networks.front());
  EXPECT_EQ(error(fixed), "no error");
}

TEST(Sweep, TwoDifferentCasesCannotShareAName) {
  Sweep sweep = sweep_of("layers: [{op: relu, input: [1, 2]}]");
  sweep.networks.push_back(sweep_of("layers: [{op: relu, input: [1, 3]}]").networks.front());
  EXPECT_TRUE(contains(input_error([&] { names_of(sweep); }), "both be named relu/net/relu0/"));
}

TEST(Filter, MeansWhatGoogleBenchmarksDoes) {
  const std::string name = "conv/net/a/fp32/auto/b1";
  for (const char* pattern :
       {"", "all", "conv", "-relu", "b1$", "b1/manual_time$", "^(conv|relu)/"}) {
    EXPECT_TRUE(Filter(pattern).selects(name)) << pattern;
  }
  for (const char* pattern : {"relu", "-conv", "-b1$", "^net"}) {
    EXPECT_FALSE(Filter(pattern).selects(name)) << pattern;
  }
  EXPECT_TRUE(
      contains(input_error([] { Filter("conv(").selects(""); }), "not a regular expression"));
}

TEST(Filter, CanSelectOneCaseWhateverItsName) {
  const std::string name = R"(conv/a.b(c)+[d]{2}|^$?\/b1/k:[1,7])";
  EXPECT_TRUE(Filter(Filter::only(name)).selects(name));
  EXPECT_FALSE(Filter(Filter::only(name)).selects(name + "/cache:warm"));
  EXPECT_FALSE(Filter(Filter::only("a.b")).selects("a_b"));
}

TEST(Sweep, WeightsIsAParameterOfANetworkThatDeclaresIt) {
  Sweep own = sweep_of(
      "params: {weights: fp32}\nlayers: [{op: dense, input: [1, 8], channels: 2, dtype: "
      "$weights}]");
  own.set("weights", {"int8", "fp16"});
  EXPECT_EQ(names_of(own), (Strings{"dense/net/dense0/int8/auto/b1/weights:int8",
                                    "dense/net/dense0/fp16/auto/b1/weights:fp16"}));
  Sweep other = sweep_of("layers: [{op: matmul, input: [[1, 8], [8, 2]]}]");
  other.set("weights", {"int4"});
  EXPECT_NE(cases_of(variants_of(other)).at(0).op().packing(), nullptr);
  Sweep without = sweep_of(kNet);
  without.set("weights", {"none", "int4"});
  EXPECT_TRUE(contains(input_error([&] { variants_of(without); }), "no layer takes it"));
  other.set("weights", {"fp16"});
  EXPECT_TRUE(contains(input_error([&] { variants_of(other); }), "format of weights 'fp16'"));
}

}  // namespace
}  // namespace layer_bench::testing
