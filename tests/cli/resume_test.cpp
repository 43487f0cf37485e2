#include <fmt/format.h>

#include "benchmarks/runner/run_context.h"
#include "support/json.h"
#include "support/text.h"
#include "tests/support/checks.h"
#include "tests/support/json.h"
#include "tests/support/scratch.h"

namespace layer_bench::testing {
namespace {

constexpr auto kRunToFile =
    "layer_bench --device cpu --threads 1 --network net.yaml --benchmark_out=run.json ";
constexpr auto kSlowly = "--benchmark_min_time=0.03s --cache warm ";

class Resume : public ::testing::Test {
 protected:
  Resume() {
    scratch.write("net.yaml", R"(
layers:
  - {name: first, op: relu, for: {n: 1..8}, input: [$n, 16, 20, 20]}
  - {name: again, op: relu, from: first.1}
  - {name: flat, op: reshape, shape: [1, -1]})");
  }

  // Once three batches are in the journal. Without job control, bash would have it ignore SIGINT.
  Finished interrupt(const std::string& signal, const std::string& options = "") const {
    return scratch.run(fmt::format(R"(set -m; {}{}{} &
      until (($(cat run.json.journal | wc -l) > 3 || SECONDS > 100)); do sleep 0.01; done 2>/dev/null
      kill -{} -- -$!; wait $!)",
                                   kRunToFile, kSlowly, options, signal));
  }

  Finished resume(const std::string& options = "") const {
    return scratch.run(fmt::format("{}{}--resume {}", kRunToFile, kSlowly, options));
  }

  List names() const { return of_each_row(scratch.read("run.json"), "name"); }

  List names_of_a_whole_run() const {
    const Strings lines = split(resume("--benchmark_list_tests").out);
    return {lines.begin(), lines.end()};
  }

  Strings files() const { return split(scratch.run("ls -A | grep run.json").out); }

  // The rows of the journal's whole lines keep their times, and only those count as resumed.
  void expect_to_go_on_from_the_journal() const {
    const std::string journal = scratch.read("run.json.journal");
    const Strings lines = split(journal.substr(0, journal.rfind('\n')));
    ASSERT_EQ(resume().status, 0);
    ASSERT_EQ(names(), names_of_a_whole_run());
    const Value run = parse_json(scratch.read("run.json"));
    int kept = 0;
    for (const std::string& line : std::span(lines).subspan(1)) {
      for (const Value& result : list_at(parse_json(line), "results")) {
        const auto row = std::ranges::find(run["benchmarks"].items(), result["layer"]["case"],
                                           [](const Value& each) { return each["layer"]["case"]; });
        EXPECT_NEAR(number_at(*row, "real_time"), 1e9 * number_at(result, "seconds"), 1e-3);
        ++kept;
      }
    }
    EXPECT_GT(kept, 0);
    EXPECT_EQ(at(run, "context.resumed_rows"), kept);
    EXPECT_EQ(files(), Strings{"run.json"});
  }

