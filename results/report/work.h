#pragma once

#include <optional>
#include <string>

#include "results/figures.h"

namespace layer_bench {

// What the published tables say of a kernel, a layer, or a sum of them.
struct Work {
  // The hardware's counts where `counters` has them, and otherwise the model's.
  static Work from(const Record& counters, const Value& sources, std::optional<double> seconds);
  // What a sum starts from.
  static Work none();

  // The sum lacks whatever a part lacks, and needs deriving again.
  void add(const Work& part, double times = 1);
  // Fills in whichever of the last three figures is missing and defined.
  void derive(std::optional<double> ridge);

  // "compute" or "memory"; empty if there is no flag, or no traffic behind it.
  std::string limiter() const;
  Figure done_flops() const { return needed_flops.value ? needed_flops : flops; }
  Figure bytes() const { return read_bytes + write_bytes; }

  std::optional<double> seconds;  // of the kernels themselves, if they were traced
  Figure flops;
  Figure read_bytes;
  Figure write_bytes;
  Figure occupancy;     // percent
  Figure intensity;     // flop/B
  Figure throughput;    // GFLOP/s
  Figure memory_bound;  // 1 or 0
  // Of modelled flops, those that must be done: not the taps on padding, nor what a mask hides.
  Figure needed_flops;
};

}  // namespace layer_bench
