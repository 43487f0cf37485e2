#include "benchmarks/runner/run_messages.h"

#include <fmt/format.h>

#include <algorithm>

#include "support/text.h"

namespace layer_bench {
namespace {

constexpr std::int64_t kMostReasonsToSkip = 12;

}  // namespace

void RunMessages::add(std::size_t case_index, const std::string& case_name,
                      const Measurement& result) {
  switch (result.outcome) {
    case Outcome::kMeasured:
      must_measure_ = false;
      for (const std::string& warning :
           result.layer.warnings.value_or(std::vector<std::string>())) {
        cases_[{"warning", warning}].emplace(case_index, case_name);
      }
      break;
    case Outcome::kSkipped:
      has_skipped_ = true;
      cases_[{"skipped", result.message}].emplace(case_index, case_name);
      break;
    case Outcome::kFailed:
      has_failed_ = true;
      cases_[{"error", result.message}].emplace(case_index, case_name);
      break;
  }
}

std::vector<std::string> RunMessages::messages(bool rows_show_skips) const {
  // In the network's order, since what follows a missing op is often skipped because of it.
  std::vector<std::pair<Cause, Names>> causes(cases_.begin(), cases_.end());
  std::ranges::stable_sort(causes, {}, [](const auto& entry) {
    return std::pair(entry.first.first, entry.second.begin()->first);
  });
  std::vector<std::string> messages;
  std::int64_t reasons_to_skip = 0;
  std::int64_t untold_cases = 0;
  std::ptrdiff_t after_skips = 0;
  for (const auto& [cause, cases] : causes) {
    if (cause.first == "skipped" && (++reasons_to_skip > kMostReasonsToSkip || rows_show_skips)) {
      untold_cases += std::ssize(cases);
      after_skips = std::ssize(messages);
      continue;
    }
    const std::string others =
        cases.size() == 1 ? "" : fmt::format(" and {} more", cases.size() - 1);
    messages.push_back(
        fmt::format("{}: {} ({}{})", cause.first, cause.second, cases.begin()->second, others));
  }
  if (untold_cases > 0 && rows_show_skips) {
    messages.insert(messages.begin() + after_skips,
                    "skipped: " + counted(untold_cases, "case") + "; the table says why");
  } else if (untold_cases > 0) {
    messages.insert(messages.begin() + after_skips,
                    fmt::format("skipped: {} for {}", counted(untold_cases, "more case"),
                                counted(reasons_to_skip - kMostReasonsToSkip, "other reason")));
  }
  if (has_skipped_ && is_empty_handed()) messages.emplace_back("error: nothing could be measured");
  return messages;
}

}  // namespace layer_bench
