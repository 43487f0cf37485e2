#include <fmt/format.h>

#include <set>

#include "results/short_names.h"
#include "support/text.h"
#include "tests/support/checks.h"
#include "tests/support/scratch.h"

namespace layer_bench::testing {
namespace {

constexpr auto kLongNames = R"(
inputs: {image: [$batch, 16, 8, 8]}
layers:
  - {name: backbone.encoder.stage1.block1.attention.output.projection, op: conv, channels: 16, kernel: 1}
  - {name: backbone.encoder.stage1.block2.attention.output.projection, op: conv, channels: 8, kernel: 1}
  - {name: first, op: relu, dtype: tf32}
  - {name: second, op: exp, dtype: tf32}
)";

// Runs it on a terminal of that width, which gives stdout and stderr together.
std::string on_terminal(const Scratch& scratch, int columns, const std::string& command) {
  const std::string line =
      fmt::format("stty cols {}; NO_COLOR=1 layer_bench {} 2>/dev/null", columns, command);
  return replace_all(scratch.run(shell_command({"script", "-qec", line, "/dev/null"})).out, "\r",
                     "");
}

TEST(Terminal, EveryTableFitsItsWidth) {
  const Scratch scratch;
  scratch.write("net.yaml", kLongNames);
  const std::string run = " --device cpu --benchmark_min_time=5x --network net.yaml --batch 1,2";
  Strings commands{run + " --benchmark_out=run.json --benchmark_repetitions=2",
                   "profile" + run,
                   "history add run.json && layer_bench history show conv",
                   "history list",
                   "describe vgg19",
                   "describe vgg19 --by module",
                   "plan net.yaml --target h100",
                   "plan net.yaml --target h100,l4 --by layer",
                   "doctor",
                   "report run.json",
                   "compare run.json --across batch",
                   "report " + shell_command({fixture("published/pytorch.txt")})};
  for (const char* table : {"cases", "layers", "kernels", "layer-kernels", "model", "modules"}) {
    commands.push_back(std::string("report run.json --table ") + table);
  }
  for (const int columns : {80, 110}) {
    for (const std::string& command : commands) {
      const Strings lines = split(on_terminal(scratch, columns, command));
      EXPECT_GT(lines.size(), 1) << command;
      for (const std::string& line : lines) {
        if (line.starts_with("  layer_bench ")) continue;  // a command to copy
        EXPECT_LE(std::ssize(line), columns) << command << '\n' << line;
      }
    }
  }
}

TEST(Terminal, NamesWhatItLeavesOutWhileAPipeGetsAll) {
  const Scratch scratch;
  const std::string narrow = on_terminal(scratch, 80, "describe vgg19");
  EXPECT_TRUE(contains(narrow, "Too wide for this terminal: source_name, attributes"));
  EXPECT_TRUE(contains(narrow, "173,408,256"));
  EXPECT_TRUE(
      contains(scratch.run("layer_bench describe vgg19").out, "vgg_19/conv1/conv1_1/BiasAdd"));
}

TEST(Terminal, KeepsTheColumnThatTheRowsAreSortedBy) {
  const std::string command =
      "report " + shell_command({fixture("published/kernels.txt")}) + " --table kernels";
  const auto left_out = [](const std::string& text) { return text.substr(text.find("Too wide")); };
  const Scratch scratch;
  const std::string column = "kernel_arithmetic_throughput";
  EXPECT_TRUE(contains(left_out(on_terminal(scratch, 80, command)), column));
  EXPECT_FALSE(contains(left_out(on_terminal(scratch, 80, command + " --sort " + column)), column));
}

TEST(Terminal, ASkipIsSaidOnce) {
  const Scratch scratch;
  scratch.write("net.yaml", kLongNames);
  const Finished run =
      scratch.run("layer_bench --device cpu --benchmark_dry_run --network net.yaml 2>&1");
  const std::size_t first = run.out.find("skipped: ");
  const std::string reason = run.out.substr(first, run.out.find('\n', first) - first);
  EXPECT_EQ(run.out.rfind(reason), first) << run.out;
  EXPECT_TRUE(contains(run.out, "skipped, like first above"));
  EXPECT_TRUE(contains(run.out, "skipped: 2 cases; the table says why"));
}

TEST(Terminal, HelpStartsWithTheCommandsAndTheCommonOptions) {
  const std::string help = Scratch().run("layer_bench --help").out;
  EXPECT_LT(help.find("  describe"), help.find("--network"));
  EXPECT_LT(help.find("--benchmark_filter"), help.find("--cudnn"));
  for (const std::string& line : split(help.substr(0, help.find("Examples:")))) {
    EXPECT_LE(line.size(), 80) << line;
  }
}

TEST(ShortNames, LoseWhatIsSharedAndKeepWhatTellsThemApart) {
  EXPECT_EQ(short_names({"conv/vgg19/conv1_1/fp32/auto/b1", "relu/vgg19/relu1_1/fp32/auto/b1"}, 22),
            (Strings{"conv/vgg19/conv1_1/..", "relu/vgg19/relu1_1/.."}));
  Dice dice(25);
  for (int trial = 0; trial < 100; ++trial) {
    const std::string shared(dice.between(30, 60), 'a');
    const auto width = static_cast<std::size_t>(dice.between(12, 30));
    Strings names{shared, shared, shared};
    const auto from_an_end = static_cast<std::size_t>(dice.between(0, 8));
    const std::size_t place = trial % 2 == 0 ? from_an_end : shared.size() - 1 - from_an_end;
    names[1][place] = 'b';
    names[2][place] = 'c';
    names = short_names(names, width);
    EXPECT_EQ(std::set(names.begin(), names.end()).size(), 3);
    for (const std::string& name : names) EXPECT_EQ(name.size(), width);
  }
  EXPECT_EQ(short_names({"ééééééééé"}, 9), Strings{"é..éé"});
}

}  // namespace
}  // namespace layer_bench::testing
