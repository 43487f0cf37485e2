#include "support/text.h"
#include "tests/support/checks.h"
#include "tests/support/scratch.h"

namespace layer_bench::testing {
namespace {

std::string script(const std::string& name) {
  return shell_command({source_file("scripts/" + name)});
}

TEST(BundledLauncher, FindsLibrariesInTheToolkitAndThenInPythonsWheels) {
  const Scratch host;
  host.write("bundle/bin/layer_bench", "#!/bin/bash\necho \"$LD_LIBRARY_PATH\" \"$@\"");
  const Finished run = host.run(
      "mkdir -p cuda/lib64 'my site/nvidia/cudnn/lib' && cp " + script("bundled/layer_bench") +
      " bundle && LD_LIBRARY_PATH=mine CUDA_HOME=cuda PYTHONPATH='my site' "
      "bundle/layer_bench doctor");
  EXPECT_TRUE(run.out.starts_with("mine:cuda/lib64:")) << run.out;
  EXPECT_TRUE(contains(run.out, ":my site/nvidia/cudnn/lib"));
  EXPECT_TRUE(run.out.ends_with(" doctor\n"));
}

TEST(SlowBundle, IsSmallRunsFromAnywhereAndCarriesTheRecord) {
  const Scratch host;
  const Finished made =
      host.run(script("bundle") + " b.tar.gz && mkdir 'far away' && tar xf b.tar.gz -C 'far away'");
  ASSERT_EQ(made.status, 0) << made.err;
  EXPECT_LT(std::filesystem::file_size(host.path() / "b.tar.gz"), 60'000'000U);
  EXPECT_FALSE(contains(host.run("tar tf b.tar.gz").out, "double"));
  const Finished libraries = host.run("cd far*/layer_bench; ldd bin/* lib/liblayer_bench_*.so");
  EXPECT_TRUE(contains(libraries.out, "far away/layer_bench/bin/../lib/layer_bench/libstdc++"));
  EXPECT_FALSE(contains(libraries.out, ".build"));

  const Finished failed = host.run("CUDA_VISIBLE_DEVICES= far*/layer_bench/scripts/gpu_check");
  EXPECT_EQ(failed.status, 1);
  EXPECT_TRUE(contains(failed.out, "\ngpu    FAILED"));
  EXPECT_EQ(host.run("far*/layer_bench/scripts/gpu_check --list").out,
            host.run(script("gpu_check") + " --list").out);
  const std::string digests =
      "python3 -B -c 'from gpu_checks.record import *; print(source_digests(), commit())'";
  const Finished bundled = host.run("cd far*/layer_bench/scripts && " + digests);
  EXPECT_TRUE(contains(bundled.out, "'main': "));
  EXPECT_EQ(bundled.out, host.run("cd " + script("") + " && " + digests).out);
}

}  // namespace
}  // namespace layer_bench::testing
