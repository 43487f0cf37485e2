#pragma once

#include <functional>
#include <span>
#include <vector>

#include "benchmarks/measure/sampler.h"

// A shared machine changes speed from one second to the next. Many brief visits to a case, each
// with its probes, show how its time follows the machine's; one long one cannot.
namespace layer_bench {

// The fewest samples, after the shortest warm-up.
constexpr StoppingRule kBriefVisit{.slice_seconds = 0, .warm_up_seconds = 1e-4};

// The cases, in groups whose operands can stay bound together. Cases of the same work, unless
// `shares` is false, are in one group, and so are the layers of a network that runs whole.
std::vector<std::vector<std::size_t>> groups_to_revisit(std::span<const Case> cases, bool shares);

// Makes each request, and then goes round their cases again and again. Each answer has the counters
// of the first request, which needs no probes, and pools the samples of the visits after it.
std::vector<Answer> visit_in_turns(std::span<const Request> first_visits,
                                   const std::function<Answer(const Request&)>& ask);

}  // namespace layer_bench
