#include "layers/device_loader.h"
#include "support/text.h"
#include "tests/support/checks.h"
#include "tests/support/scratch.h"

namespace layer_bench::testing {
namespace {

// Creates an environment whose tools only note that they ran, and whose "program" prints its
// folder and arguments. A file named fail.TOOL makes that tool fail.
constexpr auto kInstaller = R"script(#!/bin/bash
echo "${0##*/}" >>"$HOME/log"
while [[ $1 != --prefix ]]; do shift; done
mkdir -p "$2/bin"
sleep "${PAUSE:-0}"
[[ ! -e $HOME/fail.install ]] || exit 1
cat >"$2/bin/cmake" <<'END'
#!/bin/bash
echo "cmake $(grep -o 'CUDA=O[NF]*' <<<"$*")" >>"$HOME/log"
while [[ $1 != -B ]]; do shift; done
mkdir -p "$2/bin"
END
cat >"$2/bin/nvcc" <<'END'
#!/bin/bash
printf '%s\n' 'release 13.0,' sm_70 sm_80 sm_86 sm_90
END
cat >"$2/bin/gcc" <<'END'
#!/bin/bash
printf '#!/bin/bash\necho %s' "$CUDNN_IS_FOR" >"${*: -1}"
chmod +x "${*: -1}"
END
cat >"$2/bin/ninja" <<'END'
#!/bin/bash
echo ninja | tee -a "$HOME/log"
[[ ! -e $HOME/fail.ninja ]] || exit 1
printf '#!/bin/bash\nprintf "[%%s]" "${PWD##*/}" "$@"; exit 7' >"$2/bin/layer_bench"
chmod +x "$2/bin/layer_bench"
END
chmod +x "$2"/bin/*
)script";

// The real scripts in a checkout of their own, with a PATH that holds no real installer.
class Launcher : public ::testing::Test {
 protected:
  Launcher() {
    const std::string source = shell_command({fixture("../..")});
    const Finished made = home.run(
        "mkdir -p "
        "checkout/{analysis,benchmarks,cli,cmake,counters,importers,layers,results,support} bin "
        "elsewhere "
        "&& cp -r " +
        source +
        "/{layer_bench,scripts,environment.yml,CMakeLists.txt} checkout && for tool in awk bash "
        "cat "
        "chmod curl dirname find flock grep head mkdir mv nproc realpath rm sed sha256sum sleep "
        "sort "
        "tee touch uname cksum tr tail; do ln -s \"$(type -P $tool || echo absent)\" bin/$tool; "
        "done");
    EXPECT_EQ(made.err, "");
  }

  Finished shell(const std::string& script) const {
    return home.run("export HOME=$PWD XDG_CACHE_HOME= PATH=$PWD/bin LAYER_BENCH_CUDA=0; : >log; " +
                    script);
  }
  Finished launch(const std::string& variables = "") const {
    return shell(variables + " checkout/layer_bench");
  }
  Strings log() const { return split(home.read("log")); }

  // What CMake is told on a machine whose nvidia-smi reports these.
  std::string configured_for(const std::string& capabilities, const std::string& variables = "",
                             const std::string& driver = "580.1",
                             const std::string& cuda = "") const {
    home.write("bin/micromamba", kInstaller);
    home.write("bin/nvidia-smi", "#!/bin/bash\ncase $1 in *compute_cap) printf '%s\\n' " +
                                     capabilities + ";; *driver_version) echo " + driver +
                                     ";; *) echo 'CUDA Version: " + cuda + "';; esac");
    const Finished run = launch("unset CUDAARCHS CUDNN_ROOT; LAYER_BENCH_CUDA=conda " + variables);
    EXPECT_EQ(run.status, 7) << run.err;
    return home.read("checkout/.build/release/configured");
  }

  // A release of micromamba in a local folder.
  std::string publish(const std::string& checksum_command) const {
    home.write("release/binary", kInstaller);
    home.run("cd release; for cpu in 64 aarch64; do cp binary micromamba-linux-$cpu; " +
             checksum_command + " >micromamba-linux-$cpu.sha256; done");
    return "LAYER_BENCH_MICROMAMBA_RELEASE=file://" + home.path().string() + "/release";
  }

  Scratch home;
  const Strings whole_set_up{"micromamba", "cmake CUDA=OFF", "ninja"};
};

TEST_F(Launcher, SetsUpOnceAndThenBecomesTheProgramFromAnyFolder) {
  home.write("bin/micromamba", kInstaller);
  const Finished first = shell("cd elsewhere; ../checkout/layer_bench 'a b' ''");
  EXPECT_EQ(first.out, "[elsewhere][a b][]");
  EXPECT_EQ(first.status, 7);
  EXPECT_EQ(log(), whole_set_up);
  const Finished second = launch();
  EXPECT_EQ(second.status, 7);
  EXPECT_EQ(second.err, "");
  EXPECT_EQ(log(), Strings());
}

TEST_F(Launcher, RebuildsWhenASourceChangesAndReinstallsWhenAPinDoes) {
  home.write("bin/micromamba", kInstaller);
  launch();
  launch("sleep 0.05; touch checkout/layers/new.cpp;");
  EXPECT_EQ(log(), Strings{"ninja"});
  launch("sleep 0.05; echo '  - zlib' >>checkout/environment.yml;");
  EXPECT_EQ(log(), whole_set_up);
}

TEST_F(Launcher, KeepsTheCompilerOutOfAPathWithASpace) {
  home.write("bin/micromamba", kInstaller);
  EXPECT_EQ(shell("mv checkout 'my checkout'; 'my checkout/layer_bench'").status, 7);
  EXPECT_FALSE(std::filesystem::exists(home.path() / "my checkout/.build/env"));
  EXPECT_TRUE(std::filesystem::exists(home.path() / ".cache/layer_bench/environments"));
}

TEST_F(Launcher, UsesWhicheverInstallerThereIs) {
  home.write("bin/conda", kInstaller);
  EXPECT_EQ(launch().status, 7);
  EXPECT_EQ(log().at(0), "conda");
}

TEST_F(Launcher, DownloadsMicromambaAndChecksItsChecksum) {
  if (home.run("command -v curl").status != 0) GTEST_SKIP() << "needs curl";
  const Finished tampered = launch(publish("echo other | sha256sum"));
  EXPECT_EQ(tampered.status, 2);
  EXPECT_TRUE(contains(tampered.err, "but its makers published"));
  EXPECT_EQ(log(), Strings());

  EXPECT_EQ(launch(publish("sha256sum binary")).status, 7);
  EXPECT_EQ(log(), whole_set_up);
}

TEST_F(Launcher, NeverRunsAStaleProgramAfterAFailedStep) {
  home.write("bin/micromamba", kInstaller);
  EXPECT_TRUE(contains(launch("touch fail.install;").err, "could not install"));
  EXPECT_EQ(launch("rm fail.install;").status, 7);
  const Finished broken = launch("sleep 0.05; touch fail.ninja checkout/cli/main.cpp;");
  EXPECT_EQ(broken.status, 2);
  EXPECT_EQ(broken.out, "");
  EXPECT_EQ(launch("rm fail.ninja;").status, 7);
}

TEST_F(Launcher, RecoversFromBeingKilledDuringTheInstall) {
  home.write("bin/micromamba", kInstaller);
  shell(
      "set -m; PAUSE=60 checkout/layer_bench & until [[ -d checkout/.build/env ]]; do sleep 0.01; "
      "done; kill -9 -- -$!; wait");
  EXPECT_EQ(launch().status, 7);
  EXPECT_EQ(log(), whole_set_up);
}

TEST_F(Launcher, ConcurrentFirstCallsInstallOnce) {
  home.write("bin/micromamba", kInstaller);
  const Finished all =
      shell("for i in 1 2 3; do (PAUSE=0.3 checkout/layer_bench >/dev/null; echo $?) & done; wait");
  EXPECT_EQ(all.out, "7\n7\n7\n");
  EXPECT_EQ(log(), whole_set_up);
}

TEST_F(Launcher, BuildsForCudaWhenAskedWithAToolkitThatSuitsTheDriver) {
  home.write("bin/micromamba", kInstaller);
  launch();
  home.write("bin/nvidia-smi", "#!/bin/bash\necho 550.54.15");
  EXPECT_EQ(shell("LAYER_BENCH_CUDA=conda checkout/layer_bench --device=cuda").status, 7);
  EXPECT_EQ(log(), (Strings{"micromamba", "cmake CUDA=ON", "ninja"}));
  EXPECT_TRUE(std::filesystem::exists(home.path() / "checkout/.build/cuda12"));

  home.write("bin/nvidia-smi", "#!/bin/bash\necho 470.82.01");
  const Finished old =
      shell("rm -r checkout/.build; LAYER_BENCH_CUDA= checkout/layer_bench --device cuda:1");
  EXPECT_EQ(old.status, 2);
  EXPECT_TRUE(contains(old.err, "driver 470.82 is too old"));
}

TEST_F(Launcher, CompilesForTheGpusThatItHasSeenWithPtxForLaterOnes) {
  EXPECT_TRUE(contains(configured_for("8.6 8.6"), "_ARCHITECTURES=86 "));
  EXPECT_TRUE(contains(configured_for("8.0"), "_ARCHITECTURES=80-real;86 "));
  configured_for("8.6");
  EXPECT_EQ(log(), Strings());
  EXPECT_FALSE(contains(configured_for("15.0"), "_ARCHITECTURES")) << "nvcc does not know that one";
}

TEST_F(Launcher, CompilesForEveryArchitectureForABundleOrWithNoGpu) {
  EXPECT_FALSE(contains(configured_for(""), "_ARCHITECTURES"));
  EXPECT_FALSE(contains(configured_for("9.0"), "_ARCHITECTURES"));
  home.run("rm -r checkout/.build");
  EXPECT_TRUE(contains(configured_for("9.0"), "_ARCHITECTURES=90 "));
  shell("unset CUDAARCHS; LAYER_BENCH_CUDA=conda checkout/scripts/bundle");
  EXPECT_FALSE(contains(home.read("checkout/.build/release/configured"), "_ARCHITECTURES"));
}

TEST_F(Launcher, GivesAV100Cuda12UnderAnyDriver) {
  EXPECT_TRUE(contains(configured_for("7.0", "", "580.1", "13.0"), "/cuda12/bin/nvcc"));
}

// `plan` needs the backend, and no GPU.
TEST_F(Launcher, BuildsTheBackendBesideAGpuThatIsTooOldToRun) {
  EXPECT_FALSE(contains(configured_for("6.1", "", "580.1", "13.0"), "_ARCHITECTURES=6"));
}

TEST_F(Launcher, TakesTheNewerCudaOfAForwardCompatibleContainer) {
  EXPECT_TRUE(contains(configured_for("8.0", "", "535.1", "13.0"), "/cuda13/bin/nvcc"));
  home.run("rm -r checkout/.build");
  EXPECT_TRUE(contains(configured_for("8.0", "", "535.1", "12.2"), "/cuda12/bin/nvcc"));
}

TEST_F(Launcher, PassesOverAnInstalledCudnnThatIsForAnotherCuda) {
  home.write("toolkit/bin/nvcc", "#!/bin/bash\necho 'release 13.0,'");
  home.write("toolkit/include/cudnn_version.h", "#define CUDNN_MAJOR 9\n#define CUDNN_MINOR 19\n");
  home.write("toolkit/lib64/libcudnn.so.9", "");
  const std::string installed = "LAYER_BENCH_CUDA=1 CUDA_HOME=$PWD/toolkit CUDNN_IS_FOR=";
  const std::string own_cudnn = "CUDNN_ROOT=" + (home.path() / "toolkit").string();
  EXPECT_TRUE(contains(configured_for("9.0", installed + "13"), own_cudnn));
  home.run("rm -r checkout/.build");
  EXPECT_FALSE(contains(configured_for("9.0", installed + "12"), own_cudnn));
}

TEST(CudaArchitectures, IncludeTheJetsonsOnArm) {
  const Scratch scratch;
  scratch.write("list.cmake",
                "include(\"" + source_file("cmake/CudaArchitectures.cmake").string() +
                    "\")\nevery_cuda_architecture(all ${CUDA} ${CPU})\nmessage(\"${all}\")");
  const auto list = [&](const std::string& settings) {
    return scratch.run(shell_command({cmake_program()}) + " " + settings + " -P list.cmake").err;
  };
  EXPECT_EQ(list("-DCUDA=13.0 -DCPU=x86_64"), "75-real;80-real;89-real;90;100-real;120-real\n");
  EXPECT_TRUE(list("-DCUDA=13.0 -DCPU=aarch64").ends_with(";87-real;110-real\n"));
  EXPECT_TRUE(list("-DCUDA=12.9 -DCPU=aarch64").starts_with("70-real;"));
}

TEST_F(Launcher, SetsUpCudaAndALibcudaForPlan) {
  if (has_nvidia_driver()) GTEST_SKIP() << "the driver's own libcuda serves";
  home.write("bin/micromamba", kInstaller);
  EXPECT_EQ(shell("LAYER_BENCH_CUDA= checkout/layer_bench plan vgg19").status, 7);
  EXPECT_EQ(std::ranges::count(log(), "cmake CUDA=ON"), 1);
  EXPECT_TRUE(std::filesystem::exists(home.path() / "checkout/.build/libcuda/.complete"));
}

}  // namespace
}  // namespace layer_bench::testing
