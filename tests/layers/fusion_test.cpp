#include "layers/fusion.h"

#include "support/text.h"
#include "tests/support/checks.h"
#include "tests/support/networks.h"

namespace layer_bench::testing {
namespace {

// Each layer's parts, as "conv+bn+relu".
Strings chains_of(const std::string& layers,
                  const std::string& header = "inputs: {x: [1, 8, 6, 6]}") {
  Strings chains;
  for (const Layer& layer : fused(network_from(header + "\nlayers: [" + layers + "]")).layers) {
    chains.push_back(layer.parts.empty() ? layer.name
                                         : join(layer_names({.layers = layer.parts}), "+"));
  }
  return chains;
}

std::string conv_and(const std::string& layers) {
  return "{name: c, op: conv, channels: 8, kernel: 1}, " + layers;
}

TEST(Fusion, TakesBiasNormActivationAndResidualInEitherOrder) {
  EXPECT_EQ(chains_of(conv_and("{name: b, op: bias}, {name: n, op: batchnorm}, {name: s, op: add, "
                               "from: [n, x]}, {name: r, op: relu}")),
            Strings{"c+b+n+s+r"});
  EXPECT_EQ(chains_of(conv_and("{name: r, op: silu}, {name: s, op: add, from: [x, r]}")),
            Strings{"c+r+s"});
}

TEST(Fusion, StopsWhereTheResultWouldChange) {
  EXPECT_EQ(chains_of(conv_and("{name: r, op: relu}, {name: n, op: batchnorm}")),
            (Strings{"c+r", "n"}));
  EXPECT_EQ(chains_of(conv_and("{name: r, op: relu}, {name: t, op: tanh, from: c}")),
            (Strings{"c", "r", "t"}));
  EXPECT_EQ(chains_of(conv_and("{name: s, op: add, from: [c, c]}")), (Strings{"c", "s"}));
  EXPECT_EQ(chains_of(conv_and("{name: r, op: relu, dtype: fp16}")), (Strings{"c", "r"}));
  EXPECT_EQ(
      chains_of(conv_and("{name: s, op: add, from: [c, x]}, {name: t, op: add, from: [s, x]}")),
      (Strings{"c+s", "t"}));
  EXPECT_EQ(chains_of(conv_and("{name: s, op: add, from: [c, x]}"),
                      "dtype: int8\ninputs: {x: [1, 8, 6, 6]}"),
            (Strings{"c", "s"}));
}

TEST(Fusion, KeepsWhatTheNetworkGivesOut) {
  EXPECT_EQ(chains_of(conv_and("{name: b, op: bias}, {name: r, op: relu}"),
                      "inputs: {x: [1, 8, 6, 6]}\noutputs: [b]"),
            (Strings{"c+b", "r"}));
}

TEST(Fusion, FoldsIntoADenseLayerOnlyWhatRunsAlongItsChannels) {
  const std::string header = "inputs: {x: [1, 4, 4]}\nweights: {row: [4], column: [4, 1]}";
  const std::string dense = "{name: d, op: dense, channels: 4}, ";
  EXPECT_EQ(chains_of(dense + "{name: s, op: add, from: [row, d]}", header), Strings{"d+s"});
  EXPECT_EQ(chains_of(dense + "{name: s, op: add, from: [d, column]}", header),
            (Strings{"d", "s"}));
  EXPECT_EQ(chains_of(dense + "{name: b, op: bias}", header), (Strings{"d", "b"}));
}

TEST(Fusion, LeavesResNet50ItsConvsAndTheirArithmetic) {
  const Network given = shipped_network("resnet50");
  const Network network = fused(given);
  const auto macs_of = [](const Network& each) {
    std::int64_t macs = 0;
    for (const Layer& layer : each.layers) macs += layer.op->cost().macs;
    return macs;
  };
  EXPECT_EQ(network.layers.size(), 53 + 4) << "two pools, a view and the classifier";
  EXPECT_EQ(macs_of(network), macs_of(given));

  const Layer& joined = network.layers.at(5);
  EXPECT_EQ(joined.name, "layer1.0.expand.conv") << "it comes after the shortcut, which it adds";
  EXPECT_EQ(joined.from.back(), network.layers.at(4).output_name(0));
  EXPECT_EQ(Value(joined.op->attributes())["then"].text(), "[add,relu]");
  const std::int64_t outputs = 256 * 56 * 56;
  EXPECT_EQ(joined.op->cost().flops, ((2 * 64) + 3) * outputs);
  EXPECT_EQ(joined.op->cost().read_bytes, 4 * ((64 * 56 * 56) + (256 * 65) + outputs));
}

}  // namespace

}  // namespace layer_bench::testing
