#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "benchmarks/measure/graph/bound_network.h"
#include "benchmarks/measure/graph/given_values.h"

// Whether a network computes what it should.

namespace layer_bench {

// The kernel of one of a network's steps did not run.
class LaunchFailure : public std::runtime_error {
 public:
  LaunchFailure(std::size_t step, const std::string& cause)
      : std::runtime_error(cause), step_(step) {}
  std::size_t step() const { return step_; }

 private:
  std::size_t step_;
};

struct LayerCheck {
  std::string error;  // empty unless its output is wrong
  std::string warning;
  std::optional<double> output_rms;
};

struct NetworkCheck {
  // The first layer's that is wrong; empty if there is none.
  std::string error() const;

  std::vector<LayerCheck> layers;             // one for each step
  std::map<std::string, HostTensor> tensors;  // the results, and those that were asked for
};

// Writes the given values, and runs the network a layer at a time. Each output is held against the
// reference's for what the layers before really made. Those values are the host's own copies, so a
// tensor that is overwritten too soon shows up too.
NetworkCheck check_network(const BoundNetwork& network, GivenValues& values,
                           std::vector<std::string> wanted_tensors = {});

// Throws WrongOutput unless `launch`, which runs the whole network, gives the checked results.
void check_results(const BoundNetwork& network, const NetworkCheck& checked, const Kernel& launch);

}  // namespace layer_bench
