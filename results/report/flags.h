#pragma once

#include <array>
#include <string>
#include <vector>

#include "results/table.h"

// What a table's `flags` column may say about a row.
namespace layer_bench {

struct Flag {
  const char* name;
  const char* meaning;
};

namespace flags {

constexpr Flag kView{"view", "it only relabels its input, and runs nothing"};
constexpr Flag kSkipped{"skipped", "it could not run, so no sum holds it"};
constexpr Flag kFailed{"failed", "it failed or its output was wrong, so no sum holds it"};
constexpr Flag kDisturbed{"disturbed", "its time is noisy, or other work got in its way"};
constexpr Flag kThrottled{"throttled", "the GPU ran at under 90% of its full clock"};
constexpr Flag kReferenceKernel{"reference_kernel", "the library fell back to its slow code"};
constexpr Flag kSlowOwnKernel{"slow_own_kernel",
                              "layer_bench's own kernel ran far above the floor, so the time may "
                              "be that kernel's and not the layer's"};
constexpr Flag kSlowerThanPredicted{"slower_than_predicted",
                                    "it took far longer than is predicted for this GPU, so the "
                                    "library may have a bad kernel for it"};
constexpr Flag kFallback{"fallback", "the usual kernel did not run; the row's `fallback` says why"};

// Of imported rows.
constexpr Flag kNegativeHostTime{"negative_host_time", "no time can be below 0"};
constexpr Flag kTimeOnView{"time_on_view",
                           "a view runs no kernel, so its GPU time is another layer's, counted "
                           "twice"};
constexpr Flag kUndefinedBound{"memory_bound_undefined",
                               "with no bytes there is no intensity, whatever the table says"};
constexpr Flag kTooMuchTraffic{"traffic_above_bandwidth",
                               "the target cannot move these bytes in this time"};
constexpr Flag kSwappedSamples{"samples_swapped",
                               "its raw samples stood under each other's headings, and are put "
                               "right here"};
constexpr Flag kStraySamples{"samples_disagree", "a figure lies outside its own raw samples"};

constexpr std::array kAll{kView,           kSkipped,        kFailed,
                          kDisturbed,      kThrottled,      kReferenceKernel,
                          kSlowOwnKernel,  kFallback,       kNegativeHostTime,
                          kTimeOnView,     kUndefinedBound, kTooMuchTraffic,
                          kSwappedSamples, kStraySamples,   kSlowerThanPredicted};

}  // namespace flags
// The columns in which any row has a figure from that source.
std::vector<std::string> columns_from(const Table& table, const std::string& source);

// A line for each flag in the table's rows: how many have it, and what it means.
std::vector<std::string> flag_legend(const Table& table);

}  // namespace layer_bench
