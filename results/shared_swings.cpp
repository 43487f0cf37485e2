#include "results/shared_swings.h"

#include <algorithm>
#include <vector>

namespace layer_bench {
namespace {

void add_to(PerProbe& sum, const PerProbe& figures, double factor) {
  for (std::size_t i = 0; i < sum.size(); ++i) sum[i] += factor * figures[i];
}

void add_to(Swing& sum, const Swing& swing, double factor) {
  sum.layer += factor * swing.layer;
  add_to(sum.probes, swing.probes, factor);
}

}  // namespace

void SharedSwings::add(double memory_share, std::size_t process_number, const ProcessTime& process,
                       const CaseTime& typical) {
  const std::optional<Swing> swing = unexplained_swing(process, typical);
  if (!swing) return;
  PerProbe shortfall = typical_weights(memory_share);
  add_to(shortfall, typical.weights, -1);
  compute_.add(1 - memory_share, process_number, *swing, shortfall);
  memory_.add(memory_share, process_number, *swing, shortfall);
}

SharedSwings::Corrections SharedSwings::corrections() const {
  return {.of_compute = compute_.correction(), .of_memory = memory_.correction()};
}

void SharedSwings::Kind::add(double share, std::size_t process_number, const Swing& swing,
                             const PerProbe& shortfall) {
  Sum& sum = by_process_[process_number];
  add_to(sum.swing, swing, share);
  sum.layers += share;
  add_to(shortfall_, shortfall, share);
  shares_ += share;
}

PerProbe SharedSwings::Kind::correction() const {
  constexpr double kFewestLayers = 3;
  constexpr std::size_t kFewestProcesses = 4;
  std::vector<Swing> means;
  for (const auto& [process, sum] : by_process_) {
    if (sum.layers >= kFewestLayers) add_to(means.emplace_back(), sum.swing, 1 / sum.layers);
  }
  if (means.size() < kFewestProcesses) return {};
  Swing centre;
  for (const Swing& mean : means) add_to(centre, mean, 1 / static_cast<double>(means.size()));
  for (Swing& mean : means) add_to(mean, centre, -1);
  // Where the machine kept its pace, nothing speaks against the typical weights.
  PerProbe expected{};
  add_to(expected, shortfall_, 1 / shares_);
  return fit_further_weights(means, expected);
}

}  // namespace layer_bench
