#include <numbers>
#include <numeric>

#include "benchmarks/measure/seeded_inputs.h"
#include "tests/support/checks.h"
#include "tests/support/listed_values.h"

namespace layer_bench::testing {
namespace {

Numbers seeded(const Op& op, std::size_t input) {
  Numbers values(op.inputs()[input].elements());
  for (std::int64_t i = 0; i < std::ssize(values); ++i) values[i] = SeededInputs(op).at(input, i);
  return values;
}

double dot(const Numbers& left, const Numbers& right) {
  EXPECT_EQ(left.size(), right.size());
  return std::inner_product(left.begin(), left.end(), right.begin(), 0.0);
}

// For a layer y(x, w) that is linear in each, <y, dy> = <x, dx> = <w, dw>.
TEST(Gradients, AreTheAdjointsOfTheForwardPass) {
  for (const std::string fields :
       {"op: conv, input: [2, 4, 7, 6], channels: 6, kernel: [3, 2], stride: 2, pad: [1, [0, 2]], "
        "groups: 2",
        "op: conv, input: [1, 2, 11], channels: 3, kernel: 3, dilation: 2, stride: 3",
        "op: dense, input: [2, 3, 5], channels: 4"}) {
    const auto forward = op_from(fields);
    const Numbers data = seeded(*forward, 0);
    const Numbers weights = seeded(*forward, 1);
    const Numbers gradient = seeded(*op_from(fields + ", pass: backward_data"), 0);
    const double expected = dot(output_of(fields, {data, weights}), gradient);
    EXPECT_NEAR(dot(output_of(fields + ", pass: backward_data", {gradient, weights}), data),
                expected, 1e-12);
    EXPECT_NEAR(dot(output_of(fields + ", pass: backward_weights", {gradient, data}), weights),
                expected, 1e-12);
    EXPECT_EQ(op_from(fields + ", pass: backward_weights")->cost().macs, forward->cost().macs);
  }
}

TEST(Gradients, MustWriteAllOfTheirOutputButNeedNotReadWhatAStrideSkips) {
  const std::string layer = "op: conv, input: [1, 1, 8], channels: 1, kernel: 1, stride: 2, pass: ";
  EXPECT_EQ(op_from(layer + "backward_data")->cost().needed_bytes, 4 * (4 + 1 + 8));
  EXPECT_EQ(op_from(layer + "backward_weights")->cost().needed_bytes, 4 * (4 + 4 + 1));
}

TEST(IndexTypes, RefuseAScalarThatWouldOverflowThem) {
  EXPECT_FALSE(op_from("op: mul, input: [4], scalar: 100000000", DType::kInt32)->stays_in_range());
  EXPECT_TRUE(op_from("op: mul, input: [4], scalar: 100000000", DType::kInt64)->stays_in_range());
}

TEST(Gradients, APassIsSweptAndNamedAndOtherOpsSayThatTheyHaveNone) {
  Sweep sweep = sweep_of(
      "inputs: {x: [2, 8]}\nlayers: [{op: dense, channels: 3}, {op: relu}, {op: dense, channels: "
      "5}]");
  sweep.set("pass", {"forward", "backward_weights"});
  const std::vector<Case> cases = cases_of(variants_of(sweep));
  ASSERT_EQ(cases.size(), 6U);
  EXPECT_TRUE(cases[0].name.ends_with("/b2"));
  EXPECT_TRUE(cases[3].name.ends_with("/b2/pass:backward_weights"));
  EXPECT_TRUE(contains(cases[4].op().why_missing(), "only conv and dense"));
  EXPECT_EQ(cases[5].op().output().shape, (Shape{5, 3}));
}

TEST(Attention, WeighsTheValuesThatEachQuerySees) {
  const std::string layer =
      "op: attention, scale: 1, input: [[1, 2, 2, 1], [1, 1, 2, 1], [1, 1, 2, 1]";
  const std::vector<Numbers> inputs{
      {0, 0, std::numbers::ln2, std::numbers::ln2}, {0, 1}, {3, 9}, {0, -1000}};
  EXPECT_DOUBLE_EQ(output_of(layer + "]", inputs).at(2), 7);
  EXPECT_EQ(output_of(layer + "], causal: true", inputs).at(0), 3);
  EXPECT_EQ(output_of(layer + "], causal: true", inputs).at(1), 6);
  EXPECT_EQ(output_of(layer + ", [2]]", inputs), (Numbers{3, 3, 3, 3}));
}

TEST(Attention, CountsAllItsProductsButNeedsOnlyThoseThatAreSeen) {
  const Cost cost =
      op_from("op: attention, causal: true, input: [[2, 4, 8, 16], [2, 2, 8, 16], [2, 2, 8, 32]]")
          ->cost();
  EXPECT_EQ(cost.macs, 2 * 4 * 8 * 8 * (16 + 32));
  EXPECT_EQ(cost.needed_flops * 64, cost.flops * 36);
}

TEST(Pools, TakeADilationAndMayCountTheirPadding) {
  EXPECT_EQ(output_of("op: max_pool, input: [1, 1, 4], kernel: 2, stride: 1, dilation: 2",
                      {{1, 9, 2, 3}}),
            (Numbers{2, 9}));
  EXPECT_EQ(output_of("op: avg_pool, input: [1, 1, 4], kernel: 3, stride: 2, pad: 1, ceil: true, "
                      "count_pad: true",
                      {{3, 3, 3, 6}}),
            (Numbers{2, 4, 3}));
}

TEST(Copies, PadPickRepeatAndReverse) {
  const Numbers three{1, 2, 3};
  const auto padded = [&](const std::string& more) {
    return output_of("op: pad, input: [3], axis: 0, after: 1, " + more, {three});
  };
  EXPECT_EQ(padded("before: -1, value: 7"), (Numbers{2, 3, 7}));
  EXPECT_EQ(padded("before: 2, mode: edge"), (Numbers{1, 1, 1, 2, 3, 3}));
  EXPECT_EQ(padded("before: 2, mode: wrap"), (Numbers{2, 3, 1, 2, 3, 1}));
  EXPECT_EQ(output_of("op: gather, input: [[3], [2]]", {three, {-1, 0}}), (Numbers{3, 1}));
  EXPECT_EQ(output_of("op: expand, input: [2, 1], shape: [2]", {three}), (Numbers{1, 1, 2, 2}));
  EXPECT_EQ(output_of("op: slice, input: [3], axis: 0, step: -1", {three}), (Numbers{3, 2, 1}));
  EXPECT_NE(op_from("op: slice, input: [3], axis: 0, step: -1")->signature(),
            op_from("op: slice, input: [3], axis: 0")->signature());
}

TEST(Gather, ReadsOnlyTheRowsThatItPicks) {
  EXPECT_EQ(op_from("op: gather, input: [[30000, 100], [2, 5]]")->cost().read_bytes,
            (10 * 100 * 4) + (10 * 8));
}

TEST(Reduce, FoldsItsAxes) {
  const Numbers six{1, 2, 3, 4, 5, 6};
  EXPECT_EQ(output_of("op: reduce_sum, input: [2, 3], axis: 0", {six}), (Numbers{5, 7, 9}));
  EXPECT_EQ(output_of("op: reduce_min, input: [2, 3], axis: -1, keep: false", {six}),
            (Numbers{1, 4}));
  EXPECT_EQ(output_of("op: reduce_max, input: [2, 3], keep: false", {six}), (Numbers{6}));
}

TEST(ModelOps, SayWhatDoesNotFit) {
  for (const auto& [fields, cause] : std::vector<std::pair<const char*, const char*>>{
           {"op: attention, input: [[1, 3, 2, 8], [1, 2, 2, 8], [1, 2, 2, 8]]",
            "where G divides H"},
           {"op: attention, input: [[1, 1, 2, 8], [1, 1, 2, 8], [1, 1, 2, 8], [5, 1, 1, 2]]",
            "the mask 5x1x1x2"},
           {"op: group_norm, input: [1, 6, 4], groups: 4", "must divide the 6 channels"},
           {"op: pad, input: [3], axis: 0, before: 3, mode: reflect", "can reflect only"},
           {"op: pad, input: [3], axis: 0, before: -3", "crops the whole input"},
           {"op: resize, input: [1, 1, 4]", "either a 'size' or a 'scale'"},
           {"op: resize, input: [1, 1, 4], scale: 0.1", "leaves no output"},
           {"op: resize, input: [1, 1, 4], size: 2, mode: cubic", "unknown mode 'cubic'"},
           {"op: reduce_sum, input: [2, 3], axis: [1, -1]", "names an axis twice"},
           {"op: slice, input: [3], axis: 0, step: 0", "cannot be 0"},
           {"op: cast, input: [3], to: fp17", "unknown dtype 'fp17'"},
           {"op: relu, input: [3], calls: 0", "must be at least 1"},
           {"op: unsupported, input: [3]", "'type' is missing"}}) {
    EXPECT_TRUE(contains(input_error([&] { op_from(fields); }), cause));
  }
}

Cost total_of(const Network& network, const std::string& module = "") {
  Cost total;
  for (const Layer& layer : network.layers) {
    if (!layer.module.starts_with(module)) continue;
    total.params += layer.op->cost().params;
    total.macs += layer.op->cost().macs;
  }
  return total;
}

TEST(ShippedTransformers, HaveTheCountsOfTheirModels) {
  // As Hugging Face's BertModel has, and as PyTorch's flop counter gives for it.
  EXPECT_EQ(total_of(shipped_network("bert_base")).params, 109'482'240);
  EXPECT_EQ(total_of(shipped_network("bert_base")).macs, 11'174'215'680);

  constexpr std::int64_t kWeights = 4096LL * ((2 * 4096) + (2 * 1024) + (3 * 14336));
  const Network llama = shipped_network("llama_layer", {.batch = 2, .params = {{"length", 100}}});
  EXPECT_EQ(total_of(llama, "prefill").macs, 2LL * 100 * (kWeights + (2LL * 100 * 4096)));
  EXPECT_EQ(total_of(llama, "decode").macs, 2 * (kWeights + (2LL * 101 * 4096)));
}

}  // namespace
}  // namespace layer_bench::testing
