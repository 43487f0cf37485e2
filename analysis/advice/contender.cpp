#include "analysis/advice/contender.h"

#include <algorithm>
#include <cmath>
#include <optional>
#include <set>

#include "benchmarks/measure/output_check.h"
#include "benchmarks/measure/sampling.h"
#include "support/statistics.h"

namespace layer_bench {

std::vector<std::string> tensors_to_compare(const Schedule& schedule) {
  const Network& network = *schedule.source;
  const std::set<std::string> decided = decided_tensors(network);
  std::set<std::string> refused;
  for (std::size_t i = 0; i < schedule.steps.size(); ++i) {
    if (!schedule.steps[i].refusal.empty()) refused.insert(schedule.layer(i).name);
  }
  std::vector<std::string> steady;
  for (const Layer& layer : network.layers) {
    if (refused.contains(layer.name) || decided.contains(layer.output_name(0))) continue;
    for (std::size_t i = 0; i < layer.from.size(); ++i) {
      const bool is_output = std::ranges::count(network.outputs, layer.from[i]) != 0;
      if (layer.op->reads(i) && !is_output) std::erase(steady, layer.from[i]);
    }
    for (std::size_t i = 0; i < layer.op->outputs().size(); ++i) {
      steady.push_back(layer.output_name(i));
    }
  }
  return steady;
}

Contender::Contender(Device& device, LoadedVariant variant, GivenValues& values,
                     const std::vector<std::string>& compared)
    : variant_(std::move(variant)), network_(device, variant_.schedule) {
  NetworkCheck check = check_network(network_, values, compared);
  if (!check.error().empty()) throw WrongOutput(check.error());
  check_results(network_, check, network_.whole());
  first_seconds_ = device.time_to_finish(network_.whole()).device_seconds;
  tensors_ = std::move(check.tensors);
  std::erase_if(tensors_, [&](const auto& tensor) {
    return std::ranges::count(compared, tensor.first) == 0;
  });
}

double Contender::error_against(const std::map<std::string, HostTensor>& right) const {
  std::optional<double> largest;
  for (const auto& [name, tensor] : right) {
    if (!tensors_.contains(name)) continue;
    const double error = tensor.relative_error_of(tensors_.at(name));
    if (std::isnan(error) || error > largest) largest = error;
  }
  if (!largest && !right.empty()) {
    throw WrongOutput("it has no tensor by which it could be compared");
  }
  return largest.value_or(0);
}

std::map<std::string, double> Contender::layer_shares() const {
  constexpr int kPasses = 3;
  std::map<std::string, std::vector<double>> samples;
  for (int pass = 0; pass < kPasses; ++pass) {
    for (const auto& [name, seconds] : time_layers()) samples[name].push_back(seconds);
  }
  std::map<std::string, double> shares;
  double total = 0;
  for (const auto& [name, seconds] : samples) total += shares[name] = median(seconds);
  for (auto& [name, share] : shares) share /= total;
  return shares;
}

std::map<std::string, double> Contender::time_layers() const {
  prepare();
  std::map<std::string, double> seconds;
  for (std::size_t i = 0; const Timing& lap : network_.time_each(phase_of(passes_timed_++))) {
    seconds[schedule().layer(network_.running_steps()[i++]).name] =
        std::max(0.0, lap.device_seconds);
  }
  return seconds;
}

// The other contender has just filled the caches, which only a quick network would notice.
void Contender::prepare() const {
  constexpr double kQuickSeconds = 0.1;
  if (variant_.settings.cache == CacheMode::kCold) return network_.evict();
  if (first_seconds_ < kQuickSeconds) network_.whole()();
}

TimedPass Contender::end_to_end() const {
  return [this] {
    prepare();
    return std::vector{network_.device().time_to_finish(network_.whole()).device_seconds};
  };
}

TimedPass Contender::by_layers(std::vector<std::vector<std::string>> groups) const {
  return [this, groups = std::move(groups)] {
    const std::map<std::string, double> by_name = time_layers();
    std::vector<double> seconds(1);
    for (const auto& [name, own] : by_name) seconds[0] += own;
    for (const std::vector<std::string>& group : groups) {
      double& sum = seconds.emplace_back();
      for (const std::string& name : group) sum += by_name.at(name);
    }
    return seconds;
  };
}

}  // namespace layer_bench
