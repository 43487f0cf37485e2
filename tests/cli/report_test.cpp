#include "tests/support/checks.h"
#include "tests/support/json.h"
#include "tests/support/reports.h"

namespace layer_bench::testing {
namespace {

constexpr auto kNetwork = R"(
params: {width: 8}
inputs: {x: [$batch, 4, 10, 10]}
blocks:
  Unit:
    layers:
      - {name: conv, op: conv, channels: $width, kernel: 3, bias: true}
      - {name: act, op: relu}
layers:
  - {name: stem, block: Unit}
  - {name: flat, op: reshape, shape: [$batch, -1]}
  - {name: head, op: dense, channels: 5}
)";

class ReportOfARun : public ::testing::Test {
 protected:
  Finished measure(const std::string& options) const {
    scratch.write("net.yaml", kNetwork);
    return scratch.run(
        "layer_bench --device cpu --network net.yaml --benchmark_min_time=3x "
        "--benchmark_out=run.json " +
        options);
  }
  List rows(const std::string& table) const {
    return report_rows(scratch, "run.json --table " + table);
  }

  Scratch scratch;
};

TEST_F(ReportOfARun, ListsLayersInOrderWithViewsAndMemory) {
  ASSERT_EQ(measure("--benchmark_repetitions=3 --benchmark_enable_random_interleaving").status, 0);
  const List layers = rows("layers");
  EXPECT_EQ(column_of(layers, "layer_name"), (List{"stem.conv", "stem.act", "flat", "head"}));
  EXPECT_EQ(pick_fields(layers.at(2).fields(), {"layer_index", "layer_duration (us)", "flags"}),
            (List{2, {}, "view"}));
  const Value& conv = layers[0];
  const double workspace = number_at(conv, "layer_host_temp_mem_bytes");
  EXPECT_EQ(pick_fields(conv.fields(),
                        {"layer_shape", "layer_allocated_bytes", "layer_host_persistent_mem_bytes",
                         "layer_device_temp_mem_bytes"}),
            (List{"[1,4,10,10]", 4 * 8 * 8 * 8, 4 * ((8 * 4 * 9) + 8), {}}));
  EXPECT_EQ(number_at(conv, "layer_peak_allocated_bytes"), 2048 + workspace);
  EXPECT_EQ(number_at(conv, "layer_allocator_bytes_in_use"), 1600 + 1184 + 2048 + workspace);
  EXPECT_EQ(conv["sources"]["layer_allocated_bytes"], "modelled");
  EXPECT_EQ(rows("kernels").at(0)["layer_shape"], "[[1 8 8 8]]");
}

TEST_F(ReportOfARun, ModulesAgreeWithDescribe) {
  measure("--set width=8,16");
  const List modules = rows("modules --filter Unit");
  const Value described = parse_json(
      scratch.run("layer_bench describe net.yaml --by module --set width=16 --format json").out);
  ASSERT_EQ(modules.size(), 2U);
  EXPECT_EQ(modules[1]["params"], at(described, "rows.0.params"));
  EXPECT_DOUBLE_EQ(number_at(modules[1], "GFLOPs"), number_at(described, "rows.0.thop_gflops"));
}

TEST_F(ReportOfARun, EnginesAreListedButNeverSummed) {
  measure("--algo all --op conv");
  EXPECT_EQ(rows("cases").at(0)["variant"], "net/fp32/auto/b1/algo:all");
  EXPECT_EQ(scratch.run("layer_bench report run.json --table model").status, 2);
  EXPECT_TRUE(contains(scratch.run("layer_bench report run.json").out, "stem.conv"));
}

TEST_F(ReportOfARun, ARunsOwnPageIsThatOfItsFile) {
  for (const std::string options : {"--batch 1,2", "--runs 2"}) {
    ASSERT_EQ(measure(options + " --html direct.html").status, 0);
    scratch.run("layer_bench report run.json --html later.html");
    EXPECT_TRUE(contains(scratch.read("direct.html"), "stem.conv"));
    EXPECT_TRUE(scratch.read("direct.html") == scratch.read("later.html")) << options;
  }
}

TEST_F(ReportOfARun, APageThatCannotBeWrittenStopsTheRunBeforeItStarts) {
  for (const char* page : {"missing/page.html", "run.json", "net.yaml"}) {
    const Finished run = measure(std::string("--html ") + page);
    EXPECT_EQ(run.status, 2);
    EXPECT_EQ(run.out, "");
  }
}

}  // namespace
}  // namespace layer_bench::testing
