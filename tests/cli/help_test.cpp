#include "support/text.h"
#include "tests/support/checks.h"
#include "tests/support/scratch.h"

namespace layer_bench::testing {
namespace {

// What bash would offer for the last word, which may be empty.
Strings completions(const Strings& words) {
  return split(Scratch()
                   .run("source <(layer_bench completion); COMP_WORDS=(layer_bench " +
                        shell_command(words) + "); COMP_CWORD=" + std::to_string(words.size()) +
                        R"(; _layer_bench; for word in "${COMPREPLY[@]}"; do echo "$word"; done)")
                   .out);
}

TEST(Help, HasAnExampleOfEveryCommand) {
  Strings commands = completions({""});
  for (const std::string group : {"baseline", "history"}) {
    for (const std::string& name : completions({group, ""})) commands.push_back(group + " " + name);
  }
  ASSERT_GT(commands.size(), 20U);
  for (const std::string& command : commands) {
    const std::string help = Scratch().run("layer_bench " + command + " --help").out;
    EXPECT_TRUE(contains(help.substr(help.find("Examples:")), "layer_bench " + command));
  }
}

TEST(Help, VersionNamesTheLibrariesOrSaysThatTheyAreAbsent) {
  const Finished run = Scratch().run("layer_bench --version");
  EXPECT_EQ(run.status, 0);
  EXPECT_TRUE(contains(run.out, "\nharness: Google Benchmark 1."));
  for (const auto& [part, library] : {std::pair("cpu", "oneDNN 3."), std::pair("cuda", "cuDNN 9."),
                                      std::pair("onnx", "libonnx 1.")}) {
    const bool is_built = exists(built_file(std::string("lib/liblayer_bench_") + part + ".so"));
    EXPECT_TRUE(contains(run.out, part + std::string(": ") + (is_built ? library : "absent")));
  }
}

TEST(Completion, OffersCommandsOptionsAndValues) {
  EXPECT_EQ(completions({"desc"}), Strings{"describe"});
  EXPECT_EQ(completions({"--res"}), Strings{"--resume"});
  EXPECT_EQ(completions({"describe", "vg"}), Strings{"vgg19"});
  EXPECT_EQ(completions({"history", "export", "--r"}), Strings{"--run"});
  EXPECT_EQ(completions({"--dtype", "fp32,b"}), Strings{"fp32,bf16"});
  EXPECT_EQ(completions({"--cache", "="}), (Strings{"cold", "warm"}));
  EXPECT_EQ(completions({"--layout", "=", "nh"}), Strings{"nhwc"});
  EXPECT_EQ(completions({"--benchmark_out", ""}), Strings()) << "bash then offers files";
}

}  // namespace
}  // namespace layer_bench::testing
