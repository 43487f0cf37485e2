#include "support/text.h"
#include "tests/support/checks.h"
#include "tests/support/json.h"
#include "tests/support/scratch.h"

namespace layer_bench::testing {
namespace {

constexpr auto kRunRelu = "layer_bench --device cpu --layer '{op: relu, input: [10]}' ";

TEST(CounterPlugin, OneWrittenForVersion1IsLoadedAndPrintedInEveryFormat) {
  const Scratch scratch;
  std::filesystem::copy(built_file("lib/libplugin_v1.so"), scratch.path() / "mine.so");
  const std::string command = std::string(kRunRelu) + "--counter-plugin mine.so ";
  const Finished run = scratch.run(command + "--benchmark_out=run.json");
  ASSERT_EQ(run.status, 0) << run.err;
  EXPECT_TRUE(contains(run.out, "half_of_bytes=~40 B"));
  EXPECT_TRUE(contains(run.err, "warning: relu"));
  const Value file = parse_json(scratch.read("run.json"));
  EXPECT_EQ(list_at(file, "context.counter_plugins").back(), "frozen");
  EXPECT_EQ(at(file, "benchmarks.0.half_of_bytes"), 40);
  EXPECT_EQ(at(file, "benchmarks.0.layer.kernels.0.name"), "add(int, int)");
  EXPECT_EQ(at(file, "benchmarks.0.layer.kernels.0.shared_bytes"), 8);
  EXPECT_TRUE(contains(scratch.run(command + "--benchmark_format=csv").out, ",half_of_bytes,"));
}

TEST(CounterOptions, WhatCannotBeMetIsBadUsageAndLeavesTheOutputAlone) {
  const Scratch scratch;
  scratch.write("run.json", "old");
  scratch.write("text.so", "not a library");
  const std::string other = shell_command({built_file("lib/liblayer_bench_layers.so")});
  for (const auto& [options, message] : std::vector<std::pair<std::string, std::string>>{
           {"--counter-plugin absent.so", "--counter-plugin absent.so: "},
           {"--counter-plugin text.so", "--counter-plugin text.so: "},
           {"--counter-plugin " + other, "undefined symbol: layer_bench_open_plugin"},
           {"--counters=requird", "did you mean 'require'"},
           {"--counters=require", "only on a GPU"},
           {"--metric lts__t_bytes.sum", "this run is on the CPU"}}) {
    const Finished run = scratch.run(kRunRelu + options + " --benchmark_out=run.json");
    EXPECT_EQ(run.status, 2) << options;
    EXPECT_TRUE(contains(run.err, message));
  }
  EXPECT_EQ(scratch.read("run.json"), "old");
}

}  // namespace
}  // namespace layer_bench::testing
