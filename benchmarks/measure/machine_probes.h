#pragma once

#include <memory>

#include "layers/device.h"
#include "results/probes.h"

namespace layer_bench {

// Tells how fast the machine is just now, in about two milliseconds. Stored runs are compared by
// these times, so the work behind them must never change.
class MachineProbes {
 public:
  explicit MachineProbes(Device& device);

  PerProbe take();

 private:
  Device* device_;
  std::unique_ptr<Buffer> memory_;  // on a CPU
  Kernel compute_;
  Kernel integer_;  // on a CPU
  Kernel stream_memory_;
  Kernel nothing_;
};

}  // namespace layer_bench
