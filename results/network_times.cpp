#include "results/network_times.h"

#include <algorithm>
#include <cmath>
#include <set>

#include "results/totals.h"

namespace layer_bench {
namespace {

// The layers' probes and crowding count by their shares of the time.
class NetworkTime {
 public:
  LayerTime add(const Member& member, const CaseSummary* each) {
    if (each == nullptr) return {};
    ops_.insert(member.op);
    if (each->outcome != Outcome::kMeasured) {
      left_out_.emplace_back(member.case_name);
      return LayerTime::of(each->outcome, 0);
    }
    const CaseTime& time = each->time;
    const double seconds = static_cast<double>(member.calls) * time.seconds;
    calls_.emplace_back(member.case_name, member.calls);
    processes_ = std::max(processes_, time.processes);
    crowded_seconds_ += time.was_crowded ? seconds : 0;
    has_probes_ &= time.probes.has_value();
    for (std::size_t i = 0; time.probes && i < log_probes_.size(); ++i) {
      log_probes_[i] += seconds * std::log((*time.probes)[i]);
    }
    return {.seconds = time.seconds};
  }

  CaseSummary summary(const Variant& variant, const Total& total) const {
    constexpr double kLargestHarmlessShare = 0.1;
    const bool is_a_selection =
        !variant.lists_all_layers || variant.has_layer(Member::Role::kUnselected);
    // Layers that were picked one by one may differ between runs of the very same network.
    const bool is_picked =
        !variant.lists_all_layers || std::ranges::any_of(variant.layers, [&](const Member& member) {
          return member.role == Member::Role::kUnselected && ops_.contains(member.op);
        });
    CaseSummary whole{
        .name = variant.name +
                (is_a_selection ? " (" + join({ops_.begin(), ops_.end()}, ", ") + ")" : ""),
        .time = {.seconds = total.seconds,
                 .processes = processes_,
                 .was_crowded = crowded_seconds_ > kLargestHarmlessShare * total.seconds},
        .diagnostics = {{"layers", calls_}, {"left_out", left_out_}, {"is_picked", is_picked}}};
    if (has_probes_) {
      std::ranges::transform(log_probes_, whole.time.probes.emplace().begin(),
                             [&](double sum) { return std::exp(sum / total.seconds); });
    }
    return whole;
  }

 private:
  std::set<std::string> ops_;
  Record calls_;  // by case
  List left_out_;
  int processes_ = 0;
  double crowded_seconds_ = 0;
  bool has_probes_ = true;
  PerProbe log_probes_{};
};

}  // namespace

std::vector<CaseSummary> network_times(const Summary& run) {
  std::vector<CaseSummary> times;
  if (!run.part.empty()) return times;
  const CaseIndex cases = index_of(run.cases);
  for (const Variant& variant : run.variants) {
    if (!variant.adds_up) continue;
    NetworkTime sum;
    const Total total = total_of(variant, [&](const Member& member) {
      return sum.add(member, find_case(cases, member.case_name));
    });
    if (total.layers > 0) times.push_back(sum.summary(variant, total));
  }
  for (const CaseSummary& whole : run.end_to_ends) {
    times.emplace_back(whole).name += " (end to end)";
  }
  return times;
}

}  // namespace layer_bench
