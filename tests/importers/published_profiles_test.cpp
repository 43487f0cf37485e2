#include <cmath>
#include <cstdlib>
#include <map>
#include <numeric>

#include "support/text.h"
#include "tests/support/checks.h"
#include "tests/support/json.h"
#include "tests/support/reports.h"

namespace layer_bench::testing {
namespace {

constexpr auto kMobileNet = "profiles/mobilenet_kernels_by_layer.txt";
constexpr auto kSsd = "profiles/ssd_kernels_by_layer.txt";
constexpr auto kVgg = "profiles/vgg19_kernels.txt";

class PublishedProfiles : public ::testing::Test {
 protected:
  void SetUp() override {
    const char* folder = std::getenv("LAYER_BENCH_CORPUS");
    if (folder == nullptr) GTEST_SKIP() << "LAYER_BENCH_CORPUS is not set";
    corpus = folder;
  }

  List rows(const std::string& file, const std::string& table_and_options) const {
    const Finished imported =
        scratch.run(shell_command({"layer_bench", "import", corpus / file, "-o", "run.json"}));
    EXPECT_EQ(imported.status, 0) << imported.err;
    return report_rows(scratch, "run.json --table " + table_and_options);
  }

  // The indexes of the layers that have the flag.
  List flagged(const std::string& file, const std::string& table, const std::string& flag) const {
    List found = rows(file, table + " --target v100");
    std::erase_if(found, [&](const Value& row) { return !contains(row["flags"].text(), flag); });
    return column_of(found, "layer_index");
  }

