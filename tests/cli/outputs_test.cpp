#include "support/text.h"
#include "tests/support/checks.h"
#include "tests/support/json.h"
#include "tests/support/scratch.h"

// Which files a command may replace, and in which format it writes.
namespace layer_bench::testing {
namespace {

class OutputRules : public ::testing::Test {
 protected:
  OutputRules() {
    scratch.write("net.yaml", "layers: [{op: relu, input: [1, 8]}, {op: relu, input: [1, 16]}]");
    scratch.write("notes.txt", "mine\n");
    scratch.run("cp " + shell_command({fixture("runs_v1.json")}) + " a.json; cp a.json b.json");
  }

  static std::string measure(const std::string& options) {
    return "layer_bench --device cpu --network net.yaml --benchmark_dry_run " + options;
  }

  void expect_kept(const std::string& file, const std::string& command,
                   const std::string& cause) const {
    const std::string before = scratch.read(file);
    ASSERT_NE(before, "");
    const Finished run = scratch.run(command);
    EXPECT_EQ(run.status, 2) << command;
    EXPECT_TRUE(contains(run.err, cause)) << command;
    EXPECT_EQ(scratch.read(file), before) << command;
  }

  Scratch scratch;
};

TEST_F(OutputRules, EachWriterReplacesItsOwnKindAndAnotherOnlyByForce) {
  ASSERT_EQ(
      scratch
          .run("layer_bench history add a.json && " + measure("--shard 0/1 --benchmark_out=s.json"))
          .status,
      0);
  scratch.write("shapes.csv", "M,N,K\n2,3,4\n");
  const std::vector<std::pair<std::string, std::string>> writers{
      {measure("--benchmark_out="), "run"},
      {measure("--benchmark_out="), "run.csv"},
      {measure("--benchmark_out_format=console --benchmark_out="), "run.txt"},
      {measure("--html="), "run.html"},
      {"layer_bench report a.json --html=", "page"},
      {"layer_bench advise a.json --benchmark_out=", "advice"},
      {"layer_bench compare a.json b.json --markdown=", "report.md"},
      {"layer_bench compare a.json b.json --junit=", "report.xml"},
      {"layer_bench compare a.json b.json --html=", "report.html"},
      {"layer_bench merge s.json --output=", "merged.json"},
      {"layer_bench baseline save a.json --baseline=", "base"},
      {"layer_bench import shapes.csv --output=", "imported.yaml"},
      {"layer_bench history --html=", "trends.html"},
      {"layer_bench history export --output=", "points.csv"},
      {"layer_bench history export --output=", "points.json"},
      {"layer_bench history export --output=", "points.md"},
      {"layer_bench history export --run 1 --output=", "exported.json"}};
  for (const auto& [command, file] : writers) {
    scratch.write(file, "mine\n");
    expect_kept(file, command + file, "--force replaces it");
    // Two processes a side leave a gate undecided.
    const int fine = contains(command, " compare ") ? 3 : 0;
    EXPECT_EQ(scratch.run(command + file + " --force").status, fine) << command;
    EXPECT_NE(scratch.read(file), "mine\n");
    const Finished again = scratch.run(command + file);
    EXPECT_EQ(again.status, fine) << command << again.err;
  }
}

TEST_F(OutputRules, ASlipLosesNoRunHistoryOrBaseline) {
  scratch.run("layer_bench history add a.json; layer_bench baseline save a.json");
  expect_kept("a.json", "layer_bench report --html a.json b.json", "a.json is not a page");
  expect_kept("layer_bench.db", "layer_bench report a.json --html layer_bench.db", "is not a page");
  expect_kept("layer_bench.baseline", measure("--benchmark_out=layer_bench.baseline"),
              "is not a run");
  scratch.write("config.json", R"({"context": {"my": "config"}})");
  expect_kept("config.json", measure("--benchmark_out=config.json"), "is not a run");
  expect_kept("a.json", "layer_bench history export -o a.json", "is not an export");
  expect_kept("notes.txt", "layer_bench doctor --save-device notes.txt",
              "is not a GPU's description");
  scratch.write("x.json.journal", "mine");
  expect_kept("x.json.journal", measure("--benchmark_out=x.json"), "is not a journal");
  scratch.write("tensors/output_0.npy", "mine");
  const std::string saving =
      "layer_bench profile net.yaml --device cpu --benchmark_dry_run --save-tensors tensors";
  scratch.write("net.yaml", "inputs: {x: [1, 8]}\nlayers: [{op: relu}]");
  expect_kept("tensors/output_0.npy", saving, "is not a NumPy array");
  EXPECT_EQ(scratch.run(saving + " --force && " + saving).status, 0);
}

TEST_F(OutputRules, NoInputIsReplacedEvenByForce) {
  scratch.write("sweep.yaml", "network: net.yaml");
  scratch.write("limits.yaml", "default: 5%");
  scratch.run("ln -s net.yaml link; ln a.json hard; layer_bench history add a.json; cp " +
              shell_command({fixture("device_v1.yaml")}) + " gpu.yaml");
  const std::string side = "'layer_bench --device cpu --sweep sweep.yaml'";
  const std::vector<std::pair<std::string, std::string>> slips{
      {"net.yaml", "--device cpu --sweep sweep.yaml --benchmark_out=net.yaml"},
      {"sweep.yaml", "--device cpu --sweep sweep.yaml --html ./sweep.yaml"},
      {"net.yaml", "profile net.yaml --device cpu --html link"},
      {"net.yaml", "advise net.yaml --device cpu --html net.yaml"},
      {"net.yaml", "advise a.json --shapes-from net.yaml --html net.yaml"},
      {"net.yaml", "ab --old " + side + " --new " + side + " --markdown net.yaml"},
      {"gpu.yaml", "report " + shell_command({fixture("imported_v1.json")}) +
                       " --target gpu.yaml --html gpu.yaml"},
      {"limits.yaml", "compare a.json b.json --thresholds limits.yaml --junit limits.yaml"},
      {"a.json", "report a.json --html hard"},
      {"a.json", "baseline save a.json -o a.json"},
      {"layer_bench.db", "history export -o layer_bench.db"}};
  for (const auto& [file, words] : slips) {
    expect_kept(file, "layer_bench " + words + " --force", "would overwrite the input");
  }
}

TEST_F(OutputRules, TwoOutputsCannotShareAPath) {
  for (const std::string& command :
       {std::string("layer_bench compare a.json b.json --markdown F --junit ./F"),
        measure("--benchmark_out=F --html F"), measure("--benchmark_out=F --html F.journal")}) {
    const Finished run = scratch.run(command + " --force");
    EXPECT_EQ(run.status, 2);
    EXPECT_TRUE(contains(run.err, "name the same file"));
    EXPECT_EQ(scratch.run("ls F*").out, "");
  }
}

TEST_F(OutputRules, ImportKeepsANetworkThatWasEdited) {
  scratch.write("shapes.csv", "M,N,K\n2,3,4\n");
  const std::string import = "layer_bench import shapes.csv -o mine.yaml";
  ASSERT_EQ(scratch.run(import + " && sed -i 's/$/\\r/' mine.yaml").status, 0);
  scratch.write("shapes.csv", "M,N,K\n5,3,4\n");
  EXPECT_EQ(scratch.run(import).status, 0) << "line ends are no edit";
  EXPECT_TRUE(contains(scratch.read("mine.yaml"), "m5_n3_k4"));
  for (const char* edit : {"sed -i s/m5_/first_/ mine.yaml", "echo '  - {op: relu}' >>mine.yaml",
                           "echo '# a remark' >>mine.yaml"}) {
    scratch.run(import + " --force; " + edit);
    expect_kept("mine.yaml", import, "with no edits");
  }
}

TEST_F(OutputRules, AnExtensionChoosesTheFormatUnlessAFlagDoes) {
  scratch.run(measure("--benchmark_out=x.CSV; ") + measure("--benchmark_out=x.csv.gz; ") +
              measure("--benchmark_out=x.json.gz --shard 0/1; ") +
              measure("--benchmark_out=x.out; ") +
              measure("--benchmark_out=y.csv --benchmark_out_format=json; ") +
              "layer_bench merge x.json.gz -o merged.csv");
  for (const char* read : {"cat x.CSV", "gunzip <x.csv.gz", "cat merged.csv"}) {
    const Finished csv = scratch.run(read);
    EXPECT_EQ(csv.status, 0);
    ASSERT_EQ(split(csv.out).size(), 3) << read;
    EXPECT_TRUE(split(csv.out)[1].starts_with("relu/net/relu0/fp32/auto/b1/manual_time,1,"))
        << read;
  }
  for (const char* read : {"gunzip <x.json.gz", "cat x.out", "cat y.csv"}) {
    EXPECT_EQ(list_at(parse_json(scratch.run(read).out), "benchmarks").size(), 2) << read;
  }
  EXPECT_TRUE(contains(scratch.run(measure("--benchmark_out=x.html")).err, "--html writes a page"));
}

TEST_F(OutputRules, ResumingAFinishedRunMakesItsPageAndMeasuresNothing) {
  scratch.run(measure("--benchmark_out=run.json.gz"));
  const std::string before = scratch.read("run.json.gz");
  EXPECT_EQ(scratch.run(measure("--benchmark_out=run.json.gz --resume --html new.html")).status, 0);
  EXPECT_EQ(scratch.read("run.json.gz"), before);
  EXPECT_TRUE(contains(scratch.read("new.html"), "relu/net/relu1/fp32"));
}

TEST_F(OutputRules, ResumingNeverTakesAnotherCommitsRun) {
  const auto is_taken = [&](const std::string& context) {
    return scratch.run(measure("--benchmark_out=run.json --resume " + context))
               .err.find("nothing is missing") != std::string::npos;
  };
  EXPECT_FALSE(is_taken("--benchmark_context=commit=old"));
  EXPECT_TRUE(is_taken("--benchmark_context=commit=old"));
  EXPECT_FALSE(is_taken("--benchmark_context=commit=new"));
  EXPECT_EQ(at(parse_json(scratch.read("run.json")), "context.commit"), "new");
  EXPECT_FALSE(is_taken("--benchmark_context=sha=1"));
  EXPECT_FALSE(is_taken(""));

  // The journal stays, since the page cannot be written.
  scratch.run(measure("--benchmark_out=run.json --benchmark_context=sha=1 --html /dev/full"));
  expect_kept("run.json.journal",
              measure("--benchmark_out=run.json --benchmark_context=sha=2 --resume"),
              "sha: 1 -> 2");
}

TEST_F(OutputRules, ShardsOfTwoCommitsDoNotMerge) {
  scratch.run(measure("--shard 0/2 --benchmark_out=0.json --benchmark_context=commit=a; ") +
              measure("--shard 1/2 --benchmark_out=1.json --benchmark_context=commit=b"));
  const Finished run = scratch.run("layer_bench merge 0.json 1.json -o all.json");
  EXPECT_EQ(run.status, 2);
  EXPECT_TRUE(contains(run.err, "commit: "));
}

TEST_F(OutputRules, AWritePastTheLimitOnFilesIsAMessage) {
  for (const char* words : {"report a.json --html page.html", "describe vgg19 >layers.txt",
                            "history add a.json", "baseline save a.json"}) {
    const Finished run = scratch.run(std::string("(ulimit -f 1; layer_bench ") + words +
                                     ") 2>&1 | tail -n 1; exit $PIPESTATUS");
    EXPECT_TRUE(run.status == 1 || run.status == 2) << words << " ended with " << run.status;
    EXPECT_TRUE(contains(run.out, "layer_bench: ")) << words;
  }
}

}  // namespace
}  // namespace layer_bench::testing
