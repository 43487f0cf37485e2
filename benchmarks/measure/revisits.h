#pragma once

#include <functional>
#include <span>
#include <vector>

#include "benchmarks/cases/case_groups.h"
#include "benchmarks/measure/sampler.h"

// A shared machine changes speed from one second to the next. Many brief visits to a case, each
// with its probes, show how its time follows the machine's; one long one cannot.
namespace layer_bench {

// The fewest samples, after the shortest warm-up.
constexpr StoppingRule kBriefVisit{.slice_seconds = 0, .warm_up_seconds = 1e-4};

// The cases, in groups that take some seconds and whose small cases can stay bound together. A unit
// (see unit_key) is never split. With several devices the groups are smaller, to spread evenly.
std::vector<CaseGroup> groups_to_revisit(std::span<const Case> cases, bool shares,
                                         std::size_t devices = 1);

// Makes each request, which binds its case, and then visits the cases in turns. Each answer pools
// the samples of the visits after its kernel has settled. Its counters follow the fifth of those.
//
// The smallest cases are residents, which stay bound throughout. The rest are guests, which pass
// through the memory that is left, a few at a time, between the residents' rounds.
std::vector<Answer> visit_in_turns(std::span<const Case> cases,
                                   std::span<const Request> first_requests,
                                   const std::function<Answer(const Request&)>& ask);

}  // namespace layer_bench
