#include "support/text.h"
#include "tests/support/checks.h"
#include "tests/support/gpu_double.h"
#include "tests/support/json.h"

namespace layer_bench::testing {
namespace {

// The real scripts in a checkout of their own, whose launcher runs the program on the test double.
class GpuCheck : public ::testing::Test {
 protected:
  GpuCheck() {
    scratch.run(
        "mkdir -p checkout/{docs,scripts} && cd checkout && cp -r " +
        shell_command({source_file("scripts/gpu_check"), source_file("scripts/gpu_checks")}) +
        " scripts && cp " + shell_command({source_file("docs/gpu.md")}) + " docs");
    scratch.write("checkout/counters/cupti/plugin.cpp", "first");
    scratch.write("checkout/layer_bench", "#!/bin/bash\nexec " + with_gpu_double() +
                                              shell_command({built_file("bin/layer_bench")}) +
                                              " \"$@\"");
  }

  Finished check(const std::string& arguments) const {
    return scratch.run("checkout/scripts/gpu_check " + arguments);
  }

  Scratch scratch;
};

TEST_F(GpuCheck, TheManualIsMadeFromTheRecord) {
  scratch.write("none/record.json", "[]");
  ASSERT_EQ(check("--adopt none").status, 0);
  EXPECT_EQ(scratch.read("checkout/docs/gpu.md"), read_file(source_file("docs/gpu.md")));
}

TEST_F(GpuCheck, SkipsWhatHadNoTimeAndGoesOnWhereItStopped) {
  const Finished first = check("doctor");
  ASSERT_EQ(first.status, 0) << first.out << first.err;
  const Finished second = check("--minutes 0");
  EXPECT_EQ(second.status, 0) << second.out;
  EXPECT_TRUE(split(second.out).at(1).starts_with("main ")) << second.out;
  EXPECT_TRUE(contains(split(second.out).at(1), " skipped "));
  EXPECT_TRUE(contains(second.out, "Test double")) << "what the doctor found is kept";
  EXPECT_EQ(parse_json(scratch.read("gpu_check_results/record.json")).items().size(), 1);
  EXPECT_FALSE(contains(scratch.read("checkout/scripts/gpu_checks/record.json"), "double"));

  scratch.write("checkout/counters/cupti/plugin.cpp", "second");
  EXPECT_FALSE(contains(check("--minutes 0").out, "Test double")) << "and is then out of date";
}

TEST_F(GpuCheck, TakesWhatHasNeverRunOrHasChangedBeforeTheRest) {
  scratch.write("checkout/scripts/gpu_checks/record.json", "[]");
  ASSERT_EQ(check("doctor").status, 0);
  scratch.run("sed -i 's/Test double/NVIDIA L4/' gpu_check_results/record.json");
  ASSERT_EQ(check("--adopt gpu_check_results").status, 0);
  EXPECT_TRUE(contains(scratch.read("checkout/docs/gpu.md"), "| NVIDIA L4, at `"));
  const Strings unchanged = split(check("--list").out);
  EXPECT_EQ(unchanged.front(), "main         has never run");
  EXPECT_EQ(unchanged.back(), "doctor       is unchanged");

  scratch.write("checkout/counters/cupti/plugin.cpp", "second");
  EXPECT_EQ(split(check("--list").out).at(1), "doctor       has failed or changed");
}

TEST_F(GpuCheck, RunsTheCudaExampleOfAUsersKernel) {
  std::filesystem::create_directory(scratch.path() / "checkout/lib");
  std::filesystem::copy(built_file("tests/doubles/librelu_on_double.so"),
                        scratch.path() / "checkout/lib/librelu.so");
  // The double is slow at a large layer, and has no GPU for PyTorch.
  const Finished run = scratch.run(
      "sed -i 's/in (1, 64)/in (1,)/' checkout/scripts/gpu_checks/user_kernels.py && "
      "python3 -S checkout/scripts/gpu_check user_kernels");
  EXPECT_EQ(run.status, 0) << run.out << run.err;
  EXPECT_TRUE(contains(run.out, "speedups "));
}

TEST_F(GpuCheck, LeavesAFolderOfOtherFilesAlone) {
  scratch.write("mine/table.txt", "precious");
  const Finished run = check("--out mine");
  EXPECT_EQ(run.status, 2);
  EXPECT_TRUE(contains(run.err, "holds other files"));
  EXPECT_EQ(scratch.read("mine/table.txt"), "precious");
}

TEST_F(GpuCheck, HasShapesAndKernelsThatTheProgramTakes) {
  const Finished shapes = scratch.run(
      "PYTHONPATH=checkout/scripts python3 -B -c 'import json, gpu_checks.shapes as s; "
      "print(json.dumps({\"layers\": s.layers()}))' >shapes.yaml && "
      "layer_bench describe shapes.yaml --format json");
  EXPECT_EQ(list_at(parse_json(shapes.out), "rows").size(), 300) << shapes.err;
  const Finished own = scratch.run(
      "layer_bench describe checkout/scripts/gpu_checks/own_kernels.yaml --format json");
  ASSERT_EQ(own.status, 0) << own.err;
  for (const Value& row : list_at(parse_json(own.out), "rows")) {
    EXPECT_GT(number_at(row, "bytes"), 2e6) << row["name"] << " must have over 1 MB in fp16 too";
  }
}

TEST_F(GpuCheck, ReadsEachCasesKernelsFromARealNsightReport) {
  scratch.write("read.py", R"(import sys
from gpu_checks.comparisons import DURATION, read_nsight
cases = ["conv/vgg19/conv4_2/fp16/auto/b8", "relu/vgg19/relu1_1/fp32/auto/b1", "absent"]
kernels = read_nsight(sys.stdin.read(), cases)
print([sum(kernel[DURATION] for kernel in kernels[case]) for case in cases]))");
  const Finished run = scratch.run("PYTHONPATH=checkout/scripts python3 -B read.py <" +
                                   shell_command({fixture("h100/nsight.csv")}));
  EXPECT_EQ(run.out, "[51232.0, 9152.0, 0]\n") << run.err;
}

}  // namespace
}  // namespace layer_bench::testing
