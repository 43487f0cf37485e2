#include "support/text.h"
#include "tests/support/checks.h"
#include "tests/support/json.h"
#include "tests/support/scratch.h"

namespace layer_bench::testing {
namespace {

// Beside the tools of the launcher, if that made this build.
std::string with_tools() {
  return "PATH=$(dirname \"$(sed -n 's/^CMAKE_COMMAND:INTERNAL=//p' " +
         shell_command({built_file("CMakeCache.txt")}) + ")\"):$PATH; set -e; ";
}

void expect_to_stand_alone(const Scratch& host) {
  const Finished run = host.run(
      "cd / && \"$OLDPWD/été 2/bin/layer_bench\" --device cpu --network mobilenet_v1_0.5 "
      "--benchmark_filter=conv --benchmark_dry_run --benchmark_format=json");
  ASSERT_EQ(run.status, 0) << run.err;
  EXPECT_EQ(of_each_row(run.out, "layer.verified"), List(27, true));

  const std::string loaded = host.run(
                                     "LD_DEBUG=libs 'été 2/bin/layer_bench' --version 2>&1 | "
                                     "grep 'calling init' | grep -v 'libcu\\|libnv'")
                                 .out;
  EXPECT_TRUE(contains(loaded, "été 2/bin/../lib/liblayer_bench_layers.so"));
  EXPECT_FALSE(contains(loaded, source_file("")));
}

TEST(Install, MayBeMovedAndTheExamplePluginBuildsAgainstIt) {
  const Scratch host;
  const Finished made = host.run(with_tools() + "cmake --install " +
                                 shell_command({built_file("")}) + R"( --prefix first
    mv first 'été 2'
    cmake -G Ninja -S 'été 2/share/doc/layer_bench/counters/examples' -B plugin -DCMAKE_PREFIX_PATH="$PWD/été 2"
    cmake --build plugin)");
  ASSERT_EQ(made.status, 0) << made.out << made.err;
  expect_to_stand_alone(host);
  const Finished refused =
      host.run("'été 2/bin/layer_bench' --device cpu --network vgg19 --counter-plugin plugin/*.so");
  EXPECT_TRUE(contains(refused.err, "GPU")) << "the plugin loads, and says what it needs";
}

TEST(SlowInstall, FromTheArchiveOfCPack) {
  const Scratch host;
  const Finished made =
      host.run(with_tools() + "cpack --config " + shell_command({built_file("CPackConfig.cmake")}) +
               "; mkdir 'été 2'; tar xf layer_bench-*.tar.gz --strip-components 1 -C 'été 2'");
  ASSERT_EQ(made.status, 0) << made.out << made.err;
  expect_to_stand_alone(host);
}

}  // namespace
}  // namespace layer_bench::testing
