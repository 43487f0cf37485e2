#include "results/figures.h"

#include <fmt/format.h>

#include <cmath>

#include "support/text.h"

namespace layer_bench {
namespace {

std::string marked(const Figure& figure, const auto& format) {
  if (!figure.value) return "-";
  return (figure.is_modelled ? "~" : "") + without_trailing_spaces(format(*figure.value));
}

}  // namespace

std::string time_text(double seconds, std::string_view unit) {
  if (unit.empty()) {
    unit = "s";
    for (const std::string_view smaller : {"ms", "us", "ns"}) {
      if (std::abs(seconds) * units_per_second(smaller) < 999.5) unit = smaller;
    }
  }
  return fmt::format("{} {}", three_digits(seconds * units_per_second(unit)), unit);
}

std::string microseconds_text(double amount) {
  if (amount >= 1e6) return fmt::format("{:.3f}s", amount / 1e6);
  return amount >= 1e3 ? fmt::format("{:.3f}ms", amount / 1e3) : fmt::format("{:.3f}us", amount);
}

Value whole_if_exact(double number) {
  const bool is_whole = std::abs(number) < kLargestExact && number == std::trunc(number);
  return is_whole ? Value(static_cast<std::int64_t>(number)) : Value(number);
}

Figure Figure::counter(const Row& row, std::string_view metric) {
  return {.value = row.counter(metric), .is_modelled = row.layer.sources[metric] == "modelled"};
}

Figure Figure::dram_bytes(const Row& row) {
  return counter(row, "dram_read_bytes") + counter(row, "dram_write_bytes");
}

Figure Figure::operator+(const Figure& other) const {
  if (!value || !other.value) return {};
  return {.value = *value + *other.value, .is_modelled = is_modelled || other.is_modelled};
}

Figure Figure::operator*(const Figure& other) const {
  if (!value || !other.value) return {};
  return {.value = *value * *other.value, .is_modelled = is_modelled || other.is_modelled};
}

Figure Figure::operator/(const Figure& divisor) const {
  if (!value || !divisor.value || *divisor.value == 0) return {};
  return {.value = *value / *divisor.value, .is_modelled = is_modelled || divisor.is_modelled};
}

std::string Figure::with_prefix(std::string_view unit) const {
  return marked(*this,
                [&](double amount) { return layer_bench::with_prefix(amount).append(unit); });
}

std::string Figure::as_percent() const {
  return marked(*this, [](double percent) { return fmt::format("{:.0f}%", percent); });
}

std::string Figure::as_flag(std::string_view if_set, std::string_view if_clear) const {
  return marked(*this, [&](double flag) { return std::string(flag != 0 ? if_set : if_clear); });
}

}  // namespace layer_bench
