#include <algorithm>

#include "support/text.h"
#include "tests/support/checks.h"
#include "tests/support/json.h"
#include "tests/support/scratch.h"

// Against scripted workers, so that no verdict depends on this machine.
namespace layer_bench::testing {
namespace {

class Ab : public ::testing::Test {
 protected:
  Finished ab(const std::string& variables, const std::string& options = "--format json") const {
    const std::string worker = shell_command({fixture("worker_v1.sh")});
    return scratch.run(
        shell_command({"layer_bench", "ab", "--old", "LOG=log " + worker + " >/dev/null 2>&1",
                       "--new", "LOG=new_log " + variables + " " + worker + "\n"}) +
        " " + options);
  }

  std::ptrdiff_t logged(const std::string& part) const {
    return std::ranges::count_if(split(scratch.read("log")), [&](const std::string& line) {
      return line.find(part) != std::string::npos;
    });
  }

  Scratch scratch;
};

TEST_F(Ab, SaysThatNothingDiffersAndFindsAllTheSame) {
  const Finished run = ab("");
  EXPECT_EQ(run.status, 0) << run.err;
  EXPECT_TRUE(run.err.starts_with("Nothing differs")) << run.err;
  EXPECT_EQ(at(parse_json(run.out), "counts.same"), 3);
  EXPECT_GE(logged("start"), 3);
  EXPECT_EQ(logged("/twin/"), 0) << "it shares the samples of a";
}

TEST_F(Ab, FindsARegressionAndItsCause) {
  const Finished run = ab("B_SECONDS=0.003 B_ENGINE=other");
  EXPECT_EQ(run.status, 1) << run.err;
  const Value row = at(parse_json(run.out), "rows.0");
  EXPECT_EQ(at(row, "case"), "conv/net/b/fp32/auto/b1");
  EXPECT_EQ(at(row, "verdict"), "regressed");
  EXPECT_EQ(at(row, "cause"), "another kernel: usual -> other");
  EXPECT_NEAR(number_at(row, "ratio"), 1.5, 1e-9);
  EXPECT_NEAR(number_at(row, "old_time"), 0.002, 1e-9);
  EXPECT_LT(number_at(row, "ratio_low"), 1.5);
  EXPECT_EQ(logged(R"("counters":true)"), 1) << "only the change needs counters";
  EXPECT_EQ(ab("B_SECONDS=0.003", "--threshold 100%").status, 0);
}

TEST_F(Ab, WritesAPage) {
  EXPECT_EQ(ab("B_SECONDS=0.003", "--html page.html").status, 1);
  EXPECT_TRUE(contains(scratch.read("page.html"), R"("headline":"FAILED: 1 regressed)"));
}

TEST_F(Ab, SpendsFurtherRestartsOnlyOnWhatIsUndecided) {
  const Value rows = at(parse_json(ab("B_SECONDS=0.00212").out), "rows");
  EXPECT_EQ(at(rows, "0.verdict"), "regressed");
  EXPECT_GT(number_at(rows, "0.processes"), number_at(rows, "1.processes"));
}

TEST_F(Ab, OutOfTimeIsInconclusiveAndNamesALongerCommand) {
  const Finished run = ab("", "--max-time 0.000001 --fail-on inconclusive");
  EXPECT_EQ(run.status, 1);
  EXPECT_TRUE(contains(run.out, "FAILED: 3 inconclusive"));
  EXPECT_TRUE(contains(run.out, "layer_bench ab --old"));
}

TEST_F(Ab, ACaseThatCrashesOrBecomesUnsupportedFailsAlone) {
  for (const auto& [fault, cause] : {std::pair{"crash", "its process was ended by signal 11"},
                                     {"skip", "became unsupported: no kernel"}}) {
    const Finished run = ab(std::string("B_FAULT=") + fault);
    EXPECT_EQ(run.status, 1) << run.err;
    const Value report = parse_json(run.out);
    EXPECT_EQ(at(report, "rows.0.verdict"), "failed");
    EXPECT_TRUE(contains(at(report, "rows.0.cause").text(), cause));
    EXPECT_EQ(at(report, "counts.same"), 2);
  }
}

TEST_F(Ab, GivesSpeedUpsAcrossDevicesOnlyIfAsked) {
  const Finished refused = ab("DEVICE=Other");
  EXPECT_EQ(refused.status, 2);
  EXPECT_TRUE(contains(refused.err, "--across device"));
  const Finished run = ab("DEVICE=Other B_SECONDS=0.008", "--across device --format json");
  EXPECT_EQ(run.status, 0);
  EXPECT_NEAR(number_at(parse_json(run.out), "rows.0.speedup"), 0.25, 1e-9);
}

TEST_F(Ab, AGreetingMayGainFieldsButNotAnotherProtocol) {
  const auto against = [&](const std::string& change) {
    const std::string worker = read_file(fixture("worker_v1.sh"));
    scratch.write("later.sh", replace_all(worker, R"(_worker":1)", R"(_worker":)" + change));
    return scratch.run("layer_bench ab --old 'bash later.sh' --new 'bash later.sh'");
  };
  EXPECT_EQ(against(R"(1,"release":9)").status, 0);
  const Finished refused = against("2");
  EXPECT_EQ(refused.status, 2);
  EXPECT_TRUE(contains(refused.err, "--old: the worker's protocol has format 2"));
}

TEST_F(Ab, BadUsageIsToldBeforeAnythingRuns) {
  for (const char* options : {"--max-time soon", "--junit no/such/file", "--fail-on slow",
                              "--threshold 0.1", "--format xml"}) {
    EXPECT_EQ(ab("", options).status, 2) << options;
  }
  EXPECT_EQ(logged("start"), 0);
  const Finished missing = scratch.run("layer_bench ab --old no_such_program --new true");
  EXPECT_EQ(missing.status, 2);
  EXPECT_TRUE(contains(missing.err, "--old: the command exited with status 127"));
  EXPECT_TRUE(
      contains(scratch.run("layer_bench ab --old false").err, "--new needs a layer_bench command"));
}

TEST_F(Ab, AProfileThatIsSlowerEndToEndFailsThoughNoLayerIs) {
  scratch.write("profile.sh", R"sh(echo '{"layer_bench_worker":1}'
while read -r request; do
  case $request in
    *'"offer"'*) echo '{"cases":[{"name":"a","work":"a"}],"variants":[{"name":"n","network":"n",
      "settings":{"profile":true},"layers":[{"layer":"a","case":"a"}]}]}' | tr -d '\n'; echo ;;
    *'"rows"'*) echo '[{"layer":{"end_to_end":{"seconds":'"$1"'}}}]' ;;
    *) echo '{"seconds":1}' ;;
  esac
