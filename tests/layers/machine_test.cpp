#include "support/machine.h"

#include "tests/support/checks.h"
#include "tests/support/scratch.h"

namespace layer_bench::testing {
namespace {

TEST(Machine, ReadsTheProcessorsName) {
  const Scratch root;
  EXPECT_EQ(processor_name(root.path()), "unknown CPU");
  root.write("proc/cpuinfo", "processor\t: 0\nmodel\t\t: 85\nmodel name\t: Some CPU @ 2GHz\n");
  EXPECT_EQ(processor_name(root.path()), "Some CPU @ 2GHz");
}

TEST(Machine, CountsEachLastLevelCacheOnce) {
  const Scratch root;
  for (const int core : {0, 1, 2, 3}) {
    const std::string caches = "sys/devices/system/cpu/cpu" + std::to_string(core) + "/cache/";
    root.write(caches + "index0/level", "2\n");
    root.write(caches + "index0/size", "512K\n");
    root.write(caches + "index0/shared_cpu_list", std::to_string(core));
    root.write(caches + "index1/level", "3\n");
    root.write(caches + "index1/size", "1024K\n");
    root.write(caches + "index1/shared_cpu_list", core < 2 ? "0-1\n" : "2-3\n");
  }
  EXPECT_EQ(last_level_cache_bytes(root.path()), 2 * 1024 * 1024);
  EXPECT_EQ(level2_cache_bytes(3, root.path()), 3 * 512 * 1024);
  EXPECT_EQ(level2_cache_bytes(8, root.path()), 4 * 512 * 1024);
}

TEST(Machine, TheTightestControlGroupLimitsCoresAndMemory) {
  const Scratch root;
  root.write("proc/meminfo", "MemTotal: 9000 kB\nMemAvailable:    8000 kB\n");
  EXPECT_EQ(core_quota(root.path()), std::nullopt);
  EXPECT_EQ(available_memory(root.path()), 8000 * 1024);

  root.write("proc/self/cgroup", "0::/outer/inner\n");
  root.write("sys/fs/cgroup/outer/cpu.max", "350000 100000\n");
  root.write("sys/fs/cgroup/outer/inner/cpu.max", "max 100000\n");
  root.write("sys/fs/cgroup/outer/inner/memory.max", "5000\n");
  root.write("sys/fs/cgroup/outer/inner/memory.stat", "anon 1000\nfile 3000\n");
  EXPECT_EQ(core_quota(root.path()), 3);
  EXPECT_EQ(available_memory(root.path()), 4000);
}

TEST(Machine, TheProcesssOwnGroupCountsInVersion1) {
  const Scratch root;
  root.write("proc/meminfo", "MemAvailable: 23000000 kB\n");
  root.write("proc/self/cgroup",
             "5:cpuset:/other\n4:memory:/slurm/job_7/step_0\n2:cpu,cpuacct:/slurm/job_7\n0::/\n");
  root.write("sys/fs/cgroup/memory/memory.limit_in_bytes", "9223372036854771712\n");
  root.write("sys/fs/cgroup/memory/slurm/job_7/memory.limit_in_bytes", "100000000\n");
  root.write("sys/fs/cgroup/cpu/cpu.cfs_quota_us", "-1\n");
  root.write("sys/fs/cgroup/cpu/slurm/job_7/cpu.cfs_quota_us", "200000\n");
  root.write("sys/fs/cgroup/cpu/slurm/job_7/cpu.cfs_period_us", "100000\n");
  EXPECT_EQ(available_memory(root.path()), 100'000'000);
  EXPECT_EQ(core_quota(root.path()), 2);

  // As in a container, which sees only its own part of the hierarchy.
  root.write("proc/self/mountinfo",
             "40 36 0:36 /slurm /mnt/memory rw shared:9 - cgroup cgroup rw,memory\n");
  root.write("mnt/memory/job_7/step_0/memory.limit_in_bytes", "7000\n");
  EXPECT_EQ(available_memory(root.path()), 7000);
}

}  // namespace
}  // namespace layer_bench::testing
