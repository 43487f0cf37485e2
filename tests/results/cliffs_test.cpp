#include "results/cliffs.h"

#include "tests/support/checks.h"

namespace layer_bench::testing {
namespace {

// A layer with a flop for each unit of its width.
SweptVariant at_width(std::int64_t width, double seconds, const std::string& engine = "gemm",
                      const std::string& dtype = "fp16") {
  return {dtype + "/" + std::to_string(width),
          {{"dtype", dtype}, {"width", width}},
          {{"fc", static_cast<double>(width), 8, seconds, engine}}};
}

Strings cliffs_among(const std::vector<SweptVariant>& variants) {
  return cliffs_in(variants, "A cliff");
}

TEST(Cliffs, ASizeThatIsWorseThanBothNeighboursIsSaidOnceWithItsAlignment) {
  EXPECT_EQ(cliffs_among({at_width(1008, 1.008), at_width(1000, 1), at_width(1001, 3.003)}),
            Strings{"A cliff: fc of fp16/1001 takes 3.0 times as long for each flop at width 1001 "
                    "as at 1000; 1001 is not a multiple of 8."});
}

TEST(Cliffs, NameAChangeOfEngineOrSayThatNothingExplainsThem) {
  EXPECT_TRUE(contains(cliffs_among({at_width(128, 1), at_width(256, 4, "fft")}).at(0),
                       "at 128; it runs on fft in place of gemm."));
  EXPECT_TRUE(contains(cliffs_among({at_width(128, 1), at_width(256, 4)}).at(0),
                       "neither its engine nor its alignment"));
}

TEST(Cliffs, ALaunchsCostOrAnotherSettingIsNone) {
  EXPECT_EQ(cliffs_among({at_width(1, 1), at_width(2, 1), at_width(64, 1.1)}), Strings());
  EXPECT_EQ(cliffs_among({at_width(8, 1e-6), at_width(9, 2.5e-6)}), Strings());
  EXPECT_EQ(cliffs_among({at_width(128, 1), at_width(256, 9, "gemm", "fp32")}), Strings());
}

TEST(Cliffs, ASmallerSizeThatTakesLongerGivesTheRatioOfTheTimes) {
  EXPECT_EQ(
      cliffs_among({at_width(1, 2), at_width(64, 1)}),
      Strings{"A cliff: fc of fp16/1 takes 2.0 times as long at width 1 as at 64; neither its "
              "engine nor its alignment explains that."});
}

TEST(Cliffs, ADisturbedTimeIsCountedAndShowsNone) {
  SweptVariant disturbed = at_width(256, 9);
  disturbed.layers[0].is_disturbed = true;
  EXPECT_EQ(cliffs_among({at_width(128, 1), disturbed, at_width(512, 4)}),
            Strings{"The search for cliffs left out 1 disturbed time."});
  EXPECT_EQ(cliffs_among({disturbed}), Strings());
}

TEST(Cliffs, IdenticalLayersAreOneCliff) {
  std::vector variants{at_width(128, 1), at_width(256, 9)};
  for (SweptVariant& variant : variants) {
    variant.layers.push_back(variant.layers.front());
    variant.layers.back().name = "twin";
  }
  EXPECT_EQ(cliffs_among(variants).size(), 1);
}

TEST(Cliffs, TheLowerOnesAreCounted) {
  std::vector<SweptVariant> variants;
  for (int width = 100; width < 114; ++width) {
    variants.push_back(at_width(width, width % 2 == 0 ? 1 : width));
  }
  const Strings cliffs = cliffs_among(variants);
  ASSERT_EQ(cliffs.size(), 6);
  EXPECT_EQ(cliffs.back(), "The sweep has 2 lower cliffs besides.");
}

}  // namespace
}  // namespace layer_bench::testing
