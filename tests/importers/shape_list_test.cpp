#include "importers/networks/shape_list.h"

#include <fmt/format.h>

#include <cstdlib>

#include "support/text.h"
#include "tests/support/checks.h"
#include "tests/support/json.h"
#include "tests/support/networks.h"
#include "tests/support/scratch.h"

namespace layer_bench::testing {
namespace {

Network network_of(const std::string& list, bool is_transposed = false) {
  return read_network(read_shape_list(list, "shapes", is_transposed).document(), "", {});
}

// The entry's line, from its op on.
std::string yaml_of(const std::string& problem, bool is_transposed = false) {
  const std::string line =
      split(read_shape_list(problem, "shapes", is_transposed).yaml_text()).back();
  return line.substr(line.find("op: "));
}

TEST(ShapeList, FillsInWhatBenchdnnWould) {
  EXPECT_EQ(yaml_of("ic3ih224oc64oh112kh7sh2ph3"),
            "op: conv, input: [2, 3, 224, 224], channels: 64, kernel: 7, stride: 2, pad: 3}");
  EXPECT_EQ(yaml_of("g4mb1_ic8iw20_oc12kw3dw1"),
            "op: conv, input: [1, 8, 20], channels: 12, kernel: 3, dilation: 2, groups: 4}");
  EXPECT_EQ(yaml_of("ic1id5oc1od5kd3"),
            "op: conv, input: [2, 1, 5, 5, 5], channels: 1, kernel: 3, pad: 1}");
  EXPECT_EQ(yaml_of("ic1ih8iw9oc1oh4kh3kw1sh2"),
            "op: conv, input: [2, 1, 8, 9], channels: 1, kernel: [3, 1], stride: [2, 1], pad: [[0, "
            "1], 0]}");
  EXPECT_EQ(yaml_of("mb4ic8ih3oc5"), "op: dense, input: [4, 72], channels: 5}");
  EXPECT_EQ(yaml_of("3x4x5:1x5x6_n\"qk\""), "op: matmul, input: [[3, 4, 5], [1, 5, 6]]}");
  EXPECT_EQ(yaml_of("ic1ih4oc1oh8kh3sh2ph1", true),
            "op: conv_transpose, input: [2, 1, 4, 4], channels: 1, kernel: 3, stride: 2, pad: 1, "
            "output_pad: 1}");
  EXPECT_TRUE(contains(yaml_of("ic1iw20oc1ow5kw3pw0"),
                       "[2, 1, 7], channels: 1, kernel: 3}  # without the part"));
}

TEST(ShapeList, AGivenOutputSizeAndPaddingAreKept) {
  Dice dice(3);
  int read = 0;
  for (int trial = 0; trial < 600; ++trial) {
    const bool is_transposed = trial % 2 == 1;
    const std::int64_t output = dice.between(1, 20);
    const std::int64_t pad = dice.between(0, 2);
    const std::string problem =
        fmt::format("ic1oc1iw{}ow{}kw{}sw{}dw{}pw{}", dice.between(3, 20), output,
                    dice.between(3, 5), dice.between(1, 4), dice.between(0, 1), pad);
    const std::string error = input_error([&] {
      const Network network = network_of(problem, is_transposed);
      const Op& op = *network.layers.at(0).op;
      const Value padding = at(op.attributes(), "pad.0");
      EXPECT_EQ(op.output().shape.back(), output) << problem;
      EXPECT_EQ(padding.as_number() ? padding : padding.items().at(0), pad) << problem;
      ++read;
    });
    const Strings refusals = is_transposed ? Strings{"larger than the input can fill"}
                                           : Strings{"far larger", "nothing but padding"};
    EXPECT_TRUE(error == "no error" ||
                std::ranges::any_of(
                    refusals, [&](const auto& cause) -> bool { return contains(error, cause); }))
        << error;
  }
  EXPECT_GT(read, 400);
}

TEST(ShapeList, NamesRepeatsAndComments) {
  const Network network = network_of(
      "# a comment\n"
      "ic4oc4n\"fc: #1, $x*2\"  ic4oc4nplain # ic9oc9\n"
      "\n"
      "ic4oc4nplain\tic4oc5");
  EXPECT_EQ(layer_names(network),
            (Strings{"fc: #1, $x.1", "fc: #1, $x.2", "plain", "plain#2", "ic4oc5"}));
}

TEST(ShapeList, AMistakeNamesItsLine) {
  for (const auto& [problem, cause] : {std::pair{"ic4oc4ih8kh3xy1", "starts like 'xy1'"},
                                       {"ic4ih8kh3", "oc must be given"},
                                       {"ic4oc4ih8oh8", "kh must be given"},
                                       {"ic4oc4ic8", "ic is given twice"},
                                       {"ic4oc4ih99999999999kh1", "is not a whole number"},
                                       {"ic4oc4id4kd1ih4kh1", "both h and w"},
                                       {"g3ic4oc4ih8kh3", "groups"},
                                       {"4x5:6x7", "4x5 has rows of 5, but 6x7 has columns of 6"},
                                       {"2x4x5:3x5x7", "do not broadcast"},
                                       {"4x5", "a matmul has two shapes"},
                                       {"3x4:4x5:9x9", "the output's shape is 3x5"},
                                       {"ic3ih8oc4kh3sw2", "iw must be given"},
                                       {"ic4ih4oc4oh8kh4sh2ph1", "add --op conv_transpose"},
                                       {"ic3oc4n\"a ic3oc5", "quote is not closed"},
                                       {"--dir=BWD_D", "an option of benchdnn's"}}) {
    const std::string error = input_error([&] { network_of(std::string("ic1oc1\n\n") + problem); });
    EXPECT_TRUE(error.starts_with("shapes:3: ")) << error;
    EXPECT_TRUE(contains(error, cause));
  }
}

TEST(ShapeList, IsToldFromOtherFiles) {
  EXPECT_TRUE(is_shape_list("# shapes\n--reset\nmb1ic2oc3"));
  for (const char* other :
       {"", "---\nlayers: []", "{\"context\": {}}", "1\n2\n", "----  ----\nName"}) {
    EXPECT_FALSE(is_shape_list(other)) << other;
  }
}

TEST(ShapeList, ItsYamlIsTheSameNetwork) {
  const Scratch scratch;
  scratch.write("list.txt", "mb1ic4ih6oc4kh3sh2n\"up*2\"\n");
  for (const std::string op : {"", " --op conv_transpose"}) {
    EXPECT_EQ(scratch.run("layer_bench import list.txt -o net.yaml" + op).err,
              "layer_bench: imported list: 2 layers from 1 problem\n");
    const Finished direct =
        scratch.run("layer_bench --benchmark_list_tests --network list.txt" + op);
    EXPECT_TRUE(
        direct.out.starts_with(op.empty() ? "conv/list/up.1/" : "conv_transpose/list/up.1/"))
        << direct.out;
    EXPECT_EQ(scratch.run("layer_bench describe list.txt" + op).out,
              scratch.run("layer_bench describe net.yaml").out);
    EXPECT_EQ(direct.out, scratch.run("layer_bench --benchmark_list_tests --network net.yaml").out);
  }
  EXPECT_TRUE(contains(scratch.run("layer_bench import list.txt -o run.json").err, "lists shapes"));
  EXPECT_TRUE(
      contains(scratch.run("layer_bench import net.yaml -o other.yaml").err, "makes no network"));
}

TEST(ShapeList, TheCorpusGivesItsCounts) {
  const char* corpus = std::getenv("LAYER_BENCH_CORPUS");
  if (corpus == nullptr) GTEST_SKIP() << "LAYER_BENCH_CORPUS is not set";
  const auto text_of = [&](const char* name) {
    return read_file(fmt::format("{}/corpus/benchdnn/{}", corpus, name));
  };
  for (const auto& [name, problems, layers] : {std::tuple("conv_shapes_resnet_50", 20U, 53U),
                                               {"conv_shapes_deepbench_training", 94U, 94U},
                                               {"conv_shapes_dilated", 42U, 42U},
                                               {"conv_shapes_mobilenet_dw", 9U, 9U},
                                               {"matmul_shapes_bert", 4U, 4U}}) {
    EXPECT_EQ(read_shape_list(text_of(name), name, false).entries.size(), problems);
    EXPECT_EQ(network_of(text_of(name)).layers.size(), layers);
  }
  const auto signatures = [](const Network& network) {
    Strings all;
    for (const Layer& layer : network.layers) all.push_back(layer.op->signature());
    std::ranges::sort(all);
    return all;
  };
  EXPECT_EQ(signatures(shipped_network("deepbench")),
            signatures(network_of(text_of("conv_shapes_deepbench_training"))));
}

}  // namespace
}  // namespace layer_bench::testing
