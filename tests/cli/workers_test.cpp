#include <set>

#include "support/text.h"
#include "tests/support/checks.h"
#include "tests/support/json.h"
#include "tests/support/scratch.h"

// --runs and `ab`, with real kernels in real processes.
namespace layer_bench::testing {
namespace {

constexpr auto kRun = "layer_bench --device cpu --network net.yaml ";

class Workers : public ::testing::Test {
 protected:
  Workers() {
    scratch.write("net.yaml", R"(
layers:
  - {name: first, op: conv, input: [1, 16, 10, 10], channels: 16, kernel: 3}
  - {name: act, op: relu}
  - {name: again, op: relu}
  - {name: flat, op: reshape, shape: [1, -1]})");
  }

  List rows(const std::string& options) const {
    const Finished run = scratch.run(kRun + options + " --benchmark_format=json");
    EXPECT_EQ(run.status, 0) << run.err;
    return list_at(parse_json(run.out), "benchmarks");
  }

  Finished ab(const std::string& new_command, const std::string& options) const {
    return scratch.run(shell_command({"layer_bench", "ab", "--old", kRun, "--new", new_command}) +
                       " --format json " + options);
  }

  Scratch scratch;
};

TEST_F(Workers, AnOrdinaryRowHasSeveralVisitsWithTheirProbes) {
  const Value row = rows("").front();
  EXPECT_GE(number_at(row, "layer.samples"), 5);
  EXPECT_GE(list_at(row, "layer.visits").size(), 5);
  EXPECT_LE(list_at(row, "layer.visits").size(), 8);
  if (std::ranges::count(list_at(row, "layer.visits"), false,
                         [](const Value& visit) { return visit["crowded"]; }) >= 3) {
    EXPECT_GT(number_at(row, "layer.quiet_seconds"), 0);
    EXPECT_GE(number_at(row, "layer.quiet_visits"), 1);
    EXPECT_GE(number_at(row, "layer.all_visits"), 5);
  }
  for (const std::string probe : {"compute", "integer", "memory", "launch"}) {
    EXPECT_GT(number_at(row, "layer.visits.0.probes." + probe), 0);
  }
}

TEST_F(Workers, RunsGiveARowForEachProcessAndTheirStatistics) {
  const List all = rows("--runs 3");
  ASSERT_EQ(all.size(), 3U * (3 + 4));
  std::multiset<double> times;
  for (int process = 0; process < 3; ++process) {
    const Value& row = all[process];
    EXPECT_EQ(at(row, "layer.process"), process);
    EXPECT_EQ(at(row, "layer.verified"), true);
    EXPECT_EQ(at(row, "flops"), 2 * 16 * 16 * 9 * 64);
    EXPECT_EQ(at(row, "iterations"), at(row, "layer.samples"));
    EXPECT_FALSE(list_at(row, "layer.visits").empty());
    times.insert(number_at(row, "real_time"));
  }
  EXPECT_EQ(at(all[4], "aggregate_name"), "median");
  EXPECT_NEAR(number_at(all[4], "real_time"), *std::next(times.begin()), 1e-3);
  EXPECT_EQ(at(all[14], "layer.shared_with"), at(all[7], "layer.case"));
}

TEST_F(Workers, RunsKeepToTheOtherFlags) {
  const List all = rows("--runs 2 --benchmark_repetitions 2 --benchmark_min_time 7x --op conv");
  ASSERT_EQ(all.size(), 4U + 4);
  EXPECT_EQ(at(all[3], "iterations"), 7);
  EXPECT_EQ(at(all[3], "layer.process"), 1);
  const Finished bad = scratch.run(kRun + std::string("--runs 2 --op cnov --benchmark_out=o.json"));
  EXPECT_EQ(bad.status, 2);
  EXPECT_TRUE(contains(bad.err, "did you mean 'conv'"));
  EXPECT_FALSE(std::filesystem::exists(scratch.path() / "o.json"));
}

TEST_F(Workers, EachRunIsAFreshProcess) {
  // oneDNN prints its header once in a process, and on stdout, which must not reach the results.
  const Finished run = scratch.run(std::string("ONEDNN_VERBOSE=1 ") + kRun +
                                   "--runs 3 --benchmark_format=json 2>&1 >run.json | "
                                   "grep -c ',info,oneDNN v'");
  EXPECT_EQ(run.out, "3\n");
  EXPECT_EQ(at(parse_json(scratch.read("run.json")), "context.environment.ONEDNN_VERBOSE"), "1");
}

TEST_F(Workers, AnswerTheRequestsOfVersion1) {
  scratch.write("requests", R"({"ask":"offer"}
{"ask":"identity","about":["HOME"]}
{"ask":"rows","about":{"cases":["relu/net/act/fp32/auto/b1"],"revisits":false,"counters":true}}
{"ask":"slice","about":"relu/net/act/fp32/auto/b1"}
)");
  const Strings lines =
      split(scratch.run(std::string("HOME=/h ") + kRun + "--worker < requests").out);
  ASSERT_EQ(lines.size(), 5U);
  EXPECT_EQ(lines[0], R"({"layer_bench_worker":1})");
  const Value offer = parse_json(lines[1]);
  EXPECT_EQ(at(offer, "cases.1.work"), at(offer, "cases.2.work"));
  EXPECT_NE(at(offer, "cases.0.work"), at(offer, "cases.1.work"));
  EXPECT_EQ(at(offer, "cases.0.layer.case"), "conv/net/first/fp32/auto/b1");
  EXPECT_EQ(at(parse_json(lines[2]), "variables.HOME"), "/h");
  EXPECT_TRUE(contains(lines[2], "libdnnl"));
  EXPECT_EQ(number_at(parse_json(lines[3]), "0.counters.flops"), 16 * 64);
  EXPECT_GT(number_at(parse_json(lines[4]), "seconds"), 0);
}

TEST_F(Workers, AbNamesWhatDiffersAndBlamesAPlantedSlowdown) {
  scratch.run(shell_command({"cp", built_file("lib/libplanted_slowdown.so"), "slow.so"}));
  const Finished run =
      ab(std::string("LD_PRELOAD=./slow.so SLOW_OUTPUTS=1x16x8x8 SLOW_BY=200 ") + kRun,
         "--filter conv --threshold 100% --max-time 5m");
  EXPECT_EQ(run.status, 1) << run.err;
  EXPECT_TRUE(contains(run.err, "slow.so: not loaded -> "));
  EXPECT_TRUE(contains(run.err, "SLOW_BY: unset -> 200"));
  EXPECT_FALSE(contains(run.err, "program:"));
  EXPECT_EQ(at(parse_json(run.out), "rows.0.verdict"), "regressed");
}

#ifdef __x86_64__
TEST_F(Workers, AnOlderInstructionSetShowsAsAnotherKernel) {
  if (!__builtin_cpu_supports("avx2")) GTEST_SKIP() << "there is none older";
  const std::string older = std::string("ONEDNN_MAX_CPU_ISA=SSE41 ") + kRun;
  const Finished in_turns = ab(older, "--filter conv --threshold 100000%");
  const Finished stored =
      scratch.run(std::string(kRun) + "--benchmark_out=old.json >&2 && " + older +
                  "--benchmark_out=new.json >&2 && layer_bench compare old.json new.json --filter "
                  "conv --format json");
  for (const Finished& run : {in_turns, stored}) {
    const Value report = parse_json(run.out);
    EXPECT_TRUE(contains(at(report, "rows.0.cause").text(), "another kernel: "));
    EXPECT_EQ(at(report, "differences.0"), "ONEDNN_MAX_CPU_ISA: unset -> SSE41");
  }
}
#endif

TEST_F(Workers, DoNotOutliveAParentThatIsKilled) {
  const Finished run = scratch.run(R"(
    layer_bench --device cpu --network net.yaml --runs 2 --benchmark_min_time=1000s 2>banner &
    until [[ -s banner ]]; do sleep 0.05; done
    read -r worker _ < /proc/$!/task/$!/children
    kill -9 $!
    for _ in {1..600}; do
      grep -qs '^State:.[RS]' /proc/$worker/status || { echo "$worker ended"; break; }
      sleep 0.1
    done)");
  EXPECT_TRUE(contains(run.out, " ended"));
  EXPECT_FALSE(run.out.starts_with(" ")) << "there was no worker";
}

}  // namespace
}  // namespace layer_bench::testing
