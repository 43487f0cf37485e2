#include "benchmarks/runner/local_executor.h"

#include <algorithm>

#include "benchmarks/measure/revisits.h"

namespace layer_bench {

LocalExecutor::LocalExecutor(std::span<const Case> cases, Options options)
    : cases_(cases), options_(std::move(options)) {
  for (std::size_t i = 0; i < cases.size(); ++i) indices_.emplace(cases[i].name, i);
}

std::vector<Measurement> LocalExecutor::rows(const RowsRequest& request) {
  std::vector<Request> visits;
  std::vector<std::size_t> visit_of_place;
  std::unordered_map<std::string, std::size_t> visit_of_work;
  std::unordered_map<std::string, std::vector<std::size_t>> places_of_unit;
  for (const std::string& name : request.cases) {
    const std::size_t index = index_of(name);
    const auto [visit, is_new] =
        visit_of_work.try_emplace(cases_[index].sharing_key(options_.shares), visits.size());
    if (is_new) visits.push_back(first_visit(index, request));
    places_of_unit[unit_key(cases_[index], options_.shares)].push_back(visit_of_place.size());
    visit_of_place.push_back(visit->second);
  }

  std::string current_unit;
  Answer previous;
  WallClock since_announcing;
  const auto ask = [&](const Request& visit) {
    const std::string unit = unit_key(cases_[visit.case_index], options_.shares);
    const bool is_same_unit = std::exchange(current_unit, unit) == unit;
    // Each announcement also restarts the parent's timeout. A broken device begins no case.
    if ((!is_same_unit || since_announcing.seconds() > 1) && !previous.was_not_run) {
      options_.announce(places_of_unit.at(unit));
      since_announcing = WallClock();
    }
    Answer answer = options_.ask(visit);
    // A fresh process would only break the device with the same network again.
    if (is_same_unit && answer.was_not_run) return previous;
    previous = {
        .outcome = answer.outcome, .message = answer.message, .was_not_run = answer.was_not_run};
    return answer;
  };
  std::vector<Answer> answers;
  if (request.revisits && !keeps_rule(request)) {
    answers = visit_in_turns(cases_, visits, ask);
  } else {
    std::ranges::transform(visits, std::back_inserter(answers), ask);
  }

  std::vector<Measurement> results;
  for (std::size_t place = 0; place < request.cases.size(); ++place) {
    const Case& asked = cases_[index_of(request.cases[place])];
    const std::size_t visit = visit_of_place[place];
    results.push_back(measurement_of(asked, answers[visit], cases_[visits[visit].case_index],
                                     options_.facts_for(asked)));
  }
  return results;
}

TimeSlice LocalExecutor::slice(const std::string& name) {
  constexpr std::int64_t kSamples = 3;
  const std::size_t index = index_of(name);
  StoppingRule rule = kBriefVisit;
  rule.fewest_samples = kSamples;
  const Answer answer =
      options_.ask({.case_index = index, .rule = first_rule(index, rule), .wants_counters = false});
  if (answer.outcome != Outcome::kMeasured) return {answer.outcome, answer.message};
  return {.seconds = std::ranges::min(answer.samples.device_seconds)};
}

LayerFields LocalExecutor::describe(const std::string& name) const {
  const Case& each = cases_[index_of(name)];
  return describe_case(each, options_.facts_for(each));
}

std::size_t LocalExecutor::index_of(const std::string& name) const {
  const auto found = indices_.find(name);
  if (found != indices_.end()) return found->second;
  throw InputError("the case " + name + " is gone; was its network changed meanwhile?");
}

// Engines are ranked by the first request for a case, which must not be too brief for that.
StoppingRule LocalExecutor::first_rule(std::size_t index, StoppingRule brief) {
  const bool ranks =
      cases_[index].variant->settings.algo == Algo::kBest && ranked_.insert(index).second;
  if (ranks) return options_.rule;
  brief.warm_up_seconds = std::max(brief.warm_up_seconds, options_.min_warm_up_seconds);
  return brief;
}

Request LocalExecutor::first_visit(std::size_t index, const RowsRequest& request) {
  Request visit{.case_index = index,
                .wants_counters = request.counters,
                .is_dry_run = options_.is_dry_run,
                .faulty_engines = request.faulty_engines};
  if (keeps_rule(request)) {
    visit.rule = options_.rule;
  } else if (request.revisits) {
    // One sample, since it does not count. The slice stays, for the trials of engines.
    visit.rule = {
        .min_seconds = 1e-9, .warm_up_seconds = options_.min_warm_up_seconds, .fewest_samples = 1};
  } else {
    visit.rule = first_rule(index, kBriefVisit);
  }
  visit.wants_probes = keeps_rule(request) && !options_.is_dry_run;
  if (request.launches > 0) visit.rule.launches = request.launches;
  return visit;
}

// A length that the user asked for is spent at one visit, and a network that runs whole comes round
// to each layer anyway.
bool LocalExecutor::keeps_rule(const RowsRequest& request) const {
  if (!request.revisits) return !request.brief;
  return options_.has_given_length || cases_.front().variant->settings.profile;
}

}  // namespace layer_bench
