#include <fmt/format.h>

#include <cstdlib>
#include <map>

#include "results/network_tables.h"
#include "results/run.h"
#include "tests/support/checks.h"
#include "tests/support/json.h"
#include "tests/support/networks.h"
#include "tests/support/scratch.h"

namespace layer_bench::testing {
namespace {

bool has_corpus() { return std::getenv("LAYER_BENCH_CORPUS") != nullptr; }

// A table of layers that were computed by other means.
std::vector<Record> truth(const std::string& name) {
  const Strings lines =
      split(read_file(fmt::format("{}/truth/{}.tsv", std::getenv("LAYER_BENCH_CORPUS"), name)));
  const Strings columns = split(lines.at(0), '\t');
  std::vector<Record> rows;
  for (const std::string& line : std::span(lines).subspan(1)) {
    Record& row = rows.emplace_back();
    for (const std::string& cell : split(line, '\t')) {
      row.emplace_back(columns.at(row.size()), cell);
    }
  }
  return rows;
}

template <class Tensors>
std::string shapes_text(const Tensors& tensors) {
  Strings shapes;
  for (const TensorSpec& tensor : tensors) shapes.push_back(shape_text(tensor.shape));
  return join(shapes, ";");
}

void expect_matches(const Layer& layer, const Record& row) {
  const Op& op = *layer.op;
  EXPECT_EQ(
      (List{shapes_text(std::span(op.inputs()).first(layer.from.size())), shapes_text(op.outputs()),
            std::to_string(op.cost().params), std::to_string(op.cost().macs)}),
      pick_fields(row, {"input_shape", "output_shape", "params", "macs"}))
      << layer.name;
  if (op.name() != "conv") return;
  for (const char* key : {"kernel", "stride", "pad", "dilation"}) {
    EXPECT_EQ(field_text(op.attributes(), key), fmt::format("[{0},{0}]", field_text(row, key)))
        << layer.name;
  }
}

struct Published {
  const char* name;
  std::int64_t params;
  std::int64_t macs;
  int convs;
  std::size_t layers;
  const char* table;
};

class ShippedNetwork : public ::testing::TestWithParam<Published> {};

TEST_P(ShippedNetwork, HasThePublishedTotals) {
  const Network network = shipped_network(GetParam().name);
  Published found{.layers = network.layers.size()};
  for (const Layer& layer : network.layers) {
    found.params += layer.op->cost().params;
    found.macs += layer.op->cost().macs;
    if (layer.op->name() == "conv") ++found.convs;
  }
  EXPECT_EQ(found.layers, GetParam().layers);
  EXPECT_EQ(found.params, GetParam().params);
  EXPECT_EQ(found.macs, GetParam().macs);
  EXPECT_EQ(found.convs, GetParam().convs);
}

TEST_P(ShippedNetwork, MatchesTheCorpusLayerForLayer) {
  if (!has_corpus()) GTEST_SKIP() << "LAYER_BENCH_CORPUS is not set";
  std::map<std::string, Layer> layers;
  for (const Layer& layer : shipped_network(GetParam().name).layers) {
    // YOLO's table has only the convolutions, under PyTorch's names.
    const std::string pytorch = replace_all(layer.name, ".0.cv.", ".0.conv.");
    const std::string name =
        pytorch.starts_with("model.33") ? replace_all(pytorch, ".conv", "") : pytorch;
    if (!layer.source_name.empty()) layers[layer.source_name] = layer;
    if (layer.source_name.empty() && layer.op->name() == "conv") layers[name] = layer;
  }
  const std::vector<Record> rows = truth(GetParam().table);
  ASSERT_EQ(layers.size(), rows.size());
  for (const Record& row : rows) expect_matches(layers.at(field_text(row, "name")), row);
}

INSTANTIATE_TEST_SUITE_P(
    Each, ShippedNetwork,
    ::testing::Values(
        Published{"mobilenet_v1_0.5", 1'331'592, 149'497'088, 27, 84, "mobilenet_v1_0.5"},
        Published{"vgg19", 143'667'240, 19'632'062'464, 19, 62, "vgg19"},
        Published{"ssd300_vgg16", 34'305'206, 34'360'351'232, 35, 488, "ssd"},
        Published{"yolov5l6", 77'218'620, 235'053'056'000, 141, 392, "yolov5_ks3_convs"}),
    [](const auto& test) { return replace_all(test.param.name, ".", "_"); });

TEST(Ssd, EachLayerReadsWhatItDoesInTheCorpus) {
  if (!has_corpus()) GTEST_SKIP() << "LAYER_BENCH_CORPUS is not set";
  std::map<std::string, std::string> theirs{
      {"image", "data"}, {"image_scale", "init_scale"}, {"norm_scale", "normalize_scale"}};
  std::map<std::string, Record> rows;
  for (const Record& row : truth("ssd_graph")) rows[field_text(row, "name")] = row;
  for (int i = 0; i < 6; ++i) {
    theirs[fmt::format("head.{}.table", i)] = fmt::format("anchor_table{}", i);
  }
  for (const Layer& layer : shipped_network("ssd300_vgg16").layers) {
    theirs[layer.name] = layer.source_name;
    for (std::size_t i = 0; layer.op->name() == "split" && i < layer.op->outputs().size(); ++i) {
      theirs[fmt::format("{}.{}", layer.name, i)] = fmt::format("{}#{}", layer.source_name, i);
    }
    Strings inputs;
    for (const std::string& name : layer.from) inputs.push_back(theirs.at(name));
    const Record& row = rows.at(layer.source_name);
    EXPECT_EQ(join(inputs, ";"), field_text(row, "inputs")) << layer.name;
    if (const std::string scalar = field_text(layer.op->attributes(), "scalar"); !scalar.empty()) {
      EXPECT_EQ("scalar=" + scalar, field_text(row, "attrs")) << layer.name;
    }
  }
}

TEST(Ssd, TheAnchorsDoNotGrowWithTheBatch) {
  const Network one = shipped_network("ssd300_vgg16");
  const Network many = shipped_network("ssd300_vgg16", {.batch = 16});
  int same = 0;
  for (std::size_t i = 0; i < one.layers.size(); ++i) {
    if (one.layers[i].op->output().shape == many.layers[i].op->output().shape) ++same;
  }
  EXPECT_EQ(same, 27);
}

// The figures of torchvision's model, and of ONNX's light_resnet50.
TEST(ResNet50, HasItsKnownParamsAndMacs) {
  const Network network = shipped_network("resnet50");
  std::int64_t conv_macs = 0;
  for (const Layer& layer : network.layers) {
    if (layer.op->name() == "conv") conv_macs += layer.op->cost().macs;
  }
  EXPECT_EQ(network.layers.size(), 175U);
  EXPECT_EQ(conv_macs, 4'087'136'256);
  EXPECT_EQ(at(module_table(network).totals, "params"), 25'557'032);
}

TEST(DeepBench, HasItsTrainingConvolutions) {
  EXPECT_EQ(shipped_network("deepbench").layers.size(), 94U);
}

Table yolo_modules(int down, int block, bool fold_bn) {
  return module_table(shipped_network(
      "yolov5l6", {.params = {{"down_ks", down}, {"block_ks", block}, {"fold_bn", fold_bn}}}));
}

TEST(Yolo, HasThePublishedParamsInEachVariant) {
  EXPECT_EQ(at(yolo_modules(3, 3, false).totals, "params"), 77'263'228);
  EXPECT_EQ(at(yolo_modules(5, 3, false).totals, "params"), 113'582'460);
  EXPECT_EQ(at(yolo_modules(5, 5, false).totals, "params"), 179'052'924);
  EXPECT_NEAR(number_at(yolo_modules(3, 3, true).rows.at(2), "thop_gflops"), 32.01, 0.005);
}

TEST(Yolo, ReproducesAll102PublishedModuleRows) {
  if (!has_corpus()) GTEST_SKIP() << "LAYER_BENCH_CORPUS is not set";
  for (const auto& [name, down, block] :
       {std::tuple("ks3", 3, 3), std::tuple("partial5", 5, 3), std::tuple("ks5", 5, 5)}) {
    const std::vector<Record> rows = truth(std::string("yolov5_") + name);
    const Table apart = yolo_modules(down, block, false);
    const Table folded = yolo_modules(down, block, true);
    ASSERT_EQ(rows.size(), 34U);
    ASSERT_EQ(folded.rows.size(), 34U);
    for (std::size_t i = 0; i < rows.size(); ++i) {
      EXPECT_EQ((List{field_text(apart.rows[i], "type"), field_text(apart.rows[i], "params"),
                      fmt::format("{:.2f}", number_at(folded.rows[i], "thop_gflops"))}),
                pick_fields(rows[i], {"module", "params", "published_gflops"}))
          << name << " " << i;
    }
  }
}

}  // namespace
}  // namespace layer_bench::testing