  Scratch scratch;
};

TEST_F(Resume, AfterAnySignalMeasuresOnlyWhatIsMissing) {
  for (const std::string signal : {"INT", "TERM", "KILL"}) {
    scratch.write("run.json", kEarlierRun);
    const Finished cut = interrupt(signal);
    EXPECT_GT(cut.status, 128) << signal;
    EXPECT_EQ(static_cast<bool>(contains(cut.err, "--resume goes on")), signal != "KILL")
        << cut.err;
    EXPECT_EQ(scratch.read("run.json"), kEarlierRun);
    expect_to_go_on_from_the_journal();
  }
}

TEST_F(Resume, AfterAFullDisk) {
  scratch.write("run.json", kEarlierRun);
  const Finished full =
      scratch.run(fmt::format("ulimit -f 8; {}{} >/dev/null", kRunToFile, kSlowly));
  EXPECT_EQ(full.status, 1);
  EXPECT_TRUE(contains(full.err, "File too large; the same command with --resume"));
  EXPECT_EQ(scratch.read("run.json"), kEarlierRun);
  expect_to_go_on_from_the_journal();
}

TEST_F(Resume, DropsALineThatWasCutOff) {
  interrupt("KILL");
  scratch.run("truncate -s -20 run.json.journal");
  expect_to_go_on_from_the_journal();
}

TEST_F(Resume, RefusesOtherSettingsAndKeepsTheJournal) {
  interrupt("TERM");
  const std::string journal = scratch.read("run.json.journal");
  for (const auto& [options, change] :
       {std::pair("--benchmark_min_time=1x", "min_time: 0.03s -> 1x"),
        std::pair("--dtype fp64", "cases: "), std::pair("--shard 0/1", "shard")}) {
    const Finished refused = resume(options);
    EXPECT_EQ(refused.status, 2);
    EXPECT_TRUE(contains(refused.err, change));
  }
  scratch.run("sed -i 's/20, 20/20, 21/' net.yaml");
  EXPECT_TRUE(contains(resume().err, "other settings"));
  EXPECT_EQ(scratch.read("run.json.journal"), journal);
}

TEST_F(Resume, KeepsEveryRepetitionOfEveryProcess) {
  const std::string options = "--runs 6 --benchmark_repetitions=2 --benchmark_filter='first.[12]'";
  interrupt("KILL", options);
  ASSERT_EQ(resume(options).status, 0);
  const List processes = of_each_row(scratch.read("run.json"), "layer.process");
  ASSERT_EQ(processes.size(), 2U * (12 + 4));
  EXPECT_GT(number_at(parse_json(scratch.read("run.json")), "context.resumed_rows"), 0);
  EXPECT_EQ(List(processes.begin(), processes.begin() + 4), (List{0, 0, 1, 1}));
}

TEST_F(Resume, WithNoJournalStartsAfreshUnlessTheFileIsWhole) {
  ASSERT_EQ(resume().status, 0);
  const std::string whole = scratch.read("run.json");
  const Finished again = resume();
  EXPECT_EQ(again.status, 0);
  EXPECT_TRUE(contains(again.err, "nothing is missing"));
  EXPECT_EQ(scratch.read("run.json"), whole);

  scratch.write("run.json.journal", R"({"layer_bench_journal": 1})"
                                    "\n");  // of a later run with no row yet
  EXPECT_EQ(resume().status, 0);
  EXPECT_NE(scratch.read("run.json"), whole);
}

TEST_F(Resume, ARunWithoutItKeepsTheOldJournal) {
  interrupt("KILL");
  const std::string journal = scratch.read("run.json.journal");
  EXPECT_TRUE(
      contains(scratch.run(kRunToFile + std::string("--benchmark_dry_run")).err, "starts afresh"));
  EXPECT_EQ(scratch.read("run.json.journal.old"), journal);
}

TEST_F(Resume, TwoRunsCannotShareAFile) {
  const Finished second = scratch.run(fmt::format("flock run.json.journal {}", kRunToFile));
  EXPECT_EQ(second.status, 2);
  EXPECT_TRUE(contains(second.err, "another run is writing"));
}

// Its settings name a machine, so they are replaced by this one's.
TEST_F(Resume, ReadsAJournalOfVersion1) {
  interrupt("KILL");
  const std::string frozen = read_file(fixture("journal_v1.jsonl"));
  const std::string own = split(scratch.read("run.json.journal")).front();
  scratch.write("run.json.journal", frozen.substr(0, frozen.find("\"settings\"")) +
                                        own.substr(own.find("\"settings\"")) +
                                        frozen.substr(frozen.find('\n')));
  expect_to_go_on_from_the_journal();
}

// As the first release wrote it for a plain run: an entry for each unit, and not for each group.
TEST_F(Resume, APlainRunTakesAJournalThatHoldsAPartOfAGroup) {
  const std::string frozen = read_file(fixture("journal_v1.jsonl"));
  ASSERT_EQ(scratch.run(fmt::format("{}--cache warm", kRunToFile)).status, 0);
  const Value context = parse_json(scratch.read("run.json"))["context"];
  scratch.write(
      "run.json.journal",
      to_json(Record{{"layer_bench_journal", 1}, {"settings", run_settings_of(context.fields())}}) +
          frozen.substr(frozen.find('\n')));
  const Finished resumed = scratch.run(fmt::format("{}--cache warm --resume", kRunToFile));
  ASSERT_EQ(resumed.status, 0) << resumed.err;
  const Value run = parse_json(scratch.read("run.json"));
  EXPECT_EQ(names(), names_of_a_whole_run());
  EXPECT_EQ(at(run, "benchmarks.0.iterations"), 13056);
  EXPECT_GE(list_at(run, "benchmarks.7.layer.visits").size(), 5);
}

TEST_F(Resume, AJournalOfALaterVersionIsRefusedAndKept) {
  const std::string later = R"({"layer_bench_journal": 2, "settings": {}})"
                            "\n{}\n";
  scratch.write("run.json.journal", later);
  const Finished run = resume();
  EXPECT_EQ(run.status, 2);
  EXPECT_TRUE(contains(run.err, "the journal has format 2"));
  EXPECT_EQ(scratch.read("run.json.journal"), later);
}

using SlowResume = Resume;

TEST_F(SlowResume, FiftyRunsThatAreKilledAtRandomEndWithEveryRow) {
  constexpr std::array kSignals{"KILL", "TERM", "INT"};
  Dice dice(9);
  const List whole = names_of_a_whole_run();
  int kills = 0;
  for (int killed_runs = 0; killed_runs < 50;) {
    std::filesystem::remove(scratch.path() / "run.json");
    const int before = kills;
    for (int most_ms = 400;; most_ms += 20, ++kills) {
      const Finished run = scratch.run(fmt::format("timeout --foreground -s {} {}e-3 {}{}--resume",
                                                   kSignals.at(dice.between(0, 2)),
                                                   dice.between(1, most_ms), kRunToFile, kSlowly));
      if (run.status == 0) break;
      ASSERT_TRUE(run.status == 124 || run.status == 137) << run.err;
    }
    killed_runs += static_cast<int>(kills > before);
    ASSERT_EQ(names(), whole);
    ASSERT_EQ(of_each_row(scratch.read("run.json"), "layer.verified"), List(whole.size(), true));
    ASSERT_EQ(files(), Strings{"run.json"});
  }
  std::cout << "kills: " << kills << '\n';
}

TEST(SlowSweep, OfTenThousandCasesRunsInFlatMemory) {
  const Finished run = Scratch().run(R"(
    layer_bench --device cpu --layer '{op: relu, input: [$a, $b]}' --set a=1..100 --set b=1..100 \
      --benchmark_min_time=1x --cache warm --benchmark_out=run.json >rows &
    for rows in 2000 9800; do
      until (($(wc -l <rows) > rows || SECONDS > 500)); do sleep 0.02; done
      read -r worker _ </proc/$!/task/$!/children
      awk '/VmRSS/ {print $2}' /proc/{$!,$worker}/status
    done
    wait $! && grep -c '^relu/' rows)");
  const Strings kilobytes = split(run.out);
  ASSERT_EQ(kilobytes.size(), 5U) << run.err;
  std::cout << "kB of the parent and its worker, early and late: " << join(kilobytes, " ") << '\n';
  EXPECT_EQ(kilobytes[4], "10000");
  EXPECT_LT(std::stod(kilobytes[2]) + std::stod(kilobytes[3]),
            1.1 * (std::stod(kilobytes[0]) + std::stod(kilobytes[1])));
}

}  // namespace
}  // namespace layer_bench::testing
