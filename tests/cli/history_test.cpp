#include <fmt/format.h>

#include "results/io/sqlite.h"
#include "support/text.h"
#include "tests/support/checks.h"
#include "tests/support/json.h"
#include "tests/support/made_up_runs.h"
#include "tests/support/scratch.h"

namespace layer_bench::testing {
namespace {

class HistoryCommands : public ::testing::Test {
 protected:
  HistoryCommands() { next.processes = 1; }

  // As runs/001.json and so on, of the commits c001 and so on.
  void write_runs(int count) {
    for (int i = 0; i < count; ++i) {
      next.seed = ++written;
      MadeUpRun run = next;
      run.context.emplace_back("commit", fmt::format("c{:03}", written));
      scratch.write(fmt::format("runs/{:03}.json", written), run.json());
    }
  }
  Finished history(const std::string& arguments) const {
    return scratch.run("layer_bench history " + arguments);
  }
  List rows(const std::string& arguments) const {
    return list_at(parse_json(history(arguments + " --format json").out), "rows");
  }
  std::int64_t query(const std::string& sql) const {
    return sqlite::Database(scratch.path() / "layer_bench.db", true).number(sql);
  }

  MadeUpRun next = MadeUpRun::of(3);
  int written = 0;
  Scratch scratch;
};

TEST_F(HistoryCommands, KeepARunOnceAndWholeWithItsLabels) {
  write_runs(2);
  ASSERT_EQ(history("add runs/001.json --commit abcdef --machine lab --date 2030-01-02").status, 0);
  scratch.run("gzip -k runs/001.json");
  EXPECT_TRUE(contains(history("add runs/001.json.gz runs/002.json").err, "is run 1 already"));
  const List runs = rows("list");
  ASSERT_EQ(runs.size(), 2U);
  EXPECT_EQ(at(runs[0], "commit"), "c002");
  EXPECT_EQ(at(runs[1], "machine"), "lab: Made Up, 2 threads");
  EXPECT_EQ(at(runs[1], "versions"), "oneDNN 3.1");
  EXPECT_EQ(at(runs[1], "date"), "2030-01-02T00:00:00Z");
  EXPECT_EQ(history("export --run abcd").out, scratch.read("runs/001.json"));
  EXPECT_EQ(split(history("export layer1").out).size(), 3U);
  EXPECT_EQ(rows("show layer1").size(), 2U) << "a trend for each machine";
  EXPECT_EQ(history("remove 1").status, 0);
  EXPECT_EQ(rows("show layer1").size(), 1U);
}

TEST_F(HistoryCommands, CheckNamesTheRunOfAStepAndItsCause) {
  write_runs(8);
  next.cases[1].seconds *= 1.4;
  next.cases[1].layer = {{"engine", "other"}};
  write_runs(6);
  history("add runs");
  EXPECT_EQ(history("check").status, 1);
  const List found = rows("check");
  ASSERT_EQ(found.size(), 2U);
  EXPECT_EQ(at(found[1], "case"), "net/fp32/auto/b1");
  EXPECT_EQ(at(found[0], "case"), next.cases[1].name);
  EXPECT_EQ(at(found[0], "commit"), "c009");
  EXPECT_EQ(at(found[0], "cause"), "another kernel: usual -> other");
  EXPECT_NEAR(number_at(found[0], "ratio"), 1.4, 0.02);
  for (const char* passes : {"--since c009", "--last 6", "layer0", "--threshold 50%"}) {
    EXPECT_EQ(history(std::string("check ") + passes).status, 0) << passes;
  }
  EXPECT_TRUE(contains(history("show layer1").out, "▁▁▁▁▁▁▁▁██████"));
}

TEST_F(HistoryCommands, CheckFailsOnACaseThatNoLongerRuns) {
  write_runs(1);
  next.cases[0].fields = {{"skipped", true}, {"skip_message", "no kernel"}};
  write_runs(2);
  history("add runs");
  const Finished check = history("check");
  EXPECT_EQ(check.status, 1);
  EXPECT_TRUE(contains(check.out, "too few for a trend"));
  EXPECT_EQ(at(rows("check").at(0), "run"), 2);

  next.cases.erase(next.cases.begin());
  write_runs(1);
  history("add runs/004.json --date 2999-01-01");
  EXPECT_EQ(history("check").status, 3) << "the case is long gone, and there is no trend yet";
}

TEST_F(HistoryCommands, AnUndecidedCheckNamesCommandsThatSettleIt) {
  write_runs(6);
  MadeUpRun disturbed = next;
  disturbed.is_crowded = true;
  disturbed.cases[0].seconds *= 3;
  scratch.write("runs/007.json", disturbed.json());
  history("add runs --machine 'our lab'");
  const Finished check = history("check");
  EXPECT_EQ(check.status, 3);
  const Strings lines = split(check.out);
  ASSERT_GE(lines.size(), 3);
  const auto commands = std::span(lines).last(3);
  ASSERT_EQ(scratch.run(commands[0]).status, 0);
  EXPECT_EQ(scratch.read("before.json"), scratch.read("runs/006.json"));
  EXPECT_EQ(commands[1], "  layer_bench check before.json --benchmark_out=now.json");
  next.seed = 8;
  scratch.write("now.json", next.json());
  ASSERT_EQ(scratch.run(commands[2]).status, 0);
  EXPECT_EQ(history("check").status, 0);
}

TEST_F(HistoryCommands, AddIsAllOrNothing) {
  write_runs(2);
  history("add runs/001.json");
  scratch.write("bad.json", R"({"benchmarks": [{"name": "a"}]})");
  EXPECT_EQ(history("add runs/002.json bad.json").status, 2);
  EXPECT_EQ(rows("list").size(), 1U);
}

TEST_F(HistoryCommands, ConcurrentWritersLoseAndDoubleNothing) {
  write_runs(8);
  const Finished run = scratch.run(
      "for f in runs/*.json runs/*.json; do layer_bench history add $f || echo failed & done; "
      "wait");
  EXPECT_EQ(run.out, "") << run.err;
  EXPECT_EQ(rows("list").size(), 8U);
  EXPECT_EQ(query("SELECT count(*) FROM results"), 8 * 3);
}

TEST_F(HistoryCommands, AWriterThatIsKilledLeavesNoPartOfItsRuns) {
  next = MadeUpRun::of(300);
  next.processes = 1;
  write_runs(2);
  history("add runs/001.json");
  // The writer stores one run, and then waits for the next, which never comes.
  const Finished killed = scratch.run(R"(
    mkfifo never
    layer_bench history add runs/002.json never &
    exec 3> never
    ls layer_bench.db-journal
    kill -9 $!; wait)");
  EXPECT_EQ(killed.out, "layer_bench.db-journal\n") << "it was not killed while it wrote";
  EXPECT_EQ(rows("list").size(), 1U);
  EXPECT_EQ(history("add runs").status, 0);
  EXPECT_EQ(query("SELECT count(*) FROM results"), 2 * 300);
  EXPECT_EQ(query("SELECT count(*) FROM pragma_integrity_check WHERE integrity_check = 'ok'"), 1);
}

TEST_F(HistoryCommands, LeaveOtherFilesAlone) {
  write_runs(1);
  const auto expect_refusal = [&](const std::string& arguments, const std::string& cause) {
    const Finished run = history(arguments);
    EXPECT_EQ(run.status, 2) << arguments;
    EXPECT_TRUE(contains(run.err, cause));
  };
  expect_refusal("list", "holds no history yet");
  EXPECT_FALSE(std::filesystem::exists(scratch.path() / "layer_bench.db"));
  const std::string text = scratch.read("runs/001.json");
  expect_refusal("add runs --db runs/001.json", "not a database");
  EXPECT_EQ(scratch.read("runs/001.json"), text);
  sqlite::Database(scratch.path() / "other.db", true).execute("CREATE TABLE mine (a)");
  expect_refusal("add runs --db other.db", "another program's database");
  expect_refusal("add runs --date 2026", "--date takes");
  expect_refusal("add runs --date 2026-02-31", "--date takes");
  history("add runs");
  expect_refusal("show nothing", "matches no case");
  expect_refusal("export -o layer_bench.db", "would overwrite");
  expect_refusal("lsit", "did you mean 'list'");
  query("PRAGMA user_version = 3");
  expect_refusal("list", "has format 3");
}

TEST_F(HistoryCommands, OpenTheFrozenDatabaseOfFormat1) {
  std::filesystem::copy_file(fixture("history_v1.db"), scratch.path() / "layer_bench.db");
  EXPECT_EQ(history("export --run first").out, read_file(fixture("run_v1.json")));
  EXPECT_EQ(history("export --run second").out, read_file(fixture("runs_v1.json")));
  EXPECT_NEAR(number_at(rows("export conv/net/first/fp32.*width").at(0), "real_time"), 3240e-9,
              1e-9);
  EXPECT_EQ(history("check").status, 3);
  EXPECT_EQ(scratch.read("layer_bench.db"), read_file(fixture("history_v1.db")))
      << "it was only read";
  write_runs(1);
  EXPECT_EQ(history("add runs").status, 0);
  EXPECT_EQ(rows("list").size(), 3U);
  EXPECT_EQ(query("PRAGMA user_version"), 2);
  EXPECT_EQ(query("SELECT count(DISTINCT run_id) FROM totals"), 3);
}

TEST_F(HistoryCommands, OpenTheFrozenDatabaseOfFormat2) {
  std::filesystem::copy_file(fixture("history_v2.db"), scratch.path() / "layer_bench.db");
  EXPECT_EQ(history("export --run 1").out, read_file(fixture("variants_v1.json")));
  write_runs(1);
  EXPECT_EQ(history("add runs").status, 0);
  EXPECT_EQ(query("SELECT count(DISTINCT run_id) FROM totals"), 2);
  EXPECT_TRUE(contains(
      scratch.run(shell_command({"layer_bench", "report", fixture("variants_v1.json")})).out,
      "only 1 conv layer, without 1 relu layer"));
}

}  // namespace
}  // namespace layer_bench::testing
