#include "benchmarks/measure/bound_layer.h"
#include "counters/cpu/occupancy_plugin.h"
#include "counters/cpu/probe_loops.h"
#include "counters/cpu/team_activity.h"
#include "counters/plugin_adapter.h"
#include "counters/plugin_set.h"
#include "counters/roofline/peaks.h"
#include "layers/device_loader.h"
#include "tests/support/checks.h"
#include "tests/support/networks.h"

namespace layer_bench::testing {
namespace {

TEST(CpuOccupancy, SeesTheRegionsInsideOneDnn) {
  const auto cpu = open_device("cpu", 2);
  const auto conv = op_from("op: conv, input: [1, 64, 56, 56], channels: 64, kernel: 3");
  const BoundLayer layer(*cpu, *conv, cpu->planner().plan({.op = conv.get()}).candidates.at(0));
  EXPECT_GE(watch_team(layer.kernel()).parallel_regions, 1);
}

TEST(CpuOccupancy, ASerialKernelUsesOneThreadsShare) {
  PluginSet plugins;
  plugins.add(as_plugin(std::make_unique<CpuOccupancyPlugin>(4)));
  int prepared = 0;
  const Readings readings =
      plugins.collect(*op_from("op: relu, input: [8]"),
                      {.prepare = [&] { ++prepared; }, .launch = [] {}, .wait = [] {}});
  const Reading& occupancy = readings.layer.at("achieved_occupancy");
  EXPECT_DOUBLE_EQ(occupancy.value, 25);
  EXPECT_EQ(occupancy.source, Source::kMeasured);
  EXPECT_EQ(std::ssize(occupancy.samples), prepared);
}

TEST(ProbeLoops, MoveTheBytesThatTheyReport) {
  const auto cpu = open_device("cpu", 1);
  const ProbeLoops loops = widest_probe_loops();
  const auto run = [&](MemoryLoop loop) {
    const auto buffer = cpu->allocate(4 * kProbeBlock);
    const double reported = loop({static_cast<std::byte*>(buffer->data()), 4 * kProbeBlock});
    const std::span floats(static_cast<float*>(buffer->data()), kProbeBlock);
    const auto written = static_cast<double>(sizeof(float) * std::ranges::count(floats, 1.0F));
    return std::pair(reported / kProbeBlock, written / kProbeBlock);
  };
  EXPECT_EQ(run(loops.read), std::pair(4.0, 0.0));
  EXPECT_EQ(run(loops.write), std::pair(4.0, 4.0));
  EXPECT_EQ(run(loops.update), std::pair(8.0, 4.0));
  EXPECT_EQ(run(loops.copy), std::pair(4.0, 2.0));
}

TEST(CpuPeaks, OverlapOnlyTheBytesThatAreBothReadAndWritten) {
  const auto floor_of = [](double copy_rate, std::int64_t read, std::int64_t written) {
    const Peaks peaks{
        .bytes_per_second = 40, .write_bytes_per_second = 20, .copy_bytes_per_second = copy_rate};
    return peaks.floor_seconds(0, DType::kFp32, read + written, written);
  };
  EXPECT_DOUBLE_EQ(floor_of(40, 200, 200), 10) << "the copy's own time, and not 5 + 10";
  EXPECT_DOUBLE_EQ(floor_of(40, 0, 200), 10) << "a fill has nothing to overlap with";
  EXPECT_DOUBLE_EQ(floor_of(40, 600, 200), 20);
  EXPECT_DOUBLE_EQ(floor_of(10, 200, 200), 15) << "a slow copy is no bound";
}

}  // namespace
}  // namespace layer_bench::testing
