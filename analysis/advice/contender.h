#pragma once

#include <map>
#include <string>
#include <vector>

#include "analysis/advice/race.h"
#include "benchmarks/measure/graph/checked_pass.h"

namespace layer_bench {

// The tensors by which two forms of a network are compared: its results, or where a decision such
// as NMS comes before those, the last tensors before it. So are those that reach a layer that
// cannot run.
std::vector<std::string> tensors_to_compare(const Schedule& schedule);

// One form of a network, bound and checked, and so ready to race.
class Contender {
 public:
  // The variant must have its schedule. Throws WrongOutput, or Unsupported.
  Contender(Device& device, LoadedVariant variant, GivenValues& values,
            const std::vector<std::string>& compared);

  const LoadedVariant& variant() const { return variant_; }
  const Schedule& schedule() const { return network_.schedule(); }
  const std::map<std::string, HostTensor>& tensors() const { return tensors_; }

  // The largest relative error of any of the tensors that both have. Throws WrongOutput if none is
  // left.
  double error_against(const std::map<std::string, HostTensor>& right) const;

  // Of its time, by layer.
  std::map<std::string, double> layer_shares() const;

  TimedPass end_to_end() const;
  // Its parts are those groups of layers, as timed in the network.
  TimedPass by_layers(std::vector<std::vector<std::string>> groups) const;

 private:
  void prepare() const;
  std::map<std::string, double> time_layers() const;

  LoadedVariant variant_;
  BoundNetwork network_;
  std::map<std::string, HostTensor> tensors_;
  double first_seconds_ = 0;
  mutable std::int64_t passes_timed_ = 0;
};

}  // namespace layer_bench
