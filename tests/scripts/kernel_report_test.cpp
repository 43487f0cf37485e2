#include "support/text.h"
#include "tests/support/checks.h"
#include "tests/support/scratch.h"

namespace layer_bench::testing {
namespace {

// The source may ask for 16 bytes at a time, and the compiler still split them.
TEST(SlowKernelReport, NormsLoadAndStoreSixteenBytesAtATimeOnAnH100) {
  const Finished run = Scratch().run(
      shell_command({source_file("scripts/kernel_report.py"), "--each", "normalization.cu"}) +
      " | grep -E 'short_rows|Walk.[01]'");
  ASSERT_EQ(split(run.out).size(), 24) << run.err;
  for (const std::string& line : split(run.out)) EXPECT_TRUE(line.ends_with("| 1 | 1 |")) << line;
}

}  // namespace
}  // namespace layer_bench::testing
