#include <fmt/format.h>

#include "support/text.h"
#include "tests/support/checks.h"
#include "tests/support/json.h"
#include "tests/support/scratch.h"

namespace layer_bench::testing {
namespace {

constexpr auto kRunBriefly = "layer_bench --device cpu --network net.yaml --benchmark_min_time=1x ";

class Shards : public ::testing::Test {
 protected:
  Shards() {
    scratch.write("net.yaml", R"(
layers:
  - {name: first, op: relu, for: {n: 1..4}, input: [$n, 16]}
  - {name: again, op: relu, from: first.2}
  - {name: flat, op: reshape, shape: [1, -1]})");
  }

  void measure(int count, const std::string& options = "") const {
    for (int i = 0; i < count; ++i) {
      const Finished run = scratch.run(fmt::format(
          "{0}--shard {1}/{2} --benchmark_out=s{1}.json {3}", kRunBriefly, i, count, options));
      ASSERT_EQ(run.status, 0) << run.err;
    }
  }

  Finished merge(const std::string& files) const {
    return scratch.run("layer_bench merge -o run.json " + files);
  }

  void expect_the_rows_of_one_run(const std::string& options) const {
    ASSERT_EQ(merge("$(ls -r s?.json)").status, 0);
    const std::string one = scratch.run(kRunBriefly + options + " --benchmark_format=json").out;
    const std::string merged = scratch.read("run.json");
    for (const char* field :
         {"name", "family_index", "flops", "layer.shared_with", "layer.variants"}) {
      EXPECT_EQ(of_each_row(merged, field), of_each_row(one, field)) << field;
    }
    EXPECT_EQ(at(parse_json(merged), "views"), at(parse_json(one), "views"));
  }

  Scratch scratch;
};

TEST_F(Shards, MergeIntoTheRowsOfOneRun) {
  measure(3, "--benchmark_repetitions=2");
  expect_the_rows_of_one_run("--benchmark_repetitions=2");
  EXPECT_EQ(scratch.run("layer_bench report run.json").status, 0);
}

TEST_F(Shards, MayOutnumberTheLayers) {
  measure(6);
  expect_the_rows_of_one_run("");
}

TEST_F(Shards, ThatAreMissingDoubledOrForeignAreNamed) {
  measure(3);
  scratch.write("run.json", kEarlierRun);
  scratch.run(
      fmt::format("cp s0.json copy.json; {0}--dtype fp64 --shard 1/3 --benchmark_out=other.json;"
                  "{0}--benchmark_out=whole.json; head -c -500 s2.json >cut.json",
                  kRunBriefly));
  const Finished refused = merge("s0.json copy.json other.json whole.json cut.json");
  EXPECT_EQ(refused.status, 2);
  for (const char* fault : {"doubled: shard 0/3 is in both s0.json and copy.json",
                            "foreign: other.json is of another run", "foreign: whole.json",
                            "missing: shard 1/3", "incomplete: cut.json"}) {
    EXPECT_TRUE(contains(refused.err, fault));
  }
  EXPECT_EQ(merge("s0.json s1.json").status, 2);
  EXPECT_EQ(scratch.read("run.json"), kEarlierRun);

  EXPECT_EQ(merge("s0.json s1.json --partial").status, 0);
  EXPECT_EQ(at(parse_json(scratch.read("run.json")), "context.gaps.0"), "missing: shard 2/3");
  EXPECT_TRUE(contains(scratch.run("layer_bench report run.json 2>&1").out, "cut off"));

  scratch.write("s2.json.journal", "{}\n");
  EXPECT_TRUE(contains(merge("s?.json").err, "s2.json is out of date"));
}

TEST_F(Shards, ThatMeasuredNothingLeaveTheOldFile) {
  scratch.write("run.json", kEarlierRun);
  scratch.write("s0.json", kEarlierRun);
  const std::string all_skipped = "--dtype tf32 --shard 0/1 --benchmark_out=s0.json";
  EXPECT_EQ(scratch.run(kRunBriefly + all_skipped).status, 0);
  EXPECT_EQ(scratch.run(kRunBriefly + all_skipped + " --resume").status, 0);
  EXPECT_EQ(merge("s0.json").status, 1);
  EXPECT_EQ(scratch.read("run.json"), kEarlierRun);
}

TEST_F(Shards, CountFromZero) {
  EXPECT_TRUE(
      contains(scratch.run(kRunBriefly + std::string("--shard 3/3")).err, "the last is 2/3"));
  for (const std::string shard : {"1", "1/0", "-1/2", "a/b", "0/2x"}) {
    EXPECT_TRUE(contains(scratch.run(kRunBriefly + ("--shard=" + shard)).err, "takes I/N"))
        << shard;
  }
}

TEST_F(Shards, OfVersion1Merge) {
  ASSERT_EQ(merge(shell_command({fixture("shards_v1")})).status, 0);
  EXPECT_EQ(of_each_row(scratch.read("run.json"), "layer.name"), (List{"a", "b"}));
  EXPECT_EQ(at(parse_json(scratch.read("run.json")), "context.shards.1.index"), 1);
}

}  // namespace
}  // namespace layer_bench::testing
