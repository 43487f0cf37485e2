#include "benchmarks/measure/revisits.h"

#include <algorithm>
#include <cmath>
#include <unordered_map>
#include <utility>

#include "support/wall_clock.h"

namespace layer_bench {
namespace {

void append_all(auto& items, const auto& more) {
  items.insert(items.end(), more.begin(), more.end());
}

// Samples that waited for a core count only for want of others.
void pool(Answer& pooled, const Answer& visit) {
  if (visit.outcome != Outcome::kMeasured) {
    pooled = visit;
    return;
  }
  append_all(pooled.visits, visit.visits);
  if (const std::optional<Conditions> earlier = std::exchange(pooled.conditions, visit.conditions);
      earlier && pooled.conditions) {
    Conditions& best = *pooled.conditions;
    best.compute_seconds = std::min(best.compute_seconds, earlier->compute_seconds);
    best.memory_seconds = std::min(best.memory_seconds, earlier->memory_seconds);
  }
  if (visit.was_crowded && !pooled.was_crowded) return;
  if (pooled.was_crowded && !visit.was_crowded) pooled.samples = {};
  pooled.was_crowded = visit.was_crowded;
  append_all(pooled.samples.device_seconds, visit.samples.device_seconds);
  append_all(pooled.samples.host_seconds, visit.samples.host_seconds);
  append_all(pooled.samples.clock_hz, visit.samples.clock_hz);
  pooled.samples.launches += visit.samples.launches;
  pooled.samples.resolution_seconds =
      std::max(pooled.samples.resolution_seconds, visit.samples.resolution_seconds);
  pooled.samples.includes_host |= visit.samples.includes_host;
}

// The probes that ended the visit before are as near to this one as its own.
void average_probes(std::span<Visit> visits, std::optional<PerProbe>& latest) {
  for (Visit& visit : visits) {
    const std::optional<PerProbe> before = std::exchange(latest, visit.probes);
    if (!before || !visit.probes) continue;
    std::ranges::transform(*before, *visit.probes, visit.probes->begin(),
                           [](double first, double second) { return std::sqrt(first * second); });
  }
}

}  // namespace

std::vector<std::vector<std::size_t>> groups_to_revisit(std::span<const Case> cases, bool shares) {
  // The rest is for workspaces and padding, which only planning would tell.
  constexpr std::int64_t kMostBytes = LayerCache::kDefaultCapacity / 4 * 3;
  std::vector<std::vector<std::size_t>> groups;
  std::unordered_map<std::string, std::size_t> group_of_work;
  std::int64_t bytes = 0;
  for (std::size_t i = 0; i < cases.size(); ++i) {
    const auto [work, is_new] = group_of_work.try_emplace(cases[i].sharing_key(shares));
    if (is_new) {
      const std::int64_t more =
          std::min(kMostBytes, cases[i].op().cost().bytes()) + LayerCache::kOverheadBytes;
      const auto is_apart_from = [&, &own = *cases[i].variant](const LoadedVariant& other) {
        return own.settings.profile ? &own != &other
                                    : bytes + more > kMostBytes || own.threads() != other.threads();
      };
      if (groups.empty() || is_apart_from(*cases[groups.back().front()].variant)) {
        groups.emplace_back();
        bytes = 0;
      }
      bytes += more;
      work->second = groups.size() - 1;
    }
    groups[work->second].push_back(i);
  }
  return groups;
}

std::vector<Answer> visit_in_turns(std::span<const Request> first_visits,
                                   const std::function<Answer(const Request&)>& ask) {
  constexpr int kMostRevisits = 10;
  constexpr double kSecondsOfEachCase = 0.08;
  std::vector<Answer> answers;
  for (const Request& request : first_visits) {
    // A kernel is slower for a while after it is bound, so these samples are left out.
    Answer& answer = answers.emplace_back(ask(request));
    answer.samples = {};
    answer.was_crowded = true;  // until a visit is not
  }
  std::vector<double> seconds_spent(answers.size());
  std::optional<PerProbe> latest_probes;
  for (int turn = 0; turn < kMostRevisits; ++turn) {
    for (std::size_t i = 0; i < answers.size(); ++i) {
      if (answers[i].outcome != Outcome::kMeasured || seconds_spent[i] > kSecondsOfEachCase) {
        continue;
      }
      const WallClock clock;
      Answer visit = ask({.case_index = first_visits[i].case_index,
                          .rule = kBriefVisit,
                          .wants_counters = false,
                          .wants_probes = true});
      seconds_spent[i] += clock.seconds();
      average_probes(visit.visits, latest_probes);
      pool(answers[i], visit);
    }
  }
  return answers;
}

}  // namespace layer_bench
