#include <cmath>

#include "layers/ops/elementwise.h"
#include "tests/support/checks.h"
#include "tests/support/listed_values.h"
#include "tests/support/networks.h"

namespace layer_bench::testing {
namespace {

TEST(Indexing, GathersElementsAndSlices) {
  EXPECT_EQ(output_of("op: gather_elements, input: [[2, 3], [2, 2]], axis: 1",
                      {{1, 2, 3, 4, 5, 6}, {2, 0, -1, 1}}),
            (Numbers{3, 1, 6, 5}));
  EXPECT_EQ(
      output_of("op: gather_nd, input: [[2, 2, 2], [1, 2]]", {{0, 1, 2, 3, 4, 5, 6, 7}, {1, 0}}),
      (Numbers{4, 5}));
  EXPECT_EQ(output_of("op: gather_nd, input: [[2, 3], [2, 1]], batch_dims: 1",
                      {{1, 2, 3, 4, 5, 6}, {2, 0}}),
            (Numbers{3, 4}));
  EXPECT_TRUE(contains(op_error("op: gather_nd, input: [[2, 3], [4, 3]]"), "do not fit the data"));
}

TEST(Indexing, ScattersOverACopy) {
  EXPECT_EQ(output_of("op: scatter_nd, input: [[3, 2], [1, 1], [1, 2]]",
                      {{1, 2, 3, 4, 5, 6}, {-2}, {8, 9}}),
            (Numbers{1, 2, 8, 9, 5, 6}));
  EXPECT_EQ(output_of("op: scatter_elements, input: [[2], [3], [3]], reduction: add",
                      {{1, 2}, {1, 1, 0}, {10, 20, 30}}),
            (Numbers{31, 32}));
  EXPECT_EQ(output_of("op: nonzero, input: [2, 3], count: 3", {{0, 7, 0, 0, 0, 1}}),
            (Numbers{0, 1, 0, 1, 2, 0}));
}

TEST(Ranking, PutsTheEarlierFirstInATieAndNanOnTop) {
  const Numbers line{2, 5, NAN, 5, 1};
  EXPECT_EQ(output_of("op: topk, input: [5], k: 3", {line}, 1), (Numbers{2, 1, 3}));
  EXPECT_EQ(output_of("op: sort, input: [5]", {line}, 1), (Numbers{4, 0, 1, 3, 2}));
  EXPECT_EQ(output_of("op: topk, input: [5], k: 2, largest: false", {line}), (Numbers{1, 2}));
  EXPECT_EQ(output_of("op: argmax, input: [2, 2], axis: 0, last: true", {{1, 4, 1, 3}}),
            (Numbers{1, 0}));
  EXPECT_TRUE(contains(op_error("op: topk, input: [5], k: 6"), "its axis has 5"));
}

TEST(Patterns, FollowFromTheirPlaces) {
  EXPECT_EQ(output_of("op: roll, input: [4], axis: 0, shift: 1", {{1, 2, 3, 4}}),
            (Numbers{4, 1, 2, 3}));
  EXPECT_EQ(output_of("op: tile, input: [2, 1], repeats: [2, 2]", {{1, 2}}),
            (Numbers{1, 1, 2, 2, 1, 1, 2, 2}));
  EXPECT_EQ(output_of("op: triu, input: [2, 3], diagonal: 1", {{1, 2, 3, 4, 5, 6}}),
            (Numbers{0, 2, 3, 0, 0, 6}));
  EXPECT_EQ(output_of("op: arange, input: [3], start: 5, step: -2", {}), (Numbers{5, 3, 1}));
  EXPECT_EQ(output_of("op: cumsum, input: [3], exclusive: true, reverse: true", {{1, 2, 3}}),
            (Numbers{5, 3, 0}));
}

TEST(Elementwise, NanToNumStaysWithinItsDtype) {
  const auto op = op_from("op: nan_to_num, input: [2]", DType::kFp16);
  EXPECT_EQ(dynamic_cast<const Elementwise&>(*op).constants()[0], 65504);
  EXPECT_EQ(output_of("op: nan_to_num, input: [2]", {{NAN, -HUGE_VAL}}), (Numbers{0, -FLT_MAX}));
}

TEST(Einsum, CountsOnlyItsProductsMacs) {
  EXPECT_EQ(
      output_of(R"(op: einsum, input: [[2, 2], [2]], equation: "ij,j")", {{1, 2, 3, 4}, {10, 1}}),
      (Numbers{12, 34}));
  EXPECT_EQ(output_of(R"(op: einsum, input: [2, 2], equation: "ii->")", {{1, 2, 3, 4}}),
            Numbers{5});
  EXPECT_EQ(op_from(R"(op: einsum, input: [[2, 3, 4], [2, 5, 4]], equation: "bqd,bkd->bqk")")
                ->cost()
                .macs,
            120);
  EXPECT_EQ(output_of(R"(op: einsum, input: [[1, 2], [2, 2], [2]], equation: "ab,bc,c->a")",
                      {{1, 2}, {1, 2, 3, 4}, {10, 1}}),
            Numbers{80});
  EXPECT_TRUE(
      contains(op_error(R"(op: einsum, input: [[2, 3], [4]], equation: "ij,j")"), "sizes 3 and 4"));
}

TEST(Recurrent, HasPyTorchsWeightsAndFormulas) {
  const Cost cost = op_from("op: lstm, input: [3, 7, 5], channels: 4, bidirectional: true")->cost();
  EXPECT_EQ(cost.params, 2 * 16 * (5 + 4 + 2));
  EXPECT_EQ(cost.macs, 3 * 7 * 2 * 16 * (5 + 4));
  // Both gates are a half, so the new state is the mean of the old one and tanh(x + 2 old / 2).
  const Numbers states = output_of("op: gru, input: [1, 2, 1], channels: 1, bias: false",
                                   {{1, 0}, {0, 0, 1, 0, 0, 2}});
  const double first = std::tanh(1.0) / 2;
  EXPECT_DOUBLE_EQ(states.at(0), first);
  EXPECT_DOUBLE_EQ(states.at(1), (first + std::tanh(first)) / 2);
}

}  // namespace
}  // namespace layer_bench::testing
