#include "layers/cpu/thread_team.h"

#include <omp.h>

#include <algorithm>
#include <cstdlib>
#include <vector>

#include "support/machine.h"

namespace layer_bench::cpu {

ThreadTeam::ThreadTeam(int threads)
    : size_before_(omp_get_max_threads()),
      size_(threads > 0 ? threads : std::min(size_before_, core_quota().value_or(size_before_))) {
  size_ = std::min(size_, omp_get_thread_limit());
  omp_set_dynamic(0);
  omp_set_num_threads(size_);

  // Two threads that the scheduler leaves on one core turn microseconds into milliseconds, so a
  // team that fills the machine is pinned. A smaller one stays free to avoid other programs.
  pinned_ = std::getenv("OMP_PROC_BIND") == nullptr && omp_get_proc_bind() == omp_proc_bind_false &&
            sched_getaffinity(0, sizeof allowed_, &allowed_) == 0 && CPU_COUNT(&allowed_) == size_;
  if (!pinned_) return;
  std::vector<int> cores;
  for (int core = 0; core < CPU_SETSIZE; ++core) {
    if (CPU_ISSET(core, &allowed_)) cores.push_back(core);
  }
#pragma omp parallel
  {
    cpu_set_t own{};
    CPU_SET(cores[omp_get_thread_num()], &own);
    sched_setaffinity(0, sizeof own, &own);
  }
}

ThreadTeam::~ThreadTeam() {
  if (pinned_) {
#pragma omp parallel
    sched_setaffinity(0, sizeof allowed_, &allowed_);
  }
  omp_set_num_threads(size_before_);
}

}  // namespace layer_bench::cpu
