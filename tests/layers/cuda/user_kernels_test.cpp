#include "support/text.h"
#include "tests/support/checks.h"
#include "tests/support/gpu_double.h"
#include "tests/support/json.h"

namespace layer_bench::testing {
namespace {

std::string kernel_flag(const std::string& name) {
  return " " + shell_command({"--kernel", built_file("tests/doubles/lib" + name + ".so")});
}

DoubleRun copy_on(const std::string& stream, const std::string& size = "64") {
  return time_on_double(
      "--benchmark_filter=kernel: --benchmark_min_time=5x --layer '{op: slice, axis: 0, input: [" +
          size + "], end: -1}'" + kernel_flag("planted_streams"),
      "PLANTED=" + stream);
}

TEST(UserKernelOnDouble, TheExampleIsCheckedCountedAndSetAgainstOurs) {
  const DoubleRun run =
      time_on_double("--layer '{op: relu, input: [2, 8, 9, 9]}' --layout nchw,nhwc" +
                     kernel_flag("relu_on_double"));
  ASSERT_EQ(run.status, 0) << run.err;
  const List& rows = list_at(run.file, "benchmarks");
  ASSERT_EQ(rows.size(), 4);
  for (const std::size_t i : {0, 2}) {
    const Value& own = rows[i + 1];
    EXPECT_EQ(at(own, "layer.kernel"), "relu_on_double");
    EXPECT_EQ(at(own, "layer.layout"), i == 0 ? "plain" : "nhwc");
    EXPECT_GT(number_at(own, "gpu_seconds"), 0);
    EXPECT_NEAR(number_at(own, "speedup"),
                number_at(rows[i], "real_time") / number_at(own, "real_time"), 0.03);
  }
}

TEST(UserKernelOnDouble, WorkOnAnotherStreamIsAnErrorUnlessOursWaitsForIt) {
  for (const char* stream : {"ours", "joined"}) {
    const DoubleRun run = copy_on(stream);
    EXPECT_EQ(run.status, 0) << stream << run.err;
  }
  for (const char* stream : {"other", "forked"}) {
    const DoubleRun run = copy_on(stream);
    EXPECT_EQ(run.status, 1) << stream;
    EXPECT_TRUE(contains(run.row["error_message"].text(), "left running on another stream"));
  }
}

// Any copy takes a microsecond on the double.
TEST(UserKernelOnDouble, AColdTimeThatDramCannotGiveIsAnError) {
  const DoubleRun run = copy_on("ours", "8000000");
  EXPECT_EQ(run.status, 1);
  EXPECT_TRUE(
      contains(run.row["error_message"].text(), "a cold time far under what its bytes need"));
}

}  // namespace
}  // namespace layer_bench::testing
