#include "layers/fusion.h"
#include "support/text.h"
#include "tests/support/checks.h"
#include "tests/support/networks.h"

namespace layer_bench::testing {
namespace {

Network fused_from(const std::string& layers, const std::string& more = "") {
  return fused(
      network_from("inputs: {x: [1, 2, 6, 8], k: [1, 6, 2, 8], mask: [1, 1, 6, 6]}\nweights: "
                   "{gain: [8], shift: [8]}\n" +
                   more + "\nlayers: [" + layers + "]"));
}

std::string ops_after_fusing(const std::string& layers, const std::string& more = "") {
  Strings ops;
  for (const Layer& layer : fused_from(layers, more).layers) ops.push_back(layer.op->name());
  return join(ops, " ");
}

TEST(FusionPatterns, FindActivationsByTheirValues) {
  EXPECT_EQ(ops_after_fusing("{name: s, op: sigmoid}, {op: mul, from: [x, s]}"), "silu");
  EXPECT_EQ(
      ops_after_fusing("{op: div, scalar: 1.41421}, {op: erf}, {name: a, op: add, scalar: 1}, "
                       "{op: mul, from: [a, x]}, {op: mul, scalar: 0.5}"),
      "gelu");
  EXPECT_EQ(
      ops_after_fusing("{name: half, op: mul, scalar: 0.5}, {op: pow, from: x, scalar: 3}, "
                       "{name: c, op: mul, scalar: 0.044715}, {op: add, from: [x, c]}, "
                       "{op: mul, scalar: 0.797885}, {op: tanh}, {name: a, op: add, scalar: 1}, "
                       "{op: mul, from: [half, a]}"),
      "gelu_tanh");
  EXPECT_EQ(ops_after_fusing("{name: t, op: tanh}, {op: mul, from: [x, t]}"), "tanh mul");
  EXPECT_EQ(ops_after_fusing("{name: s, op: sigmoid}, {op: mul, from: [x, s]}", "outputs: [s]"),
            "sigmoid mul");
}

TEST(FusionPatterns, AnActivationInPiecesThenJoinsItsConv) {
  const Network network = fused_from(
      "{name: c, op: conv, channels: 2, kernel: 1}, {name: s, op: sigmoid}, {name: m, op: mul, "
      "from: [c, s]}");
  ASSERT_EQ(network.layers.size(), 1U);
  EXPECT_EQ(network.layers[0].names_of_parts(), (Strings{"c", "s", "m"}));
}

TEST(FusionPatterns, FindNormsWithTheirEpsilon) {
  const std::string root =
      "{op: reduce_mean, axis: -1}, {op: add, scalar: 1e-3}, {name: root, op: sqrt}, ";
  const Network rms = fused_from("{op: pow, scalar: 2}, " + root +
                                 "{name: r, op: pow, scalar: -1}, {name: n, op: mul, from: [x, "
                                 "r]}, {op: mul, from: [gain, n]}");
  ASSERT_EQ(rms.layers.size(), 1U);
  EXPECT_EQ(rms.layers[0].op->signature(),
            op_from("op: rms_norm, input: [1, 2, 6, 8], epsilon: 1e-3")->signature());
  const std::string centred =
      "{name: m, op: reduce_mean, axis: -1}, {name: d, op: sub, from: [x, m]}, {op: mul, from: [d, "
      "d]}, " +
      root +
      "{name: n, op: div, from: [d, root]}, {name: g, op: mul, from: [n, gain]}, "
      "{op: add, from: [g, shift]}";
  EXPECT_EQ(ops_after_fusing(centred), "layer_norm");
  EXPECT_EQ(fused_from(centred).layers[0].from, (Strings{"x", "gain", "shift"}));
  EXPECT_EQ(fused_from(replace_all(centred, "axis: -1", "axis: 1")).layers.size(), 9U) << "no rows";
}

TEST(FusionPatterns, FindAttentionWithItsScaleAndItsMask) {
  const std::string before =
      "{name: keys, op: transpose, from: k, axes: [0, 2, 3, 1]}, {name: s, op: matmul, from: [x, "
      "keys]}, ";
  const std::string after = ", {name: p, op: softmax}, {name: y, op: matmul, from: [p, x]}";
  const Network network =
      fused_from(before + "{name: t, op: div, scalar: 4}, {op: add, from: [t, mask]}" + after);
  ASSERT_EQ(layer_names(network), (Strings{"keys", "y"}));
  EXPECT_EQ(network.layers[0].op->output().shape, (Shape{1, 2, 6, 8}));
  EXPECT_EQ(network.layers[1].from, (Strings{"x", "keys", "x", "mask"}));
  EXPECT_EQ(value_of(network.layers[1].op->attributes(), "scale"), 0.25);
  EXPECT_EQ(ops_after_fusing(before + "{op: add, from: [s, mask]}, {op: div, scalar: 4}" + after),
            "transpose mul attention")
      << "the mask is scaled too";
  EXPECT_EQ(ops_after_fusing(
                before + "{name: t, op: add, from: [s, mask]}, {op: add, from: [mask, t]}" + after),
            "transpose add attention");
  EXPECT_EQ(ops_after_fusing(before + "{op: where, from: [mask, least, s]}" + after,
                             "constants: {least: [1]}"),
            "transpose mul attention");
}

TEST(FusionPatterns, ALayerThatIsMarkedIsAlwaysFused) {
  const Network network = network_from(
      "inputs: {x: [2, 8]}\nlayers: [{op: dense, channels: 8}, {op: relu, fused: true}, {op: "
      "tanh}]");
  EXPECT_EQ(fused(network, Fusion::kMarked).layers.size(), 2U);
  EXPECT_EQ(fused(network, Fusion::kAll).layers.size(), 1U);
}

}  // namespace
}  // namespace layer_bench::testing
