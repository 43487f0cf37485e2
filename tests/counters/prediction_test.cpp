#include <fmt/format.h>

#include <cmath>

#include "counters/prediction/predictor.h"
#include "counters/roofline/gpu_peaks.h"
#include "tests/support/checks.h"
#include "tests/support/networks.h"

namespace layer_bench::testing {
namespace {

constexpr auto kLargeProduct = "op: dense, input: [4096, 4096], channels: 4096";
constexpr auto kRanges = "range: [0.5, 2], borrowed_range: [0.25, 4]";
constexpr Prediction kNone{NAN, NAN, NAN};  // with which every comparison fails

std::optional<Prediction> predicted_on(const DeviceDescription& gpu, const std::string& fields,
                                       DType dtype = DType::kBf16) {
  return Predictor(gpu).predict(*op_from(fields, dtype), {});
}

Predictor h100_with(const std::string& timing) {
  const yaml::Node file = yaml::parse("timing: " + timing, "gpu.yaml");
  return Predictor(shipped_gpu("h100"), &file);
}

double width_of(const std::optional<Prediction>& prediction) {
  return prediction.value_or(kNone).high / prediction.value_or(kNone).low;
}

TEST(Prediction, OfAMapIsALaunchAndItsBytesAtAShareOfTheBandwidth) {
  const Predictor predictor =
      h100_with(fmt::format("{{map: {{launch_us: 3, memory_share: 0.5, {}}}}}", kRanges));
  const Prediction relu =
      predictor.predict(*op_from("op: relu, input: [1000000]"), {}).value_or(kNone);
  const double seconds = 3e-6 + (8e6 / (0.5 * 3352.32e9));
  EXPECT_NEAR(relu.time, seconds, 1e-12);
  EXPECT_NEAR(relu.low, seconds / 2, 1e-12);
  EXPECT_NEAR(relu.high, seconds * 2, 1e-12);
  // No copy was measured, so a map only stands in for it.
  const auto copy = predictor.predict(*op_from("op: transpose, input: [8, 8], perm: [1, 0]"), {});
  EXPECT_NEAR(width_of(copy), 16, 1e-6);
}

TEST(Prediction, OfAProductRisesByAWholeWave) {
  const TimeModel model(shipped_gpu("h100"), gpu_peaks(shipped_gpu("h100")));
  const auto seconds_for = [&](double blocks) {
    const Tiling tiling{
        .blocks = blocks, .mean_steps = 4096, .most_steps = 4096, .flops_per_step = 32768};
    return model.seconds_of({.math_type = DType::kBf16, .tilings = {tiling}}, {});
  };
  EXPECT_DOUBLE_EQ(seconds_for(1), seconds_for(132));
  EXPECT_DOUBLE_EQ(seconds_for(133), 2 * seconds_for(132));
}

TEST(Prediction, LiesInItsRangeAndOverTheFloorForAnyShape) {
  Dice dice(23);
  const auto size = [&] { return dice.between(1, std::int64_t{1} << dice.between(1, 12)); };
  for (const char* name : {"t4", "a100", "l40s", "h100", "b300"}) {
    const Peaks peaks = gpu_peaks(shipped_gpu(name));
    const Predictor predictor(shipped_gpu(name));
    for (int trial = 0; trial < 30; ++trial) {
      const std::string fields = Strings{
          fmt::format("op: dense, input: [{}, {}], channels: {}", size(), size(), size()),
          fmt::format("op: conv, input: [2, {}, 9, 9], channels: {}, kernel: 3", size(), size()),
          fmt::format("op: layer_norm, input: [{}, {}]", size(), size()),
          fmt::format("op: relu, input: [{}, {}, 8]", size(), size())}[trial % 4];
      const auto op = op_from(fields, trial % 3 == 0 ? DType::kFp32 : DType::kFp16);
      const Cost cost = op->cost();
      const Prediction found = predictor.predict(*op, {.is_transform = false}).value_or(kNone);
      EXPECT_GE(found.low, peaks.floor_seconds(static_cast<double>(cost.needed_flops), op->dtype(),
                                               cost.needed_bytes, cost.write_bytes))
          << name << fields;
      EXPECT_TRUE(found.low <= found.time && found.time <= found.high) << name << fields;
      EXPECT_GT(found.time, 1e-6) << name << fields;
    }
  }
}

TEST(Prediction, IsUnderTheFloorOnlyForAnEngineThatDoesFewerFlops) {
  const Predictor predictor = h100_with(fmt::format("{{conv_fp32: {{{}}}}}", kRanges));
  const auto conv = op_from("op: conv, input: [64, 512, 56, 56], channels: 512, kernel: 3, pad: 1");
  const double floor = static_cast<double>(conv->cost().needed_flops) / 66.91e12;
  EXPECT_LT(predictor.predict(*conv, {.is_transform = true}).value_or(kNone).time, floor / 2);
  EXPECT_GE(predictor.predict(*conv, {.is_transform = false}).value_or(kNone).low, floor);
  EXPECT_GE(predictor.predict(*conv, {}).value_or(kNone).low, floor);
}

TEST(Prediction, AGpuWithNoDataTakesThatOfItsArchitectureWithAWiderRange) {
  const auto own = predicted_on(shipped_gpu("h100"), kLargeProduct);
  DeviceDescription other = shipped_gpu("h100");
  other.name = "Another Hopper";
  EXPECT_NEAR(predicted_on(other, kLargeProduct).value_or(kNone).time, own.value_or(kNone).time,
              1e-12);
  EXPECT_GT(width_of(predicted_on(other, kLargeProduct)), width_of(own));
  other.gpu.multiprocessors /= 2;
  EXPECT_NEAR(predicted_on(other, kLargeProduct).value_or(kNone).time / own.value_or(kNone).time, 2,
              0.15);
}

TEST(Prediction, ThinEvidenceGivesAWiderRange) {
  const auto conv = predicted_on(shipped_gpu("b200"),
                                 "op: conv, input: [8, 256, 56, 56], channels: 256, kernel: 3");
  EXPECT_GT(width_of(conv), 2 * width_of(predicted_on(shipped_gpu("b200"), kLargeProduct)));
}

TEST(Prediction, OfAThinFp32ProductIsNearItsBytesWithAWiderRange) {
  const auto with_rows = [](int rows) {
    return predicted_on(shipped_gpu("h100"),
                        fmt::format("op: matmul, input: [[512, {}, 1024], [512, 1024, 128]]", rows),
                        DType::kFp32);
  };
  const double reading = 512.0 * 1024 * 128 * 4 / 3352.32e9;
  EXPECT_LT(with_rows(1).value_or(kNone).time, 1.3 * reading);
  EXPECT_GT(width_of(with_rows(32)), width_of(with_rows(512)));
}

TEST(Prediction, OfUnfusedAttentionCountsItsScores) {
  const auto op =
      op_from("op: attention, input: [[8, 16, 2048, 64], [8, 16, 2048, 64], [8, 16, 2048, 64]]",
              DType::kFp16);
  const Predictor predictor(shipped_gpu("h100"));
  const double scores_there_and_back = 4 * (8.0 * 16 * 2048 * 2048 * 2) / 3352.32e9;
  EXPECT_LT(predictor.predict(*op, {}).value_or(kNone).time, scores_there_and_back);
  EXPECT_GT(predictor.predict(*op, {.name = "cublasLt+layer_bench:attention_weights+cublasLt"})
                .value_or(kNone)
                .time,
            scores_there_and_back);
}

TEST(Prediction, OfAPoolGrowsWithItsWindow) {
  const auto with_window = [](int side) {
    const std::string fields = fmt::format(
        "op: max_pool, input: [32, 256, 40, 40], stride: 1, kernel: {}, pad: {}", side, side / 2);
    return predicted_on(shipped_gpu("h100"), fields).value_or(kNone).time;
  };
  EXPECT_GT(with_window(13), 3 * with_window(3));
}

TEST(Prediction, OneFittedFamilyGivesNoOthersToAGenerationWithNoData) {
  const yaml::Node file = yaml::parse(fmt::format("timing: {{map: {{{}}}}}", kRanges), "gpu.yaml");
  const Predictor predictor(shipped_gpu("rtx5090"), &file);
  EXPECT_TRUE(predictor.predict(*op_from("op: relu, input: [1000]"), {}));
  EXPECT_FALSE(predictor.predict(*op_from(kLargeProduct, DType::kBf16), {}));
}

TEST(Prediction, IsAbsentWithNoEvidence) {
  EXPECT_FALSE(predicted_on(shipped_gpu("h100"), "op: softmax, input: [1, 150000]"));
  EXPECT_FALSE(predicted_on(shipped_gpu("rtx5090"), kLargeProduct));
  EXPECT_FALSE(predicted_on(shipped_gpu("t4"), kLargeProduct));  // which has no bf16
  EXPECT_FALSE(predicted_on(shipped_gpu("h100"), kLargeProduct, DType::kFp64));
  EXPECT_FALSE(predicted_on(shipped_gpu("h100"), std::string(kLargeProduct) + ", weights: int4"));
  EXPECT_FALSE(predicted_on(shipped_gpu("h100"), "op: topk, input: [8, 1000], k: 5"));
}

TEST(Prediction, NamesAMistakeInTheConstants) {
  for (const auto& [timing, message] :
       {std::pair(fmt::format("{{maps: {{{}}}}}", kRanges), "did you mean 'map'"),
        {fmt::format("{{map: {{launch_ms: 1, {}}}}}", kRanges), "did you mean 'launch_us'"},
        {fmt::format("{{map: {{memory_share: 0, {}}}}}", kRanges), "a number above 0"},
        {fmt::format("{{map: {{memory_share: 85, {}}}}}", kRanges), "at most 1"},
        {fmt::format("{{map: {{rows: many, {}}}}}", kRanges), "a number above 0"},
        {"{map: {range: [2, 3], borrowed_range: [0.5, 2]}}", "must hold the factor 1"},
        {"{map: {range: [0.5], borrowed_range: [0.5, 2]}}", "two factors"}}) {
    const std::string error = input_error([&] { h100_with(timing); });
    EXPECT_TRUE(contains(error, message));
    EXPECT_TRUE(contains(error, "gpu.yaml:1:"));
  }
}

}  // namespace
}  // namespace layer_bench::testing
