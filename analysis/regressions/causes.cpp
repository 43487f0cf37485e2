#include "analysis/regressions/causes.h"

#include <fmt/format.h>

#include <array>
#include <cmath>

#include "support/text.h"

namespace layer_bench {
namespace {

struct CounterCause {
  const char* diagnostic;
  const char* if_slower;
  const char* if_faster;
  double direction;        // 1 if more of it takes longer
  double smallest_change;  // past what it varies by itself
  const char* unit;
};

constexpr std::array kCounterCauses{
    CounterCause{"dram_bytes", "more DRAM bytes", "fewer DRAM bytes", 1, 0.05, "B"},
    CounterCause{"executed_flops", "more executed flops", "fewer executed flops", 1, 0.02, ""},
    CounterCause{"occupancy", "lower occupancy", "higher occupancy", -1, 0.15, "%"},
    CounterCause{"clock_hz", "lower clock", "higher clock", -1, 0.02, "Hz"}};

std::string amount_text(double amount, std::string_view unit) {
  if (unit == "%") return fmt::format("{:.0f}%", amount);
  return without_trailing_spaces(with_prefix(amount).append(unit));
}

// Empty if it did not move that way.
std::string counter_cause(const CounterCause& cause, const Value& before, const Value& after,
                          bool is_slower) {
  const std::optional<double> from = before[cause.diagnostic].as_number();
  const std::optional<double> to = after[cause.diagnostic].as_number();
  if (!from || !to || *from == *to) return "";
  const double towards_slower = cause.direction * std::log(*to / *from);
  if ((is_slower ? towards_slower : -towards_slower) < std::log1p(cause.smallest_change)) return "";
  return fmt::format("{}: {} -> {}", is_slower ? cause.if_slower : cause.if_faster,
                     amount_text(*from, cause.unit), amount_text(*to, cause.unit));
}

}  // namespace

std::vector<std::string> changes_of_kernel(const Record& before, const Record& after) {
  std::vector<std::string> changes;
  const auto add_if_changed = [&](const char* diagnostic, const char* label) {
    const Value* from = find_field(before, diagnostic);
    const Value* to = find_field(after, diagnostic);
    if (from == nullptr || to == nullptr || *from == *to) return false;
    const std::string change = from->as<Record>() == nullptr
                                   ? from->text() + " -> " + to->text()
                                   : join(changed_fields(from->fields(), to->fields()), ", ");
    if (!change.empty()) changes.push_back(fmt::format("{}: {}", label, change));
    return true;
  };
  if (!add_if_changed("shapes", "changed shape")) add_if_changed("attributes", "changed attribute");
  if (!add_if_changed("engine", "another kernel")) add_if_changed("kernels", "another kernel");
  add_if_changed("layout", "another layout");
  return changes;
}

std::vector<std::string> causes_in_rows(const Record& before, const Record& after,
                                        double time_ratio) {
  std::vector<std::string> causes = changes_of_kernel(before, after);
  const Value from = before;
  const Value to = after;
  for (const CounterCause& cause : kCounterCauses) {
    causes.push_back(counter_cause(cause, from, to, time_ratio > 1));
  }
  std::erase(causes, "");
  return causes;
}

std::vector<std::string> causes_of(const Record& before, const Record& after, double time_ratio) {
  std::vector<std::string> causes = causes_in_rows(before, after, time_ratio);
  const Value from = before;
  const Value to = after;
  if (!from["versions"].is_unknown() && !to["versions"].is_unknown()) {
    for (const auto& change : changed_fields(from["versions"].fields(), to["versions"].fields())) {
      causes.push_back("version of " + change);
    }
  }
  if (from["versions"] == to["versions"] && !from["libraries"].is_unknown() &&
      !to["libraries"].is_unknown() && from["libraries"] != to["libraries"]) {
    causes.emplace_back("other libraries were loaded, by checksum");
  }
  causes.push_back(
      join(changed_fields(from["environment"].fields(), to["environment"].fields()), "; "));
  std::erase(causes, "");
  return causes;
}

std::string change_text(double ratio) { return fmt::format("{:+.1f}%", 100 * (ratio - 1)); }

}  // namespace layer_bench
