#include <cstdlib>

#include "results/run.h"
#include "tests/support/checks.h"
#include "tests/support/networks.h"
#include "tests/support/scratch.h"

namespace layer_bench::testing {
namespace {

struct Published {
  const char* name;
  std::size_t layers;
  std::int64_t params;
  std::int64_t macs;
  int convs;
};

class ShippedNetwork : public ::testing::TestWithParam<Published> {};

TEST_P(ShippedNetwork, HasThePublishedTotals) {
  const Network network = shipped_network(GetParam().name);
  Published found{.layers = network.layers.size()};
  for (const Layer& layer : network.layers) {
    found.params += layer.op->cost().params;
    found.macs += layer.op->cost().macs;
    if (layer.op->name() == "conv") ++found.convs;
    EXPECT_TRUE(layer.op->name() == "conv" || !contains(layer.name, "conv")) << layer.name;
  }
  EXPECT_EQ(found.layers, GetParam().layers);
  EXPECT_EQ(found.params, GetParam().params);
  EXPECT_EQ(found.macs, GetParam().macs);
  EXPECT_EQ(found.convs, GetParam().convs);
}

// The corpus lists each layer as computed by other means: index, name, type, input, output, kernel,
// stride, pad, dilation, groups, bias, params, MACs.
TEST_P(ShippedNetwork, MatchesTheCorpusLayerForLayer) {
  const char* corpus = std::getenv("LAYER_BENCH_CORPUS");
  if (corpus == nullptr) GTEST_SKIP() << "LAYER_BENCH_CORPUS is not set";
  const Strings lines =
      split(read_file(std::string(corpus) + "/truth/" + GetParam().name + ".tsv"));
  const Network network = shipped_network(GetParam().name);
  ASSERT_EQ(lines.size(), 1 + network.layers.size());
  for (std::size_t i = 0; i < network.layers.size(); ++i) {
    const Strings truth = split(lines[i + 1], '\t');
    const Op& op = *network.layers[i].op;
    EXPECT_EQ((Strings{network.layers[i].source_name, shape_text(op.input().shape),
                       shape_text(op.output().shape), std::to_string(op.cost().params),
                       std::to_string(op.cost().macs)}),
              (Strings{truth.at(1), truth.at(3), truth.at(4), truth.at(11), truth.at(12)}));
    if (op.name() != "conv") continue;
    const auto square = [&](int column) { return "[" + truth[column] + "," + truth[column] + "]"; };
    EXPECT_EQ((Strings{field_text(op.attributes(), "kernel"), field_text(op.attributes(), "stride"),
                       field_text(op.attributes(), "pad"), field_text(op.attributes(), "groups")}),
              (Strings{square(5), square(6), square(7), truth[9]}));
  }
}

INSTANTIATE_TEST_SUITE_P(Each, ShippedNetwork,
                         ::testing::Values(Published{"mobilenet_v1_0.5", 84, 1'331'592, 149'497'088,
                                                     27},
                                           Published{"vgg19", 62, 143'667'240, 19'632'062'464, 19}),
                         [](const auto& test) { return replace_all(test.param.name, ".", "_"); });

}  // namespace
}  // namespace layer_bench::testing
