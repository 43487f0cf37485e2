#include "support/text.h"
#include "tests/support/checks.h"
#include "tests/support/json.h"
#include "tests/support/scratch.h"

namespace layer_bench::testing {
namespace {

constexpr auto kTwoLayers = R"(
inputs: {image: [2, 8, 6, 6]}
layers: [{name: first, op: exp}, {name: second, op: relu}, {name: third, op: exp, input: [4, 9]}]
)";

class UserKernels : public ::testing::Test {
 protected:
  UserKernels() {
    scratch.write("net.yaml", kTwoLayers);
    std::filesystem::copy(built_file("lib/libplanted_kernels.so"), scratch.path() / "libmine.so");
  }

  Finished run_with(const std::string& fault, const std::string& options = "") const {
    return scratch.run("PLANTED=" + fault +
                       " layer_bench --device cpu --network net.yaml --kernel libmine.so " +
                       options);
  }

  List rows_with(const std::string& fault, const std::string& options = "") const {
    const Finished run = run_with(fault, options + " --benchmark_format=json");
    EXPECT_LE(run.status, 1) << run.err;
    return list_at(parse_json(run.out), "benchmarks");
  }

  Scratch scratch;
};

TEST_F(UserKernels, EachAcceptedCaseGetsARowWithItsSpeedup) {
  const List rows = rows_with("slow", "--benchmark_min_time=5x");
  ASSERT_EQ(rows.size(), 5);
  const Value& own = rows[3];
  EXPECT_EQ(at(own, "layer.case"), "exp/net/first/fp32/auto/b2/kernel:mine");
  EXPECT_EQ(at(own, "layer.kernel"), "mine");
  EXPECT_EQ(at(own, "layer.workspace_bytes"), 1000);
  EXPECT_EQ(at(own, "layer.sources.speedup"), "measured");
  EXPECT_LE(number_at(own, "speedup_low"), number_at(own, "speedup"));
  EXPECT_GE(number_at(own, "speedup_high"), number_at(own, "speedup"));
  EXPECT_TRUE(contains(at(own, "layer.command").text(), "--kernel=libmine.so"));
  EXPECT_TRUE(rows[0]["speedup"].is_unknown());
  // The declined layer is in both totals.
  EXPECT_EQ(list_at(rows[1], "layer.variants").size(), 2);
}

TEST_F(UserKernels, TheRunTheReportAndThePageEndWithWhatItComesTo) {
  const Finished run = run_with("", "--benchmark_out=run.json --html run.html");
  ASSERT_EQ(run.status, 0) << run.err;
  for (const std::string& text :
       {run.out, scratch.run("layer_bench report run.json").out, scratch.read("run.html")}) {
    const std::string line = replace_all(text, "\n", " ");
    EXPECT_TRUE(contains(line, "In net/fp32/auto/kernel:mine, mine is"));
    EXPECT_TRUE(contains(line, "mean of 2 layers"));
  }
  const Finished across =
      scratch.run("layer_bench compare run.json --across kernel=default --format json");
  EXPECT_TRUE(contains(across.out, "exp/net/first/fp32/auto/b2/kernel:mine")) << across.err;
  const Finished history =
      scratch.run("layer_bench history add run.json && layer_bench history export");
  EXPECT_TRUE(contains(history.out, "exp/net/third/fp32/auto/b4/kernel:mine")) << history.err;
}

TEST_F(UserKernels, AFalseWinIsAnErrorThatNamesItsCause) {
  for (const auto& [fault, cause] :
       {std::pair("wrong", "wrong output at [0,0,0,0]"),
        {"unwritten", "at [1,7,5,5]: never written"},
        {"half", "less precision than fp32 allows"},
        {"in_place", "changed inputs: the kernel wrote to input 0"},
        {"remembered", "a result remembered from an earlier launch: with new data"},
        {"tired", "a result remembered from an earlier launch: with new data"},
        {"cached", "on the same again"},
        {"background", "work left running"},
        {"failed_set_up", "the kernel failed: no licence"},
        {"crash", "signal 6"}}) {
    const List rows = rows_with(fault, "--benchmark_filter=first --benchmark_min_time=5x");
    ASSERT_EQ(rows.size(), 2) << fault;
    EXPECT_EQ(at(rows[0], "layer.verified"), true) << fault;
    EXPECT_TRUE(contains(rows[1]["error_message"].text(), cause)) << fault;
    EXPECT_TRUE(rows[1]["speedup"].is_unknown()) << fault;
  }
}

TEST_F(UserKernels, MayAskForALayoutUnlessTheUserHasChosenAnother) {
  const std::string options =
      "--benchmark_filter=first.*kernel --benchmark_dry_run --layout auto,nchw,nhwc";
  const List rows = rows_with("channels_last", options);
  ASSERT_EQ(rows.size(), 2);
  for (const Value& row : rows) {
    EXPECT_EQ(at(row, "layer.layout"), "nhwc");
    EXPECT_EQ(at(row, "layer.verified"), true);
  }
}

TEST_F(UserKernels, BadInputNamesItsCause) {
  scratch.write("text.so", "no library");
  scratch.write("param.yaml", "params: {kernel: 3}\nlayers: [{op: exp, input: [$kernel]}]");
  for (const auto& [options, cause] :
       {std::pair("--kernel absent.so", "there is no file 'absent.so'"),
        {"--kernel text.so", "--kernel text.so: "},
        {"--kernel k.py", "as in k.py:FUNCTION"},
        {"--kernel libmine.so", "two kernels are named mine"},
        {"--op relu", "accepts none of the layers"},
        {"--network param.yaml", "the parameter $kernel of param"},
        {"--benchmark_out=libmine.so --force", "libmine.so"}}) {
    const Finished run = run_with("", options);
    EXPECT_EQ(run.status, 2) << options;
    EXPECT_TRUE(contains(run.err, cause)) << options;
  }
  EXPECT_TRUE(contains(run_with("newer").err, "version 2 of the interface"));
  EXPECT_TRUE(contains(scratch.run("layer_bench profile net.yaml --kernel libmine.so").err,
                       "not with profile"));
}

TEST_F(UserKernels, AGateCatchesASlowerKernelButLoadsOnlyWhatIsTyped) {
  const std::string cases =
      " --device cpu --network net.yaml --kernel libmine.so --benchmark_filter=first";
  ASSERT_EQ(scratch.run("layer_bench baseline save --max-time 3s" + cases).status, 0);
  const Finished untyped = scratch.run("layer_bench check layer_bench.baseline");
  EXPECT_EQ(untyped.status, 2);
  EXPECT_TRUE(contains(untyped.err, "give --kernel again"));
  for (const std::string& command :
       {std::string("PLANTED=slow layer_bench check layer_bench.baseline --kernel libmine.so"),
        "layer_bench ab --old 'layer_bench" + cases + "' --new 'PLANTED=slow layer_bench" + cases +
            "'"}) {
    const Finished gate = scratch.run(command + " --max-time 6s --format json");
    EXPECT_EQ(gate.status, 1) << command << gate.out << gate.err;
    EXPECT_EQ(at(parse_json(gate.out), "rows.0.case"), "exp/net/first/fp32/auto/b2/kernel:mine");
  }
}

TEST_F(UserKernels, TheLibrarysOwnKernelPassesTheAuditWithItsWeightsInTheWorkspace) {
  const Finished run = scratch.run(
      "layer_bench --device cpu --layout nhwc --benchmark_min_time=5x --benchmark_filter=kernel: "
      "--layer "
      "'{op: conv, input: [1, 16, 9, 9], channels: 16, kernel: 3, bias: true}' " +
      shell_command({"--kernel", built_file("lib/liblibrary_kernel.so")}));
  EXPECT_EQ(run.status, 0) << run.err;
  EXPECT_TRUE(contains(run.out, "library_kernel is"));
}

TEST_F(UserKernels, TheExampleBuildsAgainstAnInstalledTree) {
  const std::string cmake = shell_command({cmake_program()});
  const Finished run =
      scratch.run("set -e; " + cmake + " --install " + shell_command({built_file("")}) +
                  " --prefix tree >&2\n" +
                  "PATH=" + shell_command({cmake_program().parent_path()}) + ":$PATH\n" + cmake +
                  " -G Ninja -S tree/share/doc/layer_bench/docs/examples/kernels -B out "
                  "-DCMAKE_PREFIX_PATH=$PWD/tree "
                  "-DCMAKE_CUDA_COMPILER=NO >&2\n" +
                  cmake +
                  " --build out >&2\n"
                  "tree/bin/layer_bench --device cpu --layer '{op: softmax, input: [3, 5, 70]}' "
                  "--kernel out/libsoftmax.so");
  EXPECT_EQ(run.status, 0) << run.err;
  EXPECT_TRUE(contains(run.out, "softmax is"));
}

}  // namespace
}  // namespace layer_bench::testing
