#pragma once

#include <deque>
#include <string>
#include <vector>

#include "benchmarks/runner/options.h"
#include "benchmarks/runner/runner.h"
#include "benchmarks/runner/worker.h"

namespace layer_bench {

// The devices of --device. Throws InputError unless several are all different GPUs.
std::vector<std::string> devices_of(const RunOptions& options);

// The workers of a run, one for each device. This process opens none itself: it must survive what a
// kernel does, and some GPUs are granted to only one process at a time.
class WorkerPool {
 public:
  explicit WorkerPool(const RunOptions& options);

  // Throws InputError for a mistake in the command line, or if the devices are not alike.
  Manifest manifest();
  void save_tensors();
  std::vector<Executor*> executors();
  Worker& first_worker() { return workers_.front(); }

 private:
  Manifest manifest_of(Worker& worker);

  std::vector<std::string> devices_;
  std::vector<std::string> words_;
  double patience_seconds_;
  bool counts_networks_;  // with CUPTI, unless the device turns out to be a CPU
  std::deque<Worker> workers_;
};

}  // namespace layer_bench
