#include "results/shared_swings.h"

#include <algorithm>
#include <vector>

namespace layer_bench {
namespace {

void add_to(Swing& sum, const Swing& swing, double factor) {
  sum.layer += factor * swing.layer;
  for (std::size_t i = 0; i < sum.probes.size(); ++i) sum.probes[i] += factor * swing.probes[i];
}

}  // namespace

void SharedSwings::add(std::optional<bool> is_memory_bound, std::size_t process_number,
                       const ProcessTime& process, const CaseTime& typical) {
  const std::optional<Swing> swing = unexplained_swing(process, typical);
  if (!swing) return;
  Sum& sum = sums_[is_memory_bound][process_number];
  add_to(sum.swing, *swing, 1);
  ++sum.layers;
}

PerProbe SharedSwings::further_weights(std::optional<bool> is_memory_bound) const {
  constexpr int kFewestLayers = 5;
  constexpr std::size_t kFewestProcesses = 4;
  const auto found = sums_.find(is_memory_bound);
  if (found == sums_.end()) return {};
  std::vector<Swing> means;
  for (const auto& [process, sum] : found->second) {
    if (sum.layers >= kFewestLayers) add_to(means.emplace_back(), sum.swing, 1.0 / sum.layers);
  }
  if (means.size() < kFewestProcesses) return {};
  Swing centre;
  for (const Swing& mean : means) add_to(centre, mean, 1 / static_cast<double>(means.size()));
  for (Swing& mean : means) add_to(mean, centre, -1);
  return fit_further_weights(means);
}

}  // namespace layer_bench
