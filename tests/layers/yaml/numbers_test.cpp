#include "benchmarks/cases/lists.h"
#include "tests/support/checks.h"
#include "tests/support/networks.h"
#include "tests/support/scratch.h"

// Numbers and commas, as people type them.
namespace layer_bench::testing {
namespace {

TEST(Fractions, AreFractionsInRealValuedAttributes) {
  EXPECT_EQ(op_from("op: resize, input: [1, 1, 4, 4], scale: 3/2")->output().shape,
            (Shape{1, 1, 6, 6}));
  EXPECT_EQ(value_of(op_from("op: mul, input: [4], scalar: 1/2")->attributes(), "scalar"), 0.5);
  EXPECT_EQ(value_of(op_from("op: hard_sigmoid, input: [4], slope: 1/6")->attributes(), "slope"),
            1.0 / 6);
  EXPECT_TRUE(contains(op_error("op: upsample, input: [1, 1, 4, 4], scale: 3/2"), "whole number"));
}

TEST(Fractions, SurviveParametersBlocksAndLoopsWhileSizesStayWhole) {
  const Network network = network_from(R"(
params: {k: 3, half: $k / 2}
blocks:
  Scale: {params: {by: ~}, layers: [{op: mul, scalar: $by}]}
layers:
  - {name: c$half, op: conv, input: [1, 1, 5, 5], channels: 1, kernel: $k, pad: $half}
  - {block: Scale, by: $half / 3}
  - {op: mul, for: {s: [1/4]}, scalar: $s})");
  EXPECT_EQ(network.layers.at(0).name, "c1");
  EXPECT_EQ(network.layers.at(0).op->output().shape, (Shape{1, 1, 5, 5}));
  EXPECT_EQ(value_of(network.layers.at(1).op->attributes(), "scalar"), 0.5);
  EXPECT_EQ(value_of(network.layers.at(2).op->attributes(), "scalar"), 0.25);
  EXPECT_EQ(parse_values("--set s", {"3/2,6/2"}), (List{1.5, 3}));
}

TEST(Commas, ThatMayMarkThousandsAreRefused) {
  for (const char* layer : {"input: [1, 1,024]", "input: [1,1,024]", "input: '(1, 1,024)'"}) {
    EXPECT_TRUE(contains(op_error(std::string("op: relu, ") + layer), "write 1024"));
  }
  EXPECT_TRUE(contains(op_error("op: relu, input: [1, 151,936]"), "write 151936"));
  EXPECT_TRUE(contains(op_error("op: relu, input: [1, 8,192]"), "write 8192"));
  EXPECT_TRUE(contains(op_error("op: dense, input: [1, 8], channels: 1,280"), "as 1280"));
  EXPECT_TRUE(contains(input_error([] { parse_values("--batch", {"1,024"}); }), "--batch: 1,024"));
}

TEST(Commas, ThatPlainlyPartAListDoSo) {
  for (const char* shape :
       {"[1,3,224,224]", "[1, 3, 224, 224]", "[1, 3, 224,224]", "[1,3,224, 224]"}) {
    EXPECT_EQ(op_from(std::string("op: relu, input: ") + shape)->input().shape,
              (Shape{1, 3, 224, 224}));
  }
  EXPECT_EQ(parse_values("--batch", {"8,192"}), (List{8, 192}));
}

TEST(Commas, AfterTheTopValueEndTheReadingAtOnce) {
  const Scratch scratch;
  scratch.write("quoted.yaml", "\"a\",\"b\"\n");
  for (const char* words : {"describe --layer '{op: relu, input: [1, 8]},'", "describe quoted.yaml",
                            "--sweep quoted.yaml", "plan vgg19 --target quoted.yaml",
                            "compare a b --thresholds quoted.yaml"}) {
    const Finished run = scratch.run(std::string("timeout 5 layer_bench ") + words);
    EXPECT_EQ(run.status, 2) << words;
    EXPECT_TRUE(contains(run.err, ":1: not valid YAML at column")) << words;
  }
}

}  // namespace
}  // namespace layer_bench::testing
