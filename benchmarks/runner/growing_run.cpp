#include "benchmarks/runner/growing_run.h"

#include <fmt/format.h>

#include <algorithm>

#include "benchmarks/runner/google_benchmark.h"

namespace layer_bench {

GrowingRun::GrowingRun(Manifest manifest, Executor& executor, const Choice& wanted,
                       std::optional<double> max_seconds)
    : manifest_(std::move(manifest)),
      executor_(executor),
      results_(manifest_.cases.size()),
      max_seconds_(max_seconds) {
  for (const ListedCase& each : manifest_.cases) is_wanted_.push_back(wanted(each.name));
  for (Variant& variant : manifest_.variants) {
    for (Member& member : variant.layers) {
      if (member.role == Member::Role::kSelected && !wanted(member.case_name)) {
        member.role = Member::Role::kUnselected;
      }
    }
  }
  std::erase_if(manifest_.variants,
                [](const Variant& variant) { return !variant.has_layer(Member::Role::kSelected); });
}

std::vector<std::string> GrowingRun::names() const {
  std::vector<std::string> wanted;
  for (std::size_t i = 0; i < is_wanted_.size(); ++i) {
    if (is_wanted_[i]) wanted.push_back(manifest_.cases[i].name);
  }
  return wanted;
}

std::string GrowingRun::banner() const {
  const auto wanted = std::ranges::count(is_wanted_, true);
  if (wanted == std::ssize(is_wanted_)) return manifest_.banner;
  return fmt::format("{}Only {} of them {} measured\n", manifest_.banner, wanted,
                     wanted == 1 ? "is" : "are");
}

bool GrowingRun::has_time() const {
  return processes_ == 0 || clock_.seconds() + longest_request_seconds_ < max_seconds_;
}

void GrowingRun::add_process(const Choice& chosen) {
  constexpr double kLeastUsualSeconds = 90;
  constexpr double kUsualProcesses = 8;
  double longest_seconds = 0;
  for (const CaseGroup& group : manifest_.groups) {
    RowsRequest request{.revisits = true,
                        .brief = false,
                        .digest = value_of(manifest_.context, "settings")["cases"].text()};
    std::vector<std::size_t> places;
    for (const std::size_t i : group.cases) {
      const bool runs = results_[i].empty() || results_[i].back().outcome == Outcome::kMeasured;
      if (!is_wanted_[i] || !runs || !chosen(manifest_.cases[i].name)) continue;
      places.push_back(i);
      request.cases.push_back(manifest_.cases[i].name);
    }
    if (places.empty() || !has_time()) continue;
    progress_.show(max_seconds_ ? std::min(1.0, clock_.seconds() / *max_seconds_) : 0,
                   fmt::format("process {}: {}", processes_ + 1, request.cases.front()));
    const WallClock clock;
    for (auto place = places.begin(); Measurement& result : executor_.rows(request)) {
      result.layer.process = processes_;
      results_[*place++].push_back(std::move(result));
    }
    longest_seconds = std::max(longest_seconds, clock.seconds());
  }
  if (processes_++ == 0) {
    const std::string sum = executor_.library_checksum();
    if (!sum.empty()) set_field(manifest_.context, "library_checksum", sum);
  }
  executor_.stop();
  progress_.clear();
  longest_request_seconds_ = std::max(longest_seconds, longest_request_seconds_ / 2);
  if (!max_seconds_) {
    max_seconds_ = std::max(kLeastUsualSeconds, kUsualProcesses * clock_.seconds());
  }
}

void GrowingRun::forget_latest_process() {
  for (std::vector<Measurement>& of_case : results_) {
    std::erase_if(of_case, [&](const Measurement& each) {
      return each.layer.process == processes_ - 1 && each.outcome == Outcome::kMeasured;
    });
  }
}

Run GrowingRun::run(int first_process) const {
  RowKeeper keeper;
  for (std::size_t i = 0; i < results_.size(); ++i) {
    std::vector<Measurement> repetitions;
    std::ranges::copy_if(
        results_[i], std::back_inserter(repetitions),
        [&](const Measurement& each) { return each.layer.process >= first_process; });
    if (repetitions.empty()) continue;
    initialize_google_benchmark({.repetitions = static_cast<int>(repetitions.size())});
    report_case(manifest_.cases[i].name, i, std::move(repetitions), manifest_.units, keeper);
  }
  Run whole = outline();
  whole.origin = "this run";
  whole.rows = std::move(keeper.rows);
  return whole;
}

}  // namespace layer_bench
