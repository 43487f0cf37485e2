#include "benchmarks/measure/revisits.h"

#include <algorithm>
#include <cmath>
#include <deque>
#include <utility>

#include "benchmarks/measure/pooled_visits.h"
#include "support/statistics.h"
#include "support/wall_clock.h"

namespace layer_bench {
namespace {

constexpr int kRounds = 30;
constexpr std::size_t kFewestVisits = 5;
constexpr double kSecondsOfEachCase = 0.03;
constexpr std::int64_t kGuestBytes = LayerCache::kDefaultCapacity - LayerCache::kResidentCapacity;

// Before planning, which may add padding and a workspace.
std::int64_t expected_bytes(const Case& each) {
  return std::min(LayerCache::kDefaultCapacity, each.op().cost().bytes()) +
         LayerCache::kOverheadBytes;
}

// While a layer is bound, one operand is also held in another layout.
bool fits_among_guests(std::int64_t bytes, std::int64_t taken = 0) {
  return taken + bytes + (bytes / 2) <= kGuestBytes;
}

// One case, from its binding to its last visit.
struct Stay {
  Request request;  // the first
  bool is_cold = false;
  bool is_resident = false;
  std::int64_t bytes = 0;
  PooledVisits visits;
  double seconds_spent = 0;
  // The least so far, so that an interruption cannot make a quick kernel pass for a slow one.
  double least_seconds = INFINITY;
  double least_seconds_of_a_sample = INFINITY;

  void learn_from(const Answer& answer) {
    if (answer.outcome != Outcome::kMeasured) return;
    least_seconds = std::min(least_seconds, median(answer.samples.device_seconds));
    least_seconds_of_a_sample = std::min(least_seconds_of_a_sample, answer.seconds_of_a_sample);
  }

  // Whether it wants a visit when that share of its stay has passed.
  bool is_due(double share) const {
    constexpr double kTimesForNoise = 5;
    if (!visits.is_measured()) return false;
    if (static_cast<double>(visits.count()) < static_cast<double>(kFewestVisits) * share) {
      return true;
    }
    const double allowed = kSecondsOfEachCase * share;
    return seconds_spent < allowed ||
           (seconds_spent < kTimesForNoise * allowed && visits.noise() > kHighNoise);
  }
};

class Tour {
 public:
  Tour(std::span<const Case> cases, std::span<const Request> first_requests,
       const std::function<Answer(const Request&)>& ask)
      : ask_(ask) {
    for (const Request& request : first_requests) {
      const Case& each = cases[request.case_index];
      stays_.push_back({.request = request,
                        .is_cold = each.variant->settings.cache == CacheMode::kCold,
                        .bytes = expected_bytes(each)});
    }
    for (Stay& stay : stays_) waiting_.push_back(&stay);
    std::ranges::stable_sort(waiting_, {}, &Stay::bytes);
  }

  std::vector<Answer> run() && {
    measure_giants();
    const std::vector<Stay*> residents = admit(true);
    const std::size_t all_guests = waiting_.size();
    int rounds_of_residents = 0;
    do {
      const auto gone = static_cast<double>(all_guests - waiting_.size());
      const std::vector<Stay*> guests = admit(false);
      const double here = static_cast<double>(all_guests - waiting_.size()) - gone;
      for (int round = 1; round <= kRounds; ++round) {
        go_round(guests, round);
        const double rounds_due =
            all_guests == 0 ? round
                            : ((gone * kRounds) + (here * round)) / static_cast<double>(all_guests);
        while (rounds_of_residents + 1 <= rounds_due) go_round(residents, ++rounds_of_residents);
      }
    } while (!waiting_.empty());

    std::vector<Answer> answers;
    for (Stay& stay : stays_) answers.push_back(std::move(stay.visits).answer());
    return answers;
  }

 private:
  // Cases too large to be guests would push the residents out, so they come before them.
  void measure_giants() {
    std::int64_t bytes = 0;
    for (const Stay* stay : waiting_) bytes += stay->bytes;
    std::vector<Stay*> giants;
    while (bytes > LayerCache::kResidentCapacity && !fits_among_guests(waiting_.back()->bytes)) {
      bytes -= waiting_.back()->bytes;
      giants.push_back(waiting_.back());
      waiting_.pop_back();
    }
    for (Stay* giant : giants) {
      if (bind(*giant)) measure_alone(*giant);
    }
  }

  // Binds the smallest of the waiting cases, as many as there is room for.
  std::vector<Stay*> admit(bool as_residents) {
    const std::int64_t room = as_residents ? LayerCache::kResidentCapacity : kGuestBytes;
    std::vector<Stay*> admitted;
    std::int64_t taken = 0;
    while (!waiting_.empty()) {
      Stay& stay = *waiting_.front();
      const bool fits = as_residents ? taken + stay.bytes <= room
                                     : admitted.empty() || fits_among_guests(stay.bytes, taken);
      if (!fits) break;
      waiting_.pop_front();
      if (!bind(stay)) continue;
      if (taken + stay.bytes > room) {
        measure_alone(stay);
        continue;
      }
      taken += stay.bytes;
      stay.is_resident = as_residents;
      settle(stay);
      admitted.push_back(&stay);
    }
    return admitted;
  }

  // False if the case cannot run.
  bool bind(Stay& stay) {
    Request request = stay.request;
    request.wants_counters = false;
    Answer first = ask_(request);
    stay.learn_from(first);
    stay.bytes = first.bound_bytes + LayerCache::kOverheadBytes;
    stay.visits = PooledVisits(std::move(first));
    return stay.visits.is_measured();
  }

