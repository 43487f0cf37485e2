#include "support/text.h"
#include "tests/support/checks.h"
#include "tests/support/json.h"
#include "tests/support/scratch.h"

namespace layer_bench::testing {
namespace {

std::string slurm() { return shell_command({source_file("scripts/slurm")}); }

TEST(Slurm, RefusesBadUsageBeforeItSubmits) {
  const Scratch scratch;
  scratch.write("sbatch", "#!/bin/bash\ntouch submitted");
  for (const auto& [arguments, cause] :
       {std::pair(" 0 run.json -- layer_bench", "usage"),
        std::pair(" 2 run.json layer_bench --op conv", "usage"),
        std::pair(" 2 run.json -- layer_bnech", "cannot run 'layer_bnech'"),
        std::pair(" 2 run.json -- layer_bench --shard=0/2", "cannot take --shard"),
        std::pair(" 2 no/run.json -- layer_bench", "cannot write no/run.json")}) {
    const Finished run = scratch.run("PATH=.:$PATH " + slurm() + arguments);
    EXPECT_EQ(run.status, 2);
    EXPECT_TRUE(contains(run.err, cause));
  }
  EXPECT_FALSE(exists(scratch.path() / "submitted"));
}

TEST(Slurm, GivesAnArrayOptionOnlyToTheShards) {
  const Scratch scratch;
  scratch.write("sbatch",
                "#!/bin/bash\necho \"${SBATCH_ARRAY_INX:-}$*\" | grep -oE -- '(--array=)?0-7[^ "
                "]*|--merge' >>calls; echo 41");
  for (const char* option : {"--array=0-7%2", "--array 0-7%2", "-a 0-7%2", "-a0-7%2"}) {
    const Finished run = scratch.run("rm -f calls; PATH=.:$PATH " + slurm() + " 8 run.json " +
                                     option + " -- layer_bench");
    EXPECT_EQ(run.out, "41\n") << run.err;
    EXPECT_EQ(split(scratch.read("calls")), (Strings{"--array=0-7%2", "--merge"})) << option;
  }
}

TEST(Slurm, NamesTheRunningArrayIfTheMergeIsRefused) {
  const Scratch scratch;
  scratch.write("sbatch", "#!/bin/bash\n[[ $* != *--merge* ]] && echo '41;cluster'");
  const Finished run = scratch.run("PATH=.:$PATH " + slurm() + " 2 run.json -- layer_bench");
  EXPECT_EQ(run.status, 2);
  EXPECT_TRUE(contains(run.err, "Once job 41 has ended, run:"));
}

TEST(SlowSlurm, ThreeShardsOneOfThemRequeuedMergeIntoTheCasesOfOneRun) {
  const Scratch cluster;
  if (cluster.run("PATH=$PATH:/usr/sbin type slurmctld ip").status != 0) {
    GTEST_SKIP() << "needs Debian's slurm-wlm and iproute2";
  }
  const std::string command =
      "layer_bench --device cpu --threads 1 --network mobilenet_v1_0.5 --benchmark_min_time=0.05s";
  cluster.write("job", "#!/bin/bash -e\n" + slurm() + " 3 'my run.json' -- " + command + R"(
    until (($(cat *.shards/0.json.journal | wc -l) > 3 || SECONDS > 100)); do sleep 0.05; done
    scontrol requeue 1_0
    until scontrol update JobId=1_0 StartTime=now || ((SECONDS > 100)); do sleep 1; done
    while [[ $(squeue --noheader) ]] && ((SECONDS < 400)); do sleep 1; done
    tail *.shards/*.log)");
  const Finished run =
      cluster.run(shell_command({source_file("tests/scripts/with_slurm.sh"), "./job"}));
  ASSERT_TRUE(exists(cluster.path() / "my run.json")) << run.out << run.err;

  const std::string merged = cluster.read("my run.json");
  const std::string one = cluster.run(command + " --benchmark_format=json").out;
  for (const char* field : {"name", "layer.verified", "layer.shared_with"}) {
    EXPECT_EQ(of_each_row(merged, field), of_each_row(one, field)) << field;
  }
  EXPECT_GE(number_at(parse_json(merged), "context.shards.0.resumed_rows"), 3);
  EXPECT_EQ(cluster.run("pgrep -F slurm/slurmctld.pid || pgrep -F slurm/slurmd.pid").out, "");
}

}  // namespace
}  // namespace layer_bench::testing
