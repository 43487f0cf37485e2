#include "cli/stopping_flags.h"

#include <algorithm>
#include <charconv>
#include <cmath>

namespace layer_bench {
namespace {

bool read_number(std::string_view text, auto& number) {
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  return error == std::errc() && end == text.end();
}

// Google Benchmark itself would read "100ms" as 100 seconds.
void apply_min_time(std::string_view text, StoppingRule& rule) {
  const std::string_view number = text.substr(0, text.size() - 1);
  if (text.ends_with('x') && read_number(number, rule.launches) && rule.launches > 0) return;
  if (read_number(text.ends_with('s') ? number : text, rule.min_seconds) &&
      std::isfinite(rule.min_seconds) && rule.min_seconds >= 0) {
    rule.slice_seconds = 0;  // so that 0s takes the fewest samples
    return;
  }
  throw InputError("--benchmark_min_time takes seconds, as 0.5s, or launches, as 100x, and not '" +
                   std::string(text) + "'");
}

}  // namespace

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