  std::filesystem::path corpus;
  Scratch scratch;
};

void expect_as_published(const Value& cell, const std::string& text) {
  if (const auto number = cell.as_number()) {
    EXPECT_EQ(*number, std::stod(text));
  } else {
    EXPECT_EQ(cell.text(), text);
  }
}

TEST_F(PublishedProfiles, EveryCellOfXspsTablesComesBack) {
  constexpr std::size_t kSecondHeader = 8;
  constexpr std::size_t kColumnsBeforeSamples = 19;
  for (const auto& [file, table, count] : {std::tuple(kMobileNet, "layer-kernels", 83U),
                                           {"profiles/mobilenet_layers.txt", "layers", 84U},
                                           {kSsd, "layer-kernels", 487U},
                                           {kVgg, "kernels", 98U}}) {
    const List ours = rows(file, table);
    ASSERT_EQ(ours.size(), count);
    const Strings lines = split(read_file(corpus / file));
    const Strings header = split(lines.at(kSecondHeader), '\t');
    for (std::size_t row = 0; row < count; ++row) {
      const Strings cells = split(lines.at(kSecondHeader + 1 + row), '\t');
      for (std::size_t i = 0; i < std::min(header.size(), kColumnsBeforeSamples); ++i) {
        SCOPED_TRACE(file + (": " + header[i]) + " of layer " + cells[0]);
        expect_as_published(ours[row][header[i]], cells.at(i));
      }
    }
  }
}

TEST_F(PublishedProfiles, YolosFourTablesComeBack) {
  const List operators = rows("profiles/yolov5_pytorch.txt", "operators");
  ASSERT_EQ(operators.size(), 67U);
  std::map<std::string, double> calls;
  for (const Value& row : operators) calls[row["kind"].text()] += number_at(row, "# of Calls");
  EXPECT_EQ(calls["kernel"], 825);

  std::map<std::string, std::vector<double>> times;
  for (const Value& row : rows("profiles/yolov5_pytorch.txt", "modules")) {
    times[row["point"].text()].push_back(number_at(row, "time (ms)"));
  }
  for (const auto& [point, total] :
       {std::pair("ks=3", 159.94), {"partially ks=5", 185.25}, {"ks=5", 250.63}}) {
    EXPECT_EQ(times[point].size(), 34U);
    EXPECT_NEAR(std::accumulate(times[point].begin(), times[point].end(), 0.0), total, 1e-9);
  }
}

TEST_F(PublishedProfiles, OurFormulasGiveThe181IntensitiesAndThroughputs) {
  constexpr double kRounding = 0.005;
  std::size_t checked = 0;
  for (const auto& [file, table, prefix, time] :
       {std::tuple<std::string, std::string, std::string, std::string>(
            kMobileNet, "layer-kernels", "layer_", "gpu_duration (us)"),
        {kVgg, "kernels", "kernel_", "duration (us)"}}) {
    const List published = rows(file, table);
    const List ours = rows(file, table + " --recompute");
    for (std::size_t i = 0; i < published.size(); ++i, ++checked) {
      const auto given = [&](const std::string& column) {
        return number_at(published[i], prefix + column);
      };
      const auto expect_near = [&](const std::string& column, double divisor, double doubt) {
        const std::optional<double> figure = ours[i][prefix + column].as_number();
        ASSERT_EQ(figure.has_value(), divisor > 0) << file << " " << i;
        EXPECT_NEAR(figure.value_or(0), given(column),
                    kRounding + (given(column) * doubt / std::max(divisor, 1.0)) + 1e-9)
            << file << " " << i;
      };
      expect_near("arithmetic_intensity (flops/byte)",
                  given("dram_read_bytes") + given("dram_write_bytes"), 2 * kRounding);
      expect_near("arithmetic_throughput (GFlops)", given(time), kRounding);
    }
  }
  EXPECT_EQ(checked, 181U);
}

TEST_F(PublishedProfiles, OurTrimmedMeanGivesThe98Figures) {
  const List published = rows(kVgg, "kernels");
  const List ours = rows(kVgg, "kernels --recompute");
  List swapped;
  for (std::size_t i = 0; i < published.size(); ++i) {
    for (const auto& [column, rounding] : {std::pair("kernel_flops", 0.5),
                                           {"kernel_dram_read_bytes", 0.0051},
                                           {"kernel_dram_write_bytes", 0.0051},
                                           {"kernel_achieved_occupancy (%)", 0.0501}}) {
      EXPECT_NEAR(number_at(ours.at(i), column), number_at(published[i], column), rounding)
          << column << " " << i;
    }
    if (contains(published[i]["flags"].text(), "samples_swapped")) swapped.emplace_back(i + 1);
  }
  EXPECT_EQ(swapped,
            (List{2, 8, 11, 14, 18, 19, 41, 44, 45, 49, 52, 53, 70, 77, 78, 80, 82, 83, 87}));
}

TEST_F(PublishedProfiles, TheV100sRidgeGivesMobileNets65Flags) {
  const List published = column_of(rows(kMobileNet, "layer-kernels"), "layer_memory_bound");
  const List ours =
      column_of(rows(kMobileNet, "layer-kernels --recompute --target v100"), "layer_memory_bound");
  int alike = 0;
  for (std::size_t i = 0; i < ours.size(); ++i) alike += ours[i] == published.at(i) ? 1 : 0;
  EXPECT_EQ(alike, 65);
  EXPECT_EQ(std::ranges::count(ours, Value()), 18);
  EXPECT_EQ(flagged(kMobileNet, "layer-kernels", "memory_bound_undefined").size(), 18U);
}

TEST_F(PublishedProfiles, WhatCannotBeTrueIsFlagged) {
  EXPECT_EQ(flagged(kSsd, "layer-kernels", "negative_host_time"),
            (List{29, 57, 76, 79, 161, 168, 169, 220, 260, 263}));
  EXPECT_EQ(flagged(kSsd, "layer-kernels", "time_on_view"), (List{29, 169, 220, 260, 263, 265}));
  EXPECT_EQ(flagged(kVgg, "kernels", "traffic_above_bandwidth"), (List{55, 56, 57}));
  EXPECT_TRUE(
      report_rows(scratch, shell_command({corpus / kSsd})).at(0)["memory_bound"].is_unknown());
}

TEST_F(PublishedProfiles, PytorchsTablesOfEachEraComeBack) {
  for (const auto& [name, count, operation, total] :
       {std::tuple("accelerate_reduced_columns", 30U, "aten::mkldnn_convolution", 51592),
        {"torchprof_old_columns", 5U, "cudnn_convolution", 1608},
        {"transformer_shapes_mem", 30U, "aten::addmm", 94}}) {
    const List all = rows("corpus/torch_table/" + std::string(name) + ".txt", "operators");
    EXPECT_EQ(all.size(), count);
    const auto row =
        std::ranges::find(all, Value(operation), [](const Value& each) { return each["Name"]; });
    ASSERT_NE(row, all.end());
    EXPECT_EQ((*row)["CPU total"], total);
  }
}

TEST_F(PublishedProfiles, AdviseFindsWhatTheyHide) {
  const auto finding = [&](const std::string& file, const std::string& kind) {
    const Finished run =
        scratch.run(shell_command({"layer_bench", "advise", corpus / file, "--format=json"}));
    const List rows = list_at(parse_json(run.out), "rows");
    const auto found =
        std::ranges::find(rows, Value(kind), [](const Value& row) { return row["kind"]; });
    return found == rows.end() ? "" : (*found)["advice"].text();
  };
  constexpr auto kYolo = "profiles/yolov5_pytorch.txt";
  EXPECT_TRUE(contains(finding(kVgg, "weight_shuffle"), ": vgg_19/fc6/convolution (66.5%,"));
  EXPECT_TRUE(contains(finding(kVgg, "executed_flops"), ": vgg_19/fc6/convolution (79.7%, 128x)"));
  EXPECT_TRUE(contains(finding(kMobileNet, "executed_flops"), "conv1_fwd (30.0%, 137x)."));
  EXPECT_TRUE(contains(finding(kYolo, "unfused"),
                       "aten::add_ (13.2%, 141 calls), aten::threshold_ (11.9%"));
  EXPECT_TRUE(contains(finding(kYolo, "conversions"),
                       "nchwToNhwcKernel (7.9%, 114 calls), nhwcToNchwKernel (4.9%"));
  EXPECT_TRUE(contains(finding(kSsd, "latency"), "to ssd5_slice_axis163 (6.3%, 229 layers)"));
}

}  // namespace
}  // namespace layer_bench::testing
