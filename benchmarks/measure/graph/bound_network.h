#pragma once

#include <deque>
#include <memory>
#include <vector>

#include "benchmarks/measure/graph/host_tensor.h"
#include "benchmarks/measure/graph/memory_plan.h"

namespace layer_bench {

// A schedule's kernels, bound to their places in one block of a device's memory. `check_network`
// gives it its values, and must come before any launch.
class BoundNetwork {
 public:
  // Throws Unsupported, before it allocates, if the device has too little memory.
  BoundNetwork(Device& device, std::shared_ptr<const Schedule> schedule);
  BoundNetwork(const BoundNetwork&) = delete;
  BoundNetwork& operator=(const BoundNetwork&) = delete;

  Device& device() const { return *device_; }
  const Schedule& schedule() const { return *schedule_; }
  const MemoryPlan& memory() const { return plan_; }
  Buffer& buffer(std::size_t slot) const { return *parts_[slot]; }
  HostTensor read(std::size_t slot) const;

  // The calls of a block take turns with copies of its weights. This gives those their values.
  void fill_copies() const;
  // What all the copies but the first would take in the model, beyond `memory`.
  std::int64_t bytes_of_further_copies() const;

  // The steps that have a kernel.
  const std::vector<std::size_t>& running_steps() const { return running_steps_; }
  // One call of a step's layer. It is right only after those before it, or after itself.
  const Kernel& kernel(std::size_t step) const { return kernels_[step]; }
  // Every layer, as often as its `calls` says.
  const Kernel& whole() const { return whole_; }
  // The same with a time for each of `running_steps`, which is that of all its calls.
  std::vector<Timing> time_each(double phase) const;

  // Make the next launch fetch its operands from DRAM.
  void evict() const;
  void evict(std::size_t step) const;

 private:
  Buffer& workspace(std::size_t step) const { return *parts_[schedule_->slots.size() + step]; }
  Binding with_new_copies(const Schedule::Step& step, Binding binding);

  Device* device_;
  std::shared_ptr<const Schedule> schedule_;
  MemoryPlan plan_;
  std::unique_ptr<Buffer> block_;
  std::vector<std::unique_ptr<Buffer>> parts_;  // one for each of the plan's lifetimes
  std::vector<std::size_t> running_steps_;
  std::vector<Kernel> kernels_;
  std::vector<std::pair<std::size_t, std::unique_ptr<Buffer>>> copies_;  // each with its slot
  std::deque<Kernel> kernels_of_copies_;
  std::vector<Kernel> all_calls_;  // in order
  Kernel whole_;
  LapTimer time_calls_;
};

}  // namespace layer_bench
