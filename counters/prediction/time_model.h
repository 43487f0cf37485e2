#pragma once

#include <array>

#include "counters/prediction/workload.h"
#include "counters/roofline/peaks.h"
#include "layers/device.h"

// How long a kernel takes on a GPU. docs/prediction.md has the formula.
namespace layer_bench {

// Of one family of kernels on one GPU. One that a family does not give has no effect.
struct TimeConstants {
  double launch_us = 0;
  double bias_us = 0;        // that a product's last step waits for its bias
  double memory_share = 1;   // of the peak bandwidth
  double l2_share = 0;       // the part of L2 within which a kernel's tensors stay cached
  double write_cost = 1;     // of a byte, beside one that is read
  double resident_rows = 0;  // of a norm, that each multiprocessor keeps in L2 between two reads
  double compute_share = 1;  // of the peak flops
  double throttling = 0;     // how much longer a long kernel takes, at the power limit
  double tail_share = 1;     // of a last wave's idle multiprocessors, those that stay idle
  double ramp_steps = 0;     // that a block takes to fill and drain its pipeline
  double setup_cycles = 0;   // of a block
  double load_cycles = 0;    // for a byte to reach a multiprocessor
  double wait_cycles = 0;    // of each step, that nothing hides
  double score_cycles = 0;   // of a softmax, for each score
  double split_us = 0;       // that the kernels for a tiling's scratch bytes add
  double pass_share = 1;     // of the peak bandwidth, for scratch bytes and for quantising
};

// Under their keys in a device file.
constexpr std::array<std::pair<const char*, double TimeConstants::*>, 16> kTimeConstants{
    {{"launch_us", &TimeConstants::launch_us},
     {"bias_us", &TimeConstants::bias_us},
     {"memory_share", &TimeConstants::memory_share},
     {"l2_share", &TimeConstants::l2_share},
     {"write_cost", &TimeConstants::write_cost},
     {"resident_rows", &TimeConstants::resident_rows},
     {"compute_share", &TimeConstants::compute_share},
     {"throttling", &TimeConstants::throttling},
     {"tail_share", &TimeConstants::tail_share},
     {"ramp_steps", &TimeConstants::ramp_steps},
     {"setup_cycles", &TimeConstants::setup_cycles},
     {"load_cycles", &TimeConstants::load_cycles},
     {"wait_cycles", &TimeConstants::wait_cycles},
     {"score_cycles", &TimeConstants::score_cycles},
     {"split_us", &TimeConstants::split_us},
     {"pass_share", &TimeConstants::pass_share}}};

class TimeModel {
 public:
  TimeModel(const DeviceDescription& device, Peaks peaks);

  // Whether the GPU has known peaks for that work. The other two need this.
  bool covers(const Workload& work) const;
  double seconds_of(const Workload& work, const TimeConstants& constants) const;
  // The roofline's, for a layer that has this work as its first.
  double floor_of(const Op& op, const Workload& work) const;

 private:
  double flops_per_second(const Workload& work) const;

  double multiprocessors_;
  double clock_hz_;
  double l2_bytes_;
  Peaks peaks_;
};

}  // namespace layer_bench
