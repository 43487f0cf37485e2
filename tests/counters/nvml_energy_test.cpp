#include "support/text.h"
#include "tests/support/checks.h"
#include "tests/support/gpu_double.h"
#include "tests/support/json.h"

namespace layer_bench::testing {
namespace {

std::string options() {
  return "--counters off --layer '{op: relu, input: [1000]}' --counter-plugin " +
         shell_command({built_file("lib/liblayer_bench_nvml_energy.so")});
}

// The bounds are wide because the double's meter follows a clock that a busy machine can outrun.
TEST(NvmlEnergy, SharesTheMetersEnergyAmongTheRuns) {
  const DoubleRun run = run_on_double(options());
  ASSERT_EQ(run.status, 0) << run.err;
  EXPECT_NEAR(number_at(run.row, "power_watts"), 300, 200);
  EXPECT_GT(number_at(run.row, "energy_joules"), 0);
  EXPECT_LT(number_at(run.row, "energy_joules"), 30) << "a window has 150 J or more";
  EXPECT_EQ(at(run.file, "units.energy_joules"), "J");
  EXPECT_EQ(at(run.row, "layer.sources.energy_joules"), "measured");
}

TEST(NvmlEnergy, SaysWhyItCannotWorkOnTheCpu) {
  const Finished run = Scratch().run("layer_bench --device cpu " + options());
  EXPECT_EQ(run.status, 2);
  EXPECT_TRUE(contains(run.err, "nvml_energy.so: it reads a GPU's meter"));
}

}  // namespace
}  // namespace layer_bench::testing