done)sh");
  for (const auto& [seconds, status] : {std::pair{2, 0}, {3, 1}}) {
    const Finished run =
        scratch.run("layer_bench ab --format json --old 'sh profile.sh 2' --new 'sh profile.sh " +
                    std::to_string(seconds) + "'");
    EXPECT_EQ(run.status, status) << run.out << run.err;
    EXPECT_EQ(at(parse_json(run.out), "counts.same"), 1);
    EXPECT_NEAR(number_at(parse_json(run.out), "networks.0.end_to_end.ratio"), seconds / 2.0, 1e-9);
  }
}

TEST(AbOfNetworks, JudgesTheTotalFromEachSidesOwnLayersAndCalls) {
  const Scratch scratch;
  const auto network = [&](const std::string& file, const std::string& first) {
    scratch.write(file, "name: n\nlayers:\n  - {op: relu, " + first +
                            "}\n  - {name: b, op: relu, input: [1, 64]}");
  };
  network("old.yaml", "name: a, input: [1, 4096]");
  network("calls.yaml", "name: a, input: [1, 4096], calls: 5000");
  network("renamed.yaml", "name: a2, input: [4096, 4096]");
  for (const auto& [file, cause] :
       {std::pair{"calls", "calls of a: 1 -> 5000"}, {"renamed", "added: a2"}}) {
    const Finished run = scratch.run(
        "layer_bench ab --format json --threshold 100% --max-time 30 "
        "--old 'layer_bench --device cpu --threads 1 --network old.yaml' "
        "--new 'layer_bench --device cpu --threads 1 --network " +
        std::string(file) + ".yaml'");
    EXPECT_EQ(run.status, 1) << run.out << run.err;
    EXPECT_TRUE(contains(at(parse_json(run.out), "networks.0.cause").text(), cause));
  }
}

}  // namespace
}  // namespace layer_bench::testing
