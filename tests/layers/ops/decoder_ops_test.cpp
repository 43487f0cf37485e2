#include <fmt/format.h>

#include <numbers>

#include "layers/ops/attention.h"
#include "layers/ops/grouped_dense.h"
#include "layers/ops/packing.h"
#include "tests/support/checks.h"
#include "tests/support/listed_values.h"

namespace layer_bench::testing {
namespace {

void expect_close(const Numbers& found, const Numbers& wanted) {
  ASSERT_EQ(found.size(), wanted.size());
  for (std::size_t i = 0; i < found.size(); ++i) EXPECT_NEAR(found[i], wanted[i], 1e-6) << i;
}

// With queries of 0, each result is the mean of the values that its query sees.
TEST(CachedAttention, EachQuerySeesItsOwnKeys) {
  const auto means = [](const std::string& more, const std::vector<Numbers>& further = {}) {
    std::vector<Numbers> inputs{{0, 0}, {1, 1, 1, 1}, {1, 3, 8, 20}};
    inputs.insert(inputs.end(), further.begin(), further.end());
    return output_of("op: attention, input: [[1, 1, 2, 1], [1, 1, 4, 1], [1, 1, 4, 1]], " + more,
                     inputs);
  };
  expect_close(means("causal: true"), {1, 2});
  expect_close(means("causal: true, align: end"), {4, 8});
  expect_close(means("causal: true, align: end, window: 2"), {5.5, 14});
  expect_close(means("causal: true, align: end, lengths: 3"), {2, 4});
  expect_close(means("sinks: true", {{std::log(4)}}), {4, 4});
  expect_close(means("page_size: 2, lengths: 3", {{3}, {2}, {1, 0}}), {29. / 3, 29. / 3});
}

TEST(CachedAttention, CapsItsScoresAndTakesLatentValuesFromItsKeys) {
  expect_close(output_of(fmt::format("op: attention, input: [[1, 1, 1, 1], [1, 1, 2, 1], [1, 1, 2, "
                                     "1]], softcap: {}",
                                     std::numbers::ln2),
                         {{1}, {0, 100}, {3, 9}}),
               {7});
  expect_close(output_of("op: attention, input: [[1, 1, 1, 2], [1, 1, 2, 2]], value_depth: 1",
                         {{0, 0}, {1, 50, 3, 70}}),
               {2});
}

TEST(CachedAttention, ADecodeStepReadsTheWholeCacheAndNoMore) {
  const std::string step =
      "op: attention, input: [[2, 8, 1, 64], [2, 2, 100, 64], [2, 2, 100, 64]], causal: true, "
      "align: end";
  constexpr std::int64_t kOfAKey = 2L * 2 * 64 * 4;
  constexpr std::int64_t kOfQueriesAndResults = 2L * 2 * 8 * 64 * 4;
  EXPECT_EQ(op_from(step)->cost().needed_bytes, (200 * kOfAKey) + kOfQueriesAndResults);
  EXPECT_EQ(op_from(step + ", window: 10")->cost().needed_bytes,
            (20 * kOfAKey) + kOfQueriesAndResults);
  const Cost ragged = op_from(step + ", lengths: [100, 7]")->cost();
  EXPECT_EQ(ragged.bytes(), (107 * kOfAKey) + kOfQueriesAndResults + 16);
  EXPECT_EQ(ragged.macs, 8 * 107 * 128);
}

TEST(CachedAttention, NeedsTheFlopsOfThePairsThatItSees) {
  Dice dice(31);
  for (int trial = 0; trial < 200; ++trial) {
    const std::int64_t queries = dice.between(1, 9);
    const std::string fields = fmt::format(
        "op: attention, input: [[2, 1, {0}, 1], [2, 1, 30, 1], [2, 1, 30, 1]], causal: true, "
        "align: {1}, window: {2}, lengths: [{3}, {4}]",
        queries, trial % 2 == 0 ? "start" : "end", dice.between(0, 12), dice.between(queries, 30),
        dice.between(queries, 30));
    const auto op = op_from(fields);
    std::int64_t pairs = 0;
    for (std::int64_t row = 0; row < 2 * queries; ++row) {
      const auto band = dynamic_cast<const Attention&>(*op).band_of(row / queries, row % queries);
      pairs += band.end - band.begin;
    }
    EXPECT_EQ(op->cost().needed_flops, pairs * (4 + 6)) << fields;
  }
}

TEST(GroupedDense, MovesOnlyTheExpertsThatAreUsed) {
  const Cost cost =
      op_from("op: grouped_dense, input: [2, 16], channels: 8, experts: 64, top_k: 2")->cost();
  EXPECT_EQ(cost.macs, 2 * 16 * 8);
  EXPECT_EQ(cost.params, 64 * 16 * 8);
  EXPECT_EQ(cost.bytes(), 4 * ((2 * 16) + (2 * 16 * 8) + 2 + (2 * 8)));
  EXPECT_EQ(output_of("op: grouped_dense, input: [2, 1], channels: 1, experts: 2, top_k: 2",
                      {{2, 3}, {10, 100}}),
            (Numbers{20, 300}));
}

TEST(GroupedDense, GivesAnExpertAtMostOneRowOfAToken) {
  Dice dice(32);
  for (int trial = 0; trial < 100; ++trial) {
    const std::int64_t tokens = dice.between(1, 40);
    const std::int64_t experts = dice.between(1, 20);
    const std::int64_t top_k = dice.between(1, experts);
    const auto op = op_from(
        fmt::format("op: grouped_dense, input: [{}, 4], channels: 4, experts: {}, top_k: {}",
                    tokens * top_k, experts, top_k));
    const Shape& starts = dynamic_cast<const GroupedDense&>(*op).starts();
    EXPECT_EQ(starts.back(), tokens * top_k);
    for (std::size_t i = 1; i < starts.size(); ++i) {
      EXPECT_GT(starts[i], starts[i - 1]);
      EXPECT_LE(starts[i] - starts[i - 1], tokens);
    }
  }
}

TEST(Rotary, TurnsPairsOfHalvesOrOfNeighbours) {
  const std::vector<Numbers> quarter_turn_of_the_first_pair{{1, 2, 3, 4, 5}, {0, 1}, {1, 0}};
  const std::string layer = "op: rotary, input: [1, 1, 5], depth: 4";
  EXPECT_EQ(output_of(layer, quarter_turn_of_the_first_pair), (Numbers{-3, 2, 1, 4, 5}));
  EXPECT_EQ(output_of(layer + ", interleaved: true", quarter_turn_of_the_first_pair),
            (Numbers{-2, 1, 3, 4, 5}));
}

TEST(Rotary, NormalisesAndTurnsQueriesAndKeysButNotValues) {
  const std::string layer =
      "op: rotary, input: [1, 1, 6], key_heads: 1, norm: true, epsilon: 1e-12";
  const std::vector<Numbers> inputs{{3, 3, -5, 5, 7, 8}, {0}, {1}, {1, 2, 3, 4}};
  expect_close(output_of(layer, inputs, 0), {-2, 1});
  expect_close(output_of(layer, inputs, 1), {-4, -3});
  expect_close(output_of(layer, inputs, 2), {7, 8});
}

TEST(DecoderOps, GateAndNormalise) {
  const double log_3 = std::log(3);
  expect_close(output_of("op: gated, input: [1, 4]", {{log_3, 0, 4, 9}}), {3 * log_3, 0});
  expect_close(output_of("op: gated, input: [1, 2], limit: 1", {{5, 7}}),
               {2 / (1 + std::exp(-1.702))});
  const std::string norm = "op: add_rms_norm, input: [[1, 2], [1, 2]], epsilon: 1e-12";
  expect_close(output_of(norm, {{1, -5}, {2, 2}, {1, 10}}), {1, -10});
  expect_close(output_of(norm, {{1, -5}, {2, 2}, {1, 10}}, 1), {3, -3});
}

TEST(PackedWeights, CountWithTheirScales) {
  constexpr std::int64_t kWeights = 256L * 512;
  for (const auto& [format, bytes] :
       {std::pair("int8", kWeights + (256L * 2)),
        std::pair("int4", (kWeights / 2) + (kWeights / 64)), std::pair("fp8", kWeights + 4),
        std::pair("fp8, group_size: [128, 128]", kWeights + 32),
        std::pair("mxfp8", kWeights * 33 / 32), std::pair("mxfp4", kWeights * 17 / 32),
        std::pair("nvfp4", kWeights * 9 / 16)}) {
    const Cost cost =
        op_from(std::string("op: dense, input: [1, 512], channels: 256, weights: ") + format,
                DType::kBf16)
            ->cost();
    EXPECT_EQ(cost.bytes(), bytes + (2L * (512 + 256))) << format;
    EXPECT_EQ(cost.params, kWeights);
  }
}

TEST(PackedWeights, HoldTheFirstOfTwoInTheLowHalf) {
  const std::string layer = "op: dense, input: [1, 2], channels: 1, weights: ";
  EXPECT_EQ(output_of(layer + "int4", {{1, 100}, {0x2F}, {0.5}}), Numbers{0.5 * (-1 + 200)});
  EXPECT_EQ(output_of(layer + "mxfp4", {{1, 100}, {0x3F}, {128}}), Numbers{2.0 * (-6 + 150)});
}

TEST(DecoderOps, NameWhatIsWrong) {
  const std::string attention =
      "op: attention, input: [[1, 1, 4, 8], [1, 1, 6, 8], [1, 1, 6, 8]], ";
  const std::string dense = "op: dense, input: [1, 65], channels: 8, weights: ";
  for (const auto& [fields, message] : std::vector<std::pair<std::string, std::string>>{
           {attention + "window: 2", "needs 'causal: true'"},
           {attention + "lengths: 7", "above the 6 keys"},
           {attention + "causal: true, align: end, lengths: 3", "as many keys as queries"},
           {dense + "int4", "even depth"},
           {dense + "int3", "did you mean"},
           {dense + "mxfp8, group_size: 64", "always 32"},
           {"op: grouped_dense, input: [3, 8], channels: 8, experts: 4, top_k: 2", "the 3 rows"},
           {"op: rotary, input: [1, 2, 10], heads: 3", "do not divide 10"},
           {"op: gated, input: [2, 7]", "must be even"}}) {
    EXPECT_TRUE(contains(op_error(fields), message));
  }
}

}  // namespace
}  // namespace layer_bench::testing