  // A slow kernel gets more visits in place of more samples at each.
  StoppingRule rule_for(const Stay& stay) const {
    constexpr double kSlowSeconds = 1e-3;
    constexpr double kSecondsThatNeedNoWarmUp = 5e-3;
    constexpr double kLeastSecondsOfGroup = 0.03;
    StoppingRule rule = kBriefVisit;
    rule.fewest_samples = stay.least_seconds_of_a_sample < kSlowSeconds ? 3 : 1;
    rule.min_seconds = kLeastSecondsOfGroup / kRounds / static_cast<double>(stays_.size());
    if (stay.least_seconds >= kSlowSeconds) rule.launches = rule.fewest_samples = 1;
    if (stay.least_seconds >= kSecondsThatNeedNoWarmUp && stay.is_cold) rule.warm_up_seconds = 0;
    return rule;
  }

  Answer visit(Stay& stay, bool wants_counters = false) {
    Answer found = ask_({.case_index = stay.request.case_index,
                         .rule = rule_for(stay),
                         .wants_counters = wants_counters,
                         .wants_probes = true,
                         .stays_bound = stay.is_resident});
    stay.learn_from(found);
    return found;
  }

  // A kernel is slower for a while after it is bound. A visit counts once it is no faster than
  // those before it.
  void settle(Stay& stay) {
    constexpr int kMostTries = 8;
    constexpr double kClearlyFaster = 0.98;
    latest_probes_.reset();
    for (int tries = 1;; ++tries) {
      const double before = stay.least_seconds;
      Answer found = visit(stay);
      if (stay.least_seconds >= kClearlyFaster * before || tries == kMostTries) {
        return keep(stay, std::move(found));
      }
    }
  }

  void measure_alone(Stay& stay) {
    settle(stay);
    for (int round = 1; round <= kRounds; ++round) go_round({&stay}, round);
  }

  void go_round(const std::vector<Stay*>& stays, int round) {
    for (Stay* stay : stays) {
      if (!stay->is_due(static_cast<double>(round) / kRounds)) continue;
      const WallClock clock;
      const bool counts = stay->request.wants_counters && stay->visits.count() + 1 == kFewestVisits;
      Answer found = visit(*stay, counts);
      if (counts) stay->visits.take_readings(found);
      // A workspace or another case's trials may have pushed it out of the cache.
      if (found.was_just_bound) {
        settle(*stay);
      } else {
        keep(*stay, std::move(found));
      }
      if (!counts) stay->seconds_spent += clock.seconds();
    }
  }

  // The probes that ended the visit before are as near to this one as its own.
  void keep(Stay& stay, Answer found) {
    for (Visit& each : found.visits) {
      const std::optional<PerProbe> before = std::exchange(latest_probes_, each.probes);
      if (!before || !each.probes) continue;
      std::ranges::transform(*before, *each.probes, each.probes->begin(),
                             [](double first, double second) { return std::sqrt(first * second); });
    }
    stay.visits.add(found);
  }

  const std::function<Answer(const Request&)>& ask_;
  std::vector<Stay> stays_;
  std::deque<Stay*> waiting_;  // the smallest first
  std::optional<PerProbe> latest_probes_;
};

}  // namespace

std::vector<CaseGroup> groups_to_revisit(std::span<const Case> cases, bool shares,
                                         std::size_t devices) {
  constexpr std::int64_t kMostEffort = 9'000'000;
  constexpr std::int64_t kLargestSmallCase = std::int64_t{20} << 20U;
  constexpr std::int64_t kGroupsOfEachDevice = 4;
  constexpr std::int64_t kTimesSmallerAtFirst = 8;  // so that a long run's first rows come soon
  std::vector<CaseGroup> units = units_of(cases, shares);
  std::int64_t total = 0;
  for (const CaseGroup& unit : units) total += unit.effort;
  const std::int64_t most_effort =
      devices == 1
          ? kMostEffort
          : std::min(kMostEffort, total / kGroupsOfEachDevice / static_cast<std::int64_t>(devices));

  std::vector<CaseGroup> groups;
  std::int64_t small_bytes = 0;
  for (CaseGroup& unit : units) {
    const Case& each = cases[unit.cases.front()];
    const std::int64_t more = expected_bytes(each) <= kLargestSmallCase ? expected_bytes(each) : 0;
    const auto has_room = [&](const CaseGroup& group) {
      const bool is_head = groups.size() == 1 && total > kMostEffort;
      const LoadedVariant& other = *cases[group.cases.front()].variant;
      return !each.variant->settings.profile && each.variant->threads() == other.threads() &&
             small_bytes + more <= LayerCache::kResidentCapacity &&
             group.effort + unit.effort <= most_effort / (is_head ? kTimesSmallerAtFirst : 1);
    };
    if (groups.empty() || !has_room(groups.back())) {
      groups.emplace_back();
      small_bytes = 0;
    }
    small_bytes += more;
    groups.back().effort += unit.effort;
    std::ranges::move(unit.cases, std::back_inserter(groups.back().cases));
  }
  return groups;
}

std::vector<Answer> visit_in_turns(std::span<const Case> cases,
                                   std::span<const Request> first_requests,
                                   const std::function<Answer(const Request&)>& ask) {
  return Tour(cases, first_requests, ask).run();
}

}  // namespace layer_bench
