#include "benchmarks/runner/options.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "support/text.h"

namespace layer_bench {
namespace {

std::optional<double> amount_in(std::string_view text) {
  const std::optional<double> number = number_in<double>(text);
  return number && std::isfinite(*number) && *number >= 0 ? number : std::nullopt;
}

// Google Benchmark itself would read "100ms" as 100 seconds.
void apply_min_time(std::string_view text, StoppingRule& rule) {
  const std::string_view number = text.substr(0, text.size() - 1);
  if (text.ends_with('x')) rule.launches = number_in<std::int64_t>(number).value_or(0);
  if (rule.launches > 0) return;
  if (const auto seconds = amount_in(text.ends_with('s') ? number : text)) {
    rule.min_seconds = *seconds;
    rule.slice_seconds = 0;  // so that 0s takes the fewest samples
    return;
  }
  throw InputError("--benchmark_min_time takes seconds, as 0.5s, or launches, as 100x, and not '" +
                   std::string(text) + "'");
}

}  // namespace

double seconds_of(const std::string& flag, std::string_view text) {
  constexpr std::array<std::pair<std::string_view, double>, 5> kUnits{
      {{"", 1}, {"ms", 1e-3}, {"s", 1}, {"m", 60}, {"h", 3600}}};
  for (const auto& [unit, seconds] : kUnits) {
    if (!text.ends_with(unit)) continue;
    if (const auto count = amount_in(text.substr(0, text.size() - unit.size()))) {
      return *count * seconds;
    }
  }
  throw InputError(flag + " takes a time such as 90, 90s, 10m or 1h, and not '" +
                   std::string(text) + "'");
}

std::optional<double> max_seconds_of(const std::string& text) {
  if (text.empty()) return std::nullopt;
  const double seconds = seconds_of("--max-time", text);
  if (seconds == 0) throw InputError("--max-time must be above 0");
  return seconds;
}

double case_timeout_seconds(const RunOptions& options) {
  constexpr double kUsualSeconds = 600;
  const StoppingRule rule = stopping_rule(options);
  if (!options.case_timeout.empty()) return seconds_of("--case-timeout", options.case_timeout);
  return std::round(kUsualSeconds + rule.warm_up_seconds + (5 * rule.min_seconds));
}

StoppingRule stopping_rule(const RunOptions& options) {
  if (!std::isfinite(options.min_warm_up_seconds) || options.min_warm_up_seconds < 0) {
    throw InputError("--benchmark_min_warmup_time takes a number of seconds");
  }
  StoppingRule rule;
  if (!options.min_time.empty()) apply_min_time(options.min_time, rule);
  rule.warm_up_seconds = std::max(rule.warm_up_seconds, options.min_warm_up_seconds);
  return options.is_dry_run ? StoppingRule{.launches = 1, .warm_up_seconds = 0} : rule;
}

}  // namespace layer_bench
