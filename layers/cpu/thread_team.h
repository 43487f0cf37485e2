#pragma once

#include <sched.h>

namespace layer_bench::cpu {

// Sizes OpenMP's team, which oneDNN runs on, for as long as it lives.
class ThreadTeam {
 public:
  // 0 asks for every core that the process may use.
  explicit ThreadTeam(int threads);
  ThreadTeam(const ThreadTeam&) = delete;
  ThreadTeam& operator=(const ThreadTeam&) = delete;
  ~ThreadTeam();

  int size() const { return size_; }

 private:
  int size_before_;
  int size_;
  cpu_set_t allowed_{};
  bool pinned_ = false;
};

}  // namespace layer_bench::cpu
